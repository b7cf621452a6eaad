// The twin of main.dino. The length comes from `argc`, so that it is no constant.

#include <stdio.h>
#include <stdlib.h>

static void add(int *a, int *b, int *out, long n) {
    for (long i = 0; i < n; i++) out[i] = a[i] + b[i] - a[i] / 2;
}

int main(int argc, char **argv) {
    int *r[3];
    for (int i = 0; i < 3; i++) r[i] = calloc(1000, 4);
    for (long i = 0, n = atol(argv[1]); i < n; i++) add(r[i % 3], r[(i + 1) % 3], r[(i + 2) % 3], 998 + argc);
    printf("%d\n", r[0][500]);
}
