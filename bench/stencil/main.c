// Heat spreads over a plate of SIZE by SIZE cells from its top and left edges, for 8 times SIZE steps.

#include <stdio.h>
#include <stdlib.h>

static double *plate(long n) {
    double *cells = malloc(n * n * sizeof *cells);
    for (long i = 0; i < n * n; i++) cells[i] = 20.0;
    for (long i = 0; i < n; i++) {
        cells[i] = 100.0;
        cells[i * n] = 60.0;
    }
    return cells;
}

static void step(const double *old, double *new, long n) {
    for (long i = 1; i < n - 1; i++) {
        for (long j = 1; j < n - 1; j++) {
            long at = i * n + j;
            double around = old[at - n] + old[at + n] + old[at - 1] + old[at + 1];
            new[at] = old[at] + 0.2 * (around - 4.0 * old[at]);
        }
    }
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long n = atol(argv[1]);
    double *old = plate(n), *new = plate(n);
    for (long round = 0; round < 8 * n; round++) {
        step(old, new, n);
        double *done = new;
        new = old;
        old = done;
    }
    double total = 0.0;
    for (long i = 0; i < n; i++) {
        double row = 0.0;
        for (long j = 0; j < n; j++) row += old[i * n + j];
        total += row;
    }
    printf("mean %.6f near the corner %.6f\n", total / (n * n), old[n / 10 * n + n / 10]);
    free(old);
    free(new);
}
