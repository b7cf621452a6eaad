// The twin of main.dino. The length comes from `argc`, so that it is no constant.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint8_t mix(const uint8_t *a, const uint8_t *b, long x) {
    return (a[x - 1] ^ a[x] ^ a[x + 1]) & (b[x - 1] | b[x] | b[x + 1]);
}

int main(int argc, char **argv) {
    long len = 998 + argc;
    uint8_t *rows[4];
    for (int i = 0; i < 4; i++) rows[i] = memset(malloc(len), 7, len);
    for (long i = 0, n = atol(argv[1]); i < n; i++) {
        uint8_t *a = rows[i & 3], *b = rows[(i + 1) & 3], *out = rows[(i + 2) & 3];
        for (long x = 1; x < len - 1; x++) out[x] = mix(a, b, x);
    }
    printf("%d\n", rows[0][500]);
}
