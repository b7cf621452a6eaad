// The twin of main.dino.

#include <stdio.h>
#include <stdlib.h>

typedef struct { double x, y, z; } V;

static V add(V a, V b) { return (V){a.x + b.x, a.y + b.y, a.z + b.z}; }

int main(int argc, char **argv) {
    V at = {0};
    for (long i = 0, n = atol(argv[1]); i < n; i++) at = add(at, (V){1.0, 0.5, 0.25});
    printf("%.1f\n", at.x + at.y + at.z);
}
