// The twin of main.dino.

#include <stdio.h>
#include <stdlib.h>

#define COUNT 1000000

typedef struct { long key, weight; } P;

static int by_key(const void *a, const void *b) {
    long x = ((const P *)a)->key, y = ((const P *)b)->key;
    return (x > y) - (x < y);
}

int main(int argc, char **argv) {
    P *ps = malloc(COUNT * sizeof *ps);
    for (long i = 0; i < COUNT; i++) ps[i] = (P){i * 7919 % 1000003, i & 7};
    qsort(ps, COUNT, sizeof *ps, by_key);
    long total = 0;
    for (long round = 0, n = atol(argv[1]); round < n; round++)
        for (long i = 0; i < COUNT; i++) total += ps[i].weight;
    printf("%ld\n", total);
}
