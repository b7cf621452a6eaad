// The twin of main.dino.

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    double *v = malloc(8 * n), sum = 0;
    for (long i = 0; i < n; i++) v[i] = 1;
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) sum += v[j] / (double)((i + j) * (i + j + 1) / 2 + i + 1);
    printf("%.6f\n", sum);
}
