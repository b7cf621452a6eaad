// Finds the most valuable choice of SIZE items that fits a sack, by a table of the best value for each capacity.

#include <stdio.h>
#include <stdlib.h>

typedef struct { long weight, value; } Item;

static long seed = 1;

static long below(long bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

static long max(long a, long b) { return a > b ? a : b; }

static long *best_values(const Item *items, long count, long capacity) {
    long *best = calloc(capacity + 1, sizeof *best);
    for (long i = 0; i < count; i++) {
        Item item = items[i];
        for (long room = capacity; room >= item.weight; room--)
            best[room] = max(best[room], best[room - item.weight] + item.value);
    }
    return best;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long n = atol(argv[1]), capacity = 10 * n;
    Item *items = malloc(n * sizeof *items);
    for (long i = 0; i < n; i++) {
        long weight = 1 + below(100);
        items[i] = (Item){weight, weight * 100000 + below(2000000)};
    }
    long *best = best_values(items, n, capacity);
    printf("best %ld with half the room %ld\n", best[capacity], best[capacity / 2]);
    free(best);
    free(items);
}
