// Multiplies two SIZE by SIZE matrices, a row at a time.

#include <stdio.h>
#include <stdlib.h>

static double *matrix(long n, long seed) {
    double *m = malloc(n * n * sizeof *m);
#pragma omp parallel for
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) m[i * n + j] = (i * seed + j * 13 + i * j) % 101 / 101.0;
    return m;
}

static double *multiply(const double *a, const double *b, long n) {
    double *c = calloc(n * n, sizeof *c);
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        for (long k = 0; k < n; k++) {
            double scale = a[i * n + k];
            for (long j = 0; j < n; j++) c[i * n + j] += scale * b[k * n + j];
        }
    }
    return c;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long n = atol(argv[1]);
    double *c = multiply(matrix(n, 7), matrix(n, 29), n), trace = 0.0;
    for (long i = 0; i < n; i++) trace += c[i * n + i];
    printf("trace %.4f corner %.6f\n", trace, c[n - 1]);
}
