// Merges the SIZE bookings of each of 24 calendars, and finds when either and when both of each pair are busy.

#include <stdio.h>
#include <stdlib.h>

#define CALENDARS 24

typedef struct { long start, end; } Interval;
typedef struct { Interval *items; long len; } List;

static long seed = 1;

static long below(long bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

static long min(long a, long b) { return a < b ? a : b; }
static long max(long a, long b) { return a > b ? a : b; }
static List with_room(long room) { return (List){malloc(room * sizeof(Interval)), 0}; }

static List bookings(long n) {
    List list = with_room(n);
    while (list.len < n) {
        long start = below(100 * n);
        list.items[list.len++] = (Interval){start, start + 1 + below(80)};
    }
    return list;
}

// Adds an interval that starts no earlier than those before it.
static void append(List *merged, Interval next) {
    if (merged->len > 0 && next.start <= merged->items[merged->len - 1].end) {
        Interval *last = &merged->items[merged->len - 1];
        last->end = max(last->end, next.end);
    } else {
        merged->items[merged->len++] = next;
    }
}

static int by_start(const void *a, const void *b) {
    long x = ((const Interval *)a)->start, y = ((const Interval *)b)->start;
    return (x > y) - (x < y);
}

static List merge(List list) {
    qsort(list.items, list.len, sizeof(Interval), by_start);
    List merged = {list.items, 0};
    for (long i = 0; i < list.len; i++) append(&merged, list.items[i]);
    return merged;
}

static List either(List a, List b) {
    List merged = with_room(a.len + b.len);
    for (long i = 0, j = 0; i < a.len || j < b.len;) {
        if (j == b.len || (i < a.len && a.items[i].start <= b.items[j].start)) append(&merged, a.items[i++]);
        else append(&merged, b.items[j++]);
    }
    return merged;
}

static List both(List a, List b) {
    List shared = with_room(a.len + b.len);
    for (long i = 0, j = 0; i < a.len && j < b.len;) {
        long start = max(a.items[i].start, b.items[j].start), end = min(a.items[i].end, b.items[j].end);
        if (start < end) shared.items[shared.len++] = (Interval){start, end};
        if (a.items[i].end < b.items[j].end) i++;
        else j++;
    }
    return shared;
}

static long length(List list) {
    long total = 0;
    for (long i = 0; i < list.len; i++) total += list.items[i].end - list.items[i].start;
    return total;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long n = atol(argv[1]), busy = 0, clashing = 0;
    List calendars[CALENDARS];
    for (int i = 0; i < CALENDARS; i++) calendars[i] = merge(bookings(n));
    for (int i = 0; i < CALENDARS; i++) {
        for (int j = 0; j < i; j++) {
            List merged = either(calendars[i], calendars[j]), shared = both(calendars[i], calendars[j]);
            busy += length(merged);
            clashing += length(shared);
            free(merged.items);
            free(shared.items);
        }
    }
    printf("either %ld both %ld\n", busy, clashing);
}
