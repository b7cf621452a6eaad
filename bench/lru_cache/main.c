// Makes 100 times SIZE requests to a cache of SIZE entries, which drops the one that was used least recently.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t state = 1;

static int64_t below(int64_t bound) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)(state >> 33) % bound;
}

typedef struct Node { int64_t key, step; struct Node *newer, *older; } Node;
// Linear probing, at most half full. An empty slot has no node.
typedef struct { int64_t key; Node *node; } Slot;
typedef struct { Slot *slots; int64_t len, mask; Node *newest, *oldest; } Cache;

static int64_t home(const Cache *cache, int64_t key) { return (key * 0x9e3779b97f4a7c15u >> 32) & cache->mask; }

static int64_t find(const Cache *cache, int64_t key) {
    int64_t at = home(cache, key);
    while (cache->slots[at].node && cache->slots[at].key != key) at = (at + 1) & cache->mask;
    return at;
}

// Later entries move back to close the hole.
static void forget(Cache *cache, int64_t key) {
    Slot *slots = cache->slots;
    int64_t hole = find(cache, key), mask = cache->mask;
    for (int64_t at = (hole + 1) & mask; slots[at].node; at = (at + 1) & mask)
        if (((at - home(cache, slots[at].key)) & mask) >= ((at - hole) & mask)) slots[hole] = slots[at], hole = at;
    slots[hole].node = NULL;
    cache->len--;
}

static void unlink_node(Cache *cache, Node *node) {
    *(node->newer ? &node->newer->older : &cache->newest) = node->older;
    *(node->older ? &node->older->newer : &cache->oldest) = node->newer;
}

static void put_first(Cache *cache, Node *node) {
    node->newer = NULL;
    node->older = cache->newest;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = node;
    cache->newest = node;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int64_t n = atoll(argv[1]), count = 8, hits = 0, ages = 0;
    while (count < 2 * n) count *= 2;
    Cache cache = {calloc(count, sizeof(Slot)), 0, count - 1, NULL, NULL};
    for (int64_t step = 0; step < 100 * n; step++) {
        int64_t key = below(2 * n) * 7919;
        Node *node = cache.slots[find(&cache, key)].node;
        if (node) {
            hits++;
            ages += step - node->step;
            unlink_node(&cache, node);
            put_first(&cache, node);
            continue;
        }
        if (cache.len == n) {
            Node *oldest = cache.oldest;
            unlink_node(&cache, oldest);
            forget(&cache, oldest->key);
            free(oldest);
        }
        node = malloc(sizeof(Node));
        *node = (Node){key, step, NULL, NULL};
        cache.slots[find(&cache, key)] = (Slot){key, node};
        cache.len++;
        put_first(&cache, node);
    }
    printf("hits %" PRId64 " ages %" PRId64 "\n", hits, ages);
}
