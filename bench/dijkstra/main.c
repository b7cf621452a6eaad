// Finds the shortest paths from ten nodes of a random graph of SIZE nodes.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t state = 1;

static int64_t below(int64_t bound) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)(state >> 33) % bound;
}

typedef struct { int64_t cost, node; } Step;
typedef struct { Step *items; int64_t len, capacity; } Steps;

static void append(Steps *list, Step step) {
    if (list->len == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 4;
        list->items = realloc(list->items, list->capacity * sizeof step);
    }
    list->items[list->len++] = step;
}

static int less(Step a, Step b) { return a.cost < b.cost || (a.cost == b.cost && a.node < b.node); }

static void push(Steps *heap, Step step) {
    append(heap, step);
    int64_t hole = heap->len - 1;
    for (; hole > 0 && less(step, heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap->items[hole] = heap->items[(hole - 1) / 2];
    heap->items[hole] = step;
}

static Step pop(Steps *heap) {
    Step *items = heap->items, least = items[0], last = items[--heap->len];
    int64_t hole = 0;
    for (int64_t child = 1; child < heap->len; child = 2 * hole + 1) {
        if (child + 1 < heap->len && less(items[child + 1], items[child])) child++;
        if (!less(items[child], last)) break;
        items[hole] = items[child];
        hole = child;
    }
    items[hole] = last;
    return least;
}

static int64_t *distances(const Steps *edges, int64_t n, int64_t source) {
    int64_t *best = malloc(n * sizeof *best);
    for (int64_t i = 0; i < n; i++) best[i] = INT64_MAX;
    best[source] = 0;
    Steps queue = {0};
    push(&queue, (Step){0, source});
    while (queue.len > 0) {
        Step at = pop(&queue);
        if (at.cost > best[at.node]) continue;
        for (int64_t i = 0; i < edges[at.node].len; i++) {
            Step edge = edges[at.node].items[i];
            if (at.cost + edge.cost < best[edge.node]) {
                best[edge.node] = at.cost + edge.cost;
                push(&queue, (Step){at.cost + edge.cost, edge.node});
            }
        }
    }
    free(queue.items);
    return best;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int64_t n = atoll(argv[1]);
    Steps *edges = calloc(n, sizeof *edges);
    for (int64_t i = 0; i < 6 * n; i++) {
        int64_t from = below(n), to = below(n);
        append(&edges[from], (Step){1 + below(1000), to});
    }
    int64_t reached = 0, total = 0;
    for (int64_t source = 0; source < 10; source++) {
        int64_t *best = distances(edges, n, source);
        for (int64_t i = 0; i < n; i++)
            if (best[i] != INT64_MAX) reached++, total += best[i];
        free(best);
    }
    printf("reached %" PRId64 " total %" PRId64 "\n", reached, total);
}
