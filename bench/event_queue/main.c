// Keeps SIZE events in a queue, replaces the earliest 10 times as often, and sorts those that remain.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t state = 1;

static int64_t below(int64_t bound) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)(state >> 33) % bound;
}

typedef struct { int64_t time, source, count; } Event;
typedef struct { Event *items; int64_t len; } Queue;

static void push(Queue *queue, Event event) {
    int64_t hole = queue->len++;
    for (; hole > 0 && event.time < queue->items[(hole - 1) / 2].time; hole = (hole - 1) / 2)
        queue->items[hole] = queue->items[(hole - 1) / 2];
    queue->items[hole] = event;
}

static Event pop(Queue *queue) {
    Event *items = queue->items, earliest = items[0], last = items[--queue->len];
    int64_t hole = 0;
    for (int64_t child = 1; child < queue->len; hole = child, child = 2 * hole + 1) {
        if (child + 1 < queue->len && items[child + 1].time < items[child].time) child++;
        if (last.time < items[child].time) break;
        items[hole] = items[child];
    }
    items[hole] = last;
    return earliest;
}

static int by_time(const void *a, const void *b) {
    int64_t x = ((const Event *)a)->time, y = ((const Event *)b)->time;
    return (x > y) - (x < y);
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int64_t n = atoll(argv[1]), digest = 0;
    Queue queue = {malloc(n * sizeof(Event)), 0};
    // The source is the time's remainder, so no two times are equal.
    for (int64_t source = 0; source < n; source++) push(&queue, (Event){below(1000) * n + source, source, 0});
    for (int64_t step = 0; step < 10 * n; step++) {
        Event event = pop(&queue);
        push(&queue, (Event){event.time + below(1000) * n, event.source, event.count + 1});
    }
    qsort(queue.items, n, sizeof(Event), by_time);
    for (int64_t i = 0; i < n; i++) digest = (digest * 31 + queue.items[i].source + queue.items[i].count) % 1000000007;
    printf("next %" PRId64 " digest %" PRId64 "\n", queue.items[0].time, digest);
}
