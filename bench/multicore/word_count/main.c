// Writes 64 documents of SIZE words, counts the words of each, and merges the counts.

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DOCUMENTS 64

static long below(long *state, long bound) {
    *state = *state * 48271 % 2147483647;
    return *state % bound;
}

typedef struct { char letters[9]; uint8_t len; } Word;

// Words early in the vocabulary are the most common.
static char *document(long state, const Word *vocabulary, long known, long words) {
    char *text = malloc(words * sizeof(Word) + 1), *end = text;
    while (words-- > 0) {
        const Word *word = &vocabulary[below(&state, below(&state, known) + 1)];
        memcpy(end, word->letters, word->len);
        end += word->len;
        *end++ = ' ';
    }
    *end = '\0';
    return text;
}

// Open addressing with linear probing, at most half full. Keys point into the documents.
typedef struct { const char *word; uint32_t len, hash; long count; } Entry;
typedef struct { Entry *slots; size_t room, used; } Counts;

static Counts with_room(size_t room) { return (Counts){calloc(room, sizeof(Entry)), room, 0}; }

static void merge(Counts *counts, Counts more);

static void add(Counts *counts, Entry entry) {
    for (size_t i = entry.hash;; i++) {
        Entry *slot = &counts->slots[i & (counts->room - 1)];
        if (!slot->word) {
            *slot = entry;
            break;
        }
        if (slot->hash == entry.hash && slot->len == entry.len && memcmp(slot->word, entry.word, entry.len) == 0) {
            slot->count += entry.count;
            return;
        }
    }
    if (2 * ++counts->used > counts->room) {
        Counts old = *counts;
        *counts = with_room(2 * old.room);
        merge(counts, old);
    }
}

// Frees `more`.
static void merge(Counts *counts, Counts more) {
    for (size_t i = 0; i < more.room; i++)
        if (more.slots[i].word) add(counts, more.slots[i]);
    free(more.slots);
}

static Counts count_words(const char *at) {
    Counts counts = with_room(16);
    while (*at) {
        const char *start = at;
        uint32_t hash = 2166136261u;
        while (*at && !isspace((unsigned char)*at)) hash = (hash ^ (unsigned char)*at++) * 16777619u;
        if (at > start) add(&counts, (Entry){start, at - start, hash ^ hash >> 16, 1});
        if (*at) at++;
    }
    return counts;
}

#pragma omp declare reduction(merged : Counts : merge(&omp_out, omp_in)) initializer(omp_priv = with_room(16))

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long n = atol(argv[1]), known = n / 50 + 5, state = 1, checksum = 0;
    Word *vocabulary = malloc(known * sizeof *vocabulary);
    for (long i = 0; i < known; i++) {
        vocabulary[i].len = 2 + below(&state, 8);
        for (int j = 0; j < vocabulary[i].len; j++) vocabulary[i].letters[j] = 'a' + below(&state, 26);
    }
    char *documents[DOCUMENTS];
#pragma omp parallel for
    for (int i = 0; i < DOCUMENTS; i++) documents[i] = document(i + 2, vocabulary, known, n);
    Counts counts = with_room(16);
#pragma omp parallel for reduction(merged : counts)
    for (int i = 0; i < DOCUMENTS; i++) merge(&counts, count_words(documents[i]));
    for (const Entry *it = counts.slots; it < counts.slots + counts.room; it++)
        checksum += it->len * it->count * it->count;
    printf("distinct %zu checksum %ld\n", counts.used, checksum);
}
