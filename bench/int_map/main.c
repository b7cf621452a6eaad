// Makes 100 times SIZE random changes to a map whose keys are among SIZE integers. A third are removals.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t state = 1;

static int64_t below(int64_t bound) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)(state >> 33) % bound;
}

// Linear probing, at most half full. No key is negative.
enum { EMPTY = -1 };
typedef struct { int64_t key, value; } Slot;
typedef struct { Slot *slots; int64_t len, mask; } Map;

static Map with_slots(int64_t count) {
    Map map = {malloc(count * sizeof(Slot)), 0, count - 1};
    for (int64_t i = 0; i < count; i++) map.slots[i].key = EMPTY;
    return map;
}

static int64_t home(const Map *map, int64_t key) { return (key * 0x9e3779b97f4a7c15u >> 32) & map->mask; }

static int64_t find(const Map *map, int64_t key) {
    int64_t at = home(map, key);
    while (map->slots[at].key != key && map->slots[at].key != EMPTY) at = (at + 1) & map->mask;
    return at;
}

static void add(Map *map, int64_t key, int64_t amount) {
    if (2 * map->len > map->mask) {
        Map larger = with_slots(2 * (map->mask + 1));
        for (int64_t i = 0; i <= map->mask; i++)
            if (map->slots[i].key != EMPTY) add(&larger, map->slots[i].key, map->slots[i].value);
        free(map->slots);
        *map = larger;
    }
    Slot *slot = &map->slots[find(map, key)];
    if (slot->key == EMPTY) *slot = (Slot){key, 0}, map->len++;
    slot->value += amount;
}

// Gives the key's value, or 0. Later entries move back to close the hole.
static int64_t take(Map *map, int64_t key) {
    Slot *slots = map->slots;
    int64_t hole = find(map, key), mask = map->mask;
    if (slots[hole].key == EMPTY) return 0;
    int64_t value = slots[hole].value;
    for (int64_t at = (hole + 1) & mask; slots[at].key != EMPTY; at = (at + 1) & mask)
        if (((at - home(map, slots[at].key)) & mask) >= ((at - hole) & mask)) slots[hole] = slots[at], hole = at;
    slots[hole].key = EMPTY;
    map->len--;
    return value;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int64_t n = atoll(argv[1]);
    Map stock = with_slots(8);
    int64_t kept = 0, removed = 0;
    for (int64_t step = 0; step < 100 * n; step++) {
        int64_t key = below(n) * 7919;
        if (step % 3 == 0) removed += take(&stock, key);
        else add(&stock, key, step % 10);
    }
    for (int64_t i = 0; i <= stock.mask; i++)
        if (stock.slots[i].key != EMPTY) kept += stock.slots[i].value;
    printf("keys %" PRId64 " kept %" PRId64 " removed %" PRId64 "\n", stock.len, kept, removed);
}
