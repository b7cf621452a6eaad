// The twin of main.dino. The length comes from `argc`, so that it is no constant.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned char u8;

static void sharpen(u8 *up, u8 *row, u8 *down, u8 *out, long n) {
    for (long x = 1; x < n - 1; x++) {
        int v = 5 * row[x] - up[x] - down[x] - row[x - 1] - row[x + 1];
        out[x] = v < 0 ? 0 : v > 255 ? 255 : v;
    }
}

int main(int argc, char **argv) {
    u8 *r[4];
    for (int i = 0; i < 4; i++) r[i] = memset(malloc(1000), 7, 1000);
    for (long i = 0, n = atol(argv[1]); i < n; i++)
        sharpen(r[i & 3], r[(i + 1) & 3], r[(i + 2) & 3], r[(i + 3) & 3], 998 + argc);
    printf("%d\n", r[0][500]);
}
