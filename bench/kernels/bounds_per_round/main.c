// The twin of main.dino. The length comes from `argc`, so that it is no constant.

#include <stdio.h>
#include <stdlib.h>

static long min(long a, long b) { return a < b ? a : b; }

static void step(long *above, long *row, char *b, long n, char letter) {
    for (long j = 0; j < n; j++) row[j + 1] = min(min(above[j] + (letter != b[j]), above[j + 1] + 1), row[j] + 1);
}

int main(int argc, char **argv) {
    long *rows[] = {malloc(8008), malloc(8008)};
    char b[1001];
    for (long j = 0; j <= 1000; j++) rows[0][j] = rows[1][j] = j, b[j] = j * j % 7;
    for (long i = 0, n = atol(argv[1]); i < n; i++) step(rows[i & 1], rows[1 - (i & 1)], b, 998 + argc, i % 7);
    printf("%ld\n", rows[0][1000]);
}
