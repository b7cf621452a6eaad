// Fills the table of edit distances for each of sixty pairs of random texts of SIZE letters.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t state = 1;

static int64_t below(int64_t bound) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)(state >> 33) % bound;
}

static int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }

static int64_t *text(int64_t n) {
    int64_t *letters = malloc(n * sizeof *letters);
    for (int64_t i = 0; i < n; i++) letters[i] = below(4);
    return letters;
}

static int64_t distance(int64_t **table, const int64_t *a, const int64_t *b, int64_t n) {
    for (int64_t i = 0; i <= n; i++) table[i][0] = i;
    for (int64_t j = 0; j <= n; j++) table[0][j] = j;
    for (int64_t i = 1; i <= n; i++)
        for (int64_t j = 1; j <= n; j++) {
            int64_t change = table[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
            table[i][j] = min(change, min(table[i - 1][j], table[i][j - 1]) + 1);
        }
    return table[n][n];
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int64_t n = atoll(argv[1]);
    int64_t **table = malloc((n + 1) * sizeof *table);
    for (int64_t i = 0; i <= n; i++) table[i] = malloc((n + 1) * sizeof **table);
    int64_t total = 0;
    for (int round = 0; round < 60; round++) {
        int64_t *a = text(n), *b = text(n);
        total += distance(table, a, b, n);
        free(a);
        free(b);
    }
    printf("total %" PRId64 "\n", total);
}
