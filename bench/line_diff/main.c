// Revises a text of SIZE lines 40 times, and writes a patch for each revision by Myers's algorithm.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LINE_MAX_BYTES 64

typedef struct { char *bytes; size_t len, capacity; } Text;
typedef struct { const char *start; int len; } Line;
typedef struct { Line *at; int count; } Lines;
typedef struct { char sign; int at; Line line; } Edit;

static long seed = 1;

static int below(int bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

static void push_line(Text *text, const char *start, int len) {
    if (text->len + len + 1 > text->capacity) {
        text->capacity = 2 * text->capacity + len + 1;
        text->bytes = realloc(text->bytes, text->capacity);
    }
    memcpy(text->bytes + text->len, start, len);
    text->len += len;
    text->bytes[text->len++] = '\n';
}

static void push_random_line(Text *text) {
    char line[LINE_MAX_BYTES];
    int kind = below(5), len;
    if (kind == 0) {
        len = sprintf(line, "}");
    } else if (kind == 1) {
        len = sprintf(line, "    return item%d;", below(50));
    } else {
        int item = below(50);
        len = sprintf(line, "    let item%d = lookup(table, %d);", item, below(1000));
    }
    push_line(text, line, len);
}

static Lines split(Text text) {
    Lines lines = {0};
    int capacity = 0;
    for (size_t at = 0; at < text.len;) {
        char *start = text.bytes + at;
        int len = (char *)memchr(start, '\n', text.len - at) - start;
        if (lines.count == capacity) lines.at = realloc(lines.at, (capacity = 2 * capacity + 16) * sizeof(Line));
        lines.at[lines.count++] = (Line){start, len};
        at += len + 1;
    }
    return lines;
}

static Text revise(Text text) {
    Text revised = {0};
    Lines lines = split(text);
    for (int i = 0; i < lines.count; i++) {
        int roll = below(100);
        if (roll < 2) push_random_line(&revised);
        if (roll < 98) push_line(&revised, lines.at[i].start, lines.at[i].len);
    }
    free(lines.at);
    return revised;
}

static bool equal(Line a, Line b) { return a.len == b.len && memcmp(a.start, b.start, a.len) == 0; }

static bool came_by_adding(const int *previous, int len, int i) {
    return i == 0 || (i < len && previous[i - 1] < previous[i]);
}

// Row `d` holds, for each `i`, how far into `old` a path gets that removes `i` lines and adds `d - i`.
// Gives the `d` and the `i` of the path that gets through both texts.
static int search(Lines old, Lines new, int **rows, int *removed) {
    for (int d = 0;; d++) {
        int *row = rows[d] = malloc((d + 1) * sizeof *row);
        for (int i = 0; i <= d; i++) {
            int x = 0;
            if (d > 0) {
                int *previous = rows[d - 1];
                x = came_by_adding(previous, d, i) ? previous[i] : previous[i - 1] + 1;
            }
            int y = x + d - 2 * i;
            while (x < old.count && y < new.count && equal(old.at[x], new.at[y])) x++, y++;
            row[i] = x;
            if (x >= old.count && y >= new.count) {
                *removed = i;
                return d;
            }
        }
    }
}

static Edit *diff(Lines old, Lines new, int *count) {
    int **rows = malloc((old.count + new.count + 1) * sizeof *rows), i;
    *count = search(old, new, rows, &i);
    Edit *edits = malloc(*count * sizeof *edits);
    for (int d = *count - 1; d >= 0; d--) {
        if (came_by_adding(rows[d], d + 1, i)) {
            int y = rows[d][i] + d - 2 * i;
            edits[d] = (Edit){'+', y, new.at[y]};
        } else {
            int x = rows[d][--i];
            edits[d] = (Edit){'-', x, old.at[x]};
        }
    }
    for (int d = 0; d <= *count; d++) free(rows[d]);
    free(rows);
    return edits;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    Text text = {0};
    for (long n = atol(argv[1]); n > 0; n--) push_random_line(&text);
    long changes = 0, bytes = 0;
    for (int round = 0; round < 40; round++) {
        Text revised = revise(text), patch = {0};
        Lines old = split(text), new = split(revised);
        int count;
        Edit *edits = diff(old, new, &count);
        for (Edit *edit = edits; edit < edits + count; edit++) {
            char line[LINE_MAX_BYTES];
            int len = sprintf(line, "%d%c%.*s", edit->at + 1, edit->sign, edit->line.len, edit->line.start);
            push_line(&patch, line, len);
        }
        changes += count;
        bytes += patch.len;
        free(edits), free(old.at), free(new.at), free(patch.bytes), free(text.bytes);
        text = revised;
    }
    printf("changes %ld bytes %ld\n", changes, bytes);
    free(text.bytes);
}
