// Sorts SIZE scrambled integers.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHORT 16
#define WORTH_A_TASK 16384

static long scramble(long i) {
    long x = (i + 1) * 48271 % 2147483647;
    return x * x % 2147483647;
}

static void insertion_sort(long *items, long n) {
    for (long i = 1; i < n; i++) {
        long item = items[i], hole = i;
        for (; hole > 0 && item < items[hole - 1]; hole--) items[hole] = items[hole - 1];
        items[hole] = item;
    }
}

// `from` and `to` hold the same items at first, and `to` ends up sorted.
static void merge_sort(long *from, long *to, long n) {
    if (n <= SHORT) {
        insertion_sort(to, n);
        return;
    }
    long half = n / 2, i = 0, j = half, k = 0;
    if (n >= WORTH_A_TASK) {
#pragma omp task
        merge_sort(to, from, half);
        merge_sort(to + half, from + half, n - half);
#pragma omp taskwait
    } else {
        merge_sort(to, from, half);
        merge_sort(to + half, from + half, n - half);
    }
    while (i < half && j < n) to[k++] = from[j] < from[i] ? from[j++] : from[i++];
    memcpy(to + k, from + (i < half ? i : j), (n - k) * sizeof *to);
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long n = atol(argv[1]), checksum = 0;
    long *numbers = malloc(n * sizeof *numbers), *spare = malloc(n * sizeof *spare);
#pragma omp parallel for
    for (long i = 0; i < n; i++) numbers[i] = spare[i] = scramble(i);
#pragma omp parallel
#pragma omp single
    merge_sort(spare, numbers, n);
    for (long i = 0; i < n; i += 101) checksum = (checksum * 31 + numbers[i]) % 1000000007;
    printf("median %ld checksum %ld\n", numbers[n / 2], checksum);
}
