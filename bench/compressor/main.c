// Compresses a text of SIZE words by LZ77 with hash chains, and expands it again.
//
// A byte under 128 is a letter. Any other is 128 plus the length of a copy, and two bytes of distance follow it.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW = 32768, BUCKETS = 32768, SHORTEST = 4, LONGEST = 127, TRIES = 16 };

static long seed = 1;

static long below(long bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

typedef struct { uint8_t *bytes; int len; } Bytes;
typedef struct { uint8_t letters[9], len; } Word;

static int min(int a, int b) { return a < b ? a : b; }

static Bytes random_text(int words) {
    int known = words / 1000 + 5;
    Word *vocabulary = malloc(known * sizeof *vocabulary);
    for (Word *word = vocabulary; word < vocabulary + known; word++) {
        word->len = 2 + below(8);
        for (int i = 0; i < word->len; i++) word->letters[i] = 'a' + below(26);
    }
    Bytes text = {malloc(words * sizeof(Word)), 0};
    for (int i = 0; i < words; i++) {
        const Word *word = &vocabulary[below(below(known) + 1)];
        memcpy(text.bytes + text.len, word->letters, word->len);
        text.len += word->len;
        text.bytes[text.len++] = ' ';
    }
    free(vocabulary);
    return text;
}

static int bucket(const uint8_t *at) { return (at[0] * 1089 + at[1] * 33 + at[2]) % BUCKETS; }

static int common_length(Bytes data, int earlier, int at) {
    int limit = min(LONGEST, data.len - at), length = 0;
    while (length < limit && data.bytes[earlier + length] == data.bytes[at + length]) length++;
    return length;
}

static Bytes compress(Bytes data) {
    static int latest[BUCKETS], previous[WINDOW];
    memset(latest, -1, sizeof latest);
    Bytes out = {malloc(data.len), 0};
    for (int at = 0; at < data.len;) {
        int length = 0, distance = 0, candidate = at + 2 < data.len ? latest[bucket(data.bytes + at)] : -1;
        for (int tries = 0; tries < TRIES && candidate >= 0 && at - candidate < WINDOW; tries++) {
            int common = common_length(data, candidate, at);
            if (common > length) {
                length = common;
                distance = at - candidate;
            }
            candidate = previous[candidate % WINDOW];
        }
        if (length >= SHORTEST) {
            out.bytes[out.len++] = 128 + length;
            out.bytes[out.len++] = distance / 256;
            out.bytes[out.len++] = distance % 256;
        } else {
            out.bytes[out.len++] = data.bytes[at];
            length = 1;
        }
        for (int i = at; i < min(at + length, data.len - 2); i++) {
            int slot = bucket(data.bytes + i);
            previous[i % WINDOW] = latest[slot];
            latest[slot] = i;
        }
        at += length;
    }
    return out;
}

static Bytes expand(Bytes packed) {
    Bytes out = {NULL, 0};
    for (int at = 0, room = 0; at < packed.len;) {
        if (out.len + LONGEST > room) out.bytes = realloc(out.bytes, room = 2 * room + LONGEST);
        if (packed.bytes[at] < 128) {
            out.bytes[out.len++] = packed.bytes[at++];
        } else {
            int distance = packed.bytes[at + 1] * 256 + packed.bytes[at + 2];
            for (int left = packed.bytes[at] - 128; left > 0; left--, out.len++)
                out.bytes[out.len] = out.bytes[out.len - distance];
            at += 3;
        }
    }
    return out;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    Bytes text = random_text(atoi(argv[1])), packed = compress(text), again = expand(packed);
    if (again.len != text.len || memcmp(again.bytes, text.bytes, text.len) != 0) return 1;
    long checksum = 0;
    for (int i = 0; i < packed.len; i++) checksum = (checksum * 31 + packed.bytes[i]) % 1000000007;
    printf("bytes %d packed %d checksum %ld\n", text.len, packed.len, checksum);
}
