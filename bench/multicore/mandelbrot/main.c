// Counts the steps in which each of SIZE by SIZE points escapes from the Mandelbrot set, a row at a time.

#include <stdio.h>
#include <stdlib.h>

static int steps(double cx, double cy) {
    double x = 0.0, y = 0.0;
    for (int step = 0; step < 200; step++) {
        if (x * x + y * y > 4.0) return step;
        double next = x * x - y * y + cx;
        y = 2.0 * x * y + cy;
        x = next;
    }
    return 200;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long n = atol(argv[1]), total = 0, most = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total) reduction(max : most)
    for (long i = 0; i < n; i++) {
        long row = 0;
        for (long j = 0; j < n; j++) row += steps(3.0 * j / n - 2.0, 3.0 * i / n - 1.5);
        total += row;
        if (row > most) most = row;
    }
    printf("steps %ld most in a row %ld\n", total, most);
}
