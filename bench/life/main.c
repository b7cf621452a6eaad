// Plays SIZE generations of the Game of Life on a board with no edges, from a few squares of random cells.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define PATCHES 6
#define SIDE 64

// A slot with a count of 0 is empty. A set is a table whose counts are not read.
typedef struct { int x, y, count; } Slot;
typedef struct { Slot *slots; size_t size, used; } Table;

static long seed = 1;

static long below(long bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

static Table new_table(size_t size) { return (Table){calloc(size, sizeof(Slot)), size, 0}; }

static Slot *find(const Table *table, int x, int y) {
    uint64_t hash = ((uint64_t)(uint32_t)x << 32 | (uint32_t)y) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
    for (size_t i = hash >> 32;; i++) {
        Slot *slot = &table->slots[i & (table->size - 1)];
        if (!slot->count || (slot->x == x && slot->y == y)) return slot;
    }
}

static void grow(Table *table) {
    Table larger = new_table(2 * table->size);
    larger.used = table->used;
    for (Slot *slot = table->slots; slot < table->slots + table->size; slot++)
        if (slot->count) *find(&larger, slot->x, slot->y) = *slot;
    free(table->slots);
    *table = larger;
}

static void add(Table *table, int x, int y) {
    if (2 * table->used >= table->size) grow(table);
    Slot *slot = find(table, x, y);
    if (slot->count++ == 0) slot->x = x, slot->y = y, table->used++;
}

static Table random_cells(int side) {
    Table alive = new_table(16);
    for (int patch = 0; patch < PATCHES; patch++) {
        int left = below(400) - 200, top = below(400) - 200;
        for (int x = left; x < left + side; x++)
            for (int y = top; y < top + side; y++)
                if (below(3) == 0) add(&alive, x, y);
    }
    return alive;
}

static Table step(const Table *alive) {
    Table counts = new_table(16), next = new_table(16);
    for (Slot *cell = alive->slots; cell < alive->slots + alive->size; cell++) {
        if (!cell->count) continue;
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++)
                if (dx || dy) add(&counts, cell->x + dx, cell->y + dy);
    }
    for (Slot *cell = counts.slots; cell < counts.slots + counts.size; cell++)
        if (cell->count == 3 || (cell->count == 2 && find(alive, cell->x, cell->y)->count)) add(&next, cell->x, cell->y);
    free(counts.slots);
    return next;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long generations = atol(argv[1]), births = 0;
    Table alive = random_cells(generations < SIDE ? generations : SIDE);
    for (long generation = 0; generation < generations; generation++) {
        Table next = step(&alive);
        for (Slot *cell = next.slots; cell < next.slots + next.size; cell++)
            if (cell->count && !find(&alive, cell->x, cell->y)->count) births++;
        free(alive.slots);
        alive = next;
    }
    int reach = 0;
    for (Slot *cell = alive.slots; cell < alive.slots + alive.size; cell++)
        if (cell->count && abs(cell->x) + abs(cell->y) > reach) reach = abs(cell->x) + abs(cell->y);
    printf("alive %zu births %ld reach %d\n", alive.used, births, reach);
    free(alive.slots);
}
