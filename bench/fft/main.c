// Multiplies pairs of polynomials of degree under SIZE, a power of two, by the fast Fourier transform.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Not C's own type, whose product also tests for NaN.
typedef struct { double re, im; } Complex;

static Complex times(Complex a, Complex b) { return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

static long seed = 1;

static long below(long bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

static void transform(Complex *values, long n, const Complex *roots) {
    for (long i = 1, j = 0; i < n; i++) {
        long bit = n >> 1;
        for (; j & bit; bit >>= 1) j ^= bit;
        j |= bit;
        if (i < j) {
            Complex kept = values[i];
            values[i] = values[j];
            values[j] = kept;
        }
    }
    for (long half = 1; half < n; half *= 2) {
        long stride = n / (2 * half);
        for (long start = 0; start < n; start += 2 * half) {
            for (long k = 0; k < half; k++) {
                Complex even = values[start + k], odd = times(values[start + k + half], roots[k * stride]);
                values[start + k] = (Complex){even.re + odd.re, even.im + odd.im};
                values[start + k + half] = (Complex){even.re - odd.re, even.im - odd.im};
            }
        }
    }
}

static Complex *spectrum(const long *coefficients, long n, const Complex *roots) {
    Complex *values = calloc(2 * n, sizeof *values);
    for (long i = 0; i < n; i++) values[i].re = coefficients[i];
    transform(values, 2 * n, roots);
    return values;
}

static void multiply(const long *a, const long *b, long *product, long n, const Complex *roots) {
    Complex *values = spectrum(a, n, roots), *others = spectrum(b, n, roots);
    for (long i = 0; i < 2 * n; i++) {
        Complex both = times(values[i], others[i]);
        values[i] = (Complex){both.re, -both.im};
    }
    transform(values, 2 * n, roots);
    for (long i = 0; i < 2 * n; i++) product[i] = lround(values[i].re / (2 * n));
    free(values);
    free(others);
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long n = atol(argv[1]), checksum = 0;
    Complex *roots = malloc(n * sizeof *roots);
    for (long k = 0; k < n; k++) roots[k] = (Complex){cos(M_PI * k / n), -sin(M_PI * k / n)};
    long *factors = malloc(2 * n * sizeof *factors), *product = malloc(2 * n * sizeof *product);
    for (long round = 0; round <= n / 32; round++) {
        for (long i = 0; i < 2 * n; i++) factors[i] = below(100);
        multiply(factors, factors + n, product, n, roots);
        for (long i = 0; i < 2 * n; i++) checksum = (checksum * 31 + product[i]) % 1000000007;
    }
    printf("checksum %ld\n", checksum);
}
