// Counts SIZE words in a trie, and then suggests the commonest three that begin with each of SIZE prefixes.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUGGESTIONS 3
#define LONGEST 16

typedef struct Node { struct Node *child, *sibling; int count; char letter; } Node;
typedef struct { char word[LONGEST]; int count; } Match;
typedef struct { Match *items; size_t length, capacity; } Matches;

static const char *syllables[] = {"a",  "an", "ar", "be", "ca", "con", "de", "di", "en", "er", "in", "ing", "is", "la", "le", "li",
                                  "ma", "mo", "ne", "o",  "per", "ra", "re", "ri", "sa", "se", "st", "ta",  "te", "ti", "to", "un"};
static long seed = 1;

static long below(long bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

static void random_word(char *word, int length) {
    *word = 0;
    while (length--) strcat(word, syllables[below(1 + below(sizeof syllables / sizeof *syllables))]);
}

// The link that leads to the child with this letter, or else the null one after the last child.
static Node **link_to(Node *node, char letter) {
    Node **link = &node->child;
    while (*link && (*link)->letter != letter) link = &(*link)->sibling;
    return link;
}

static void insert(Node *node, const char *word) {
    for (; *word; word++) {
        Node **link = link_to(node, *word);
        if (!*link) {
            *link = malloc(sizeof **link);
            **link = (Node){.letter = *word};
        }
        node = *link;
    }
    node->count++;
}

static void collect(const Node *node, char *word, size_t length, Matches *found) {
    if (node->count > 0) {
        if (found->length == found->capacity) {
            found->capacity = 2 * found->capacity + 8;
            found->items = realloc(found->items, found->capacity * sizeof(Match));
        }
        Match *match = &found->items[found->length++];
        word[length] = 0;
        strcpy(match->word, word);
        match->count = node->count;
    }
    for (const Node *child = node->child; child; child = child->sibling) {
        word[length] = child->letter;
        collect(child, word, length + 1, found);
    }
}

static int commonest_first(const void *left, const void *right) {
    const Match *a = left, *b = right;
    return a->count != b->count ? b->count - a->count : strcmp(a->word, b->word);
}

static void suggest(Node *node, const char *prefix, Matches *found) {
    found->length = 0;
    for (const char *letter = prefix; *letter; letter++)
        if (!(node = *link_to(node, *letter))) return;
    char word[LONGEST];
    strcpy(word, prefix);
    collect(node, word, strlen(word), found);
    qsort(found->items, found->length, sizeof(Match), commonest_first);
    if (found->length > SUGGESTIONS) found->length = SUGGESTIONS;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long n = atol(argv[1]), suggested = 0, saved = 0;
    char word[LONGEST], last[LONGEST] = "";
    Node trie = {0};
    for (long i = 0; i < n; i++) {
        random_word(word, 2 + below(4));
        insert(&trie, word);
    }
    Matches found = {0};
    for (long i = 0; i < n; i++) {
        random_word(word, 3);
        suggest(&trie, word, &found);
        for (size_t k = 0; k < found.length; k++) {
            suggested++;
            saved += strlen(found.items[k].word) - strlen(word);
            strcpy(last, found.items[k].word);
        }
    }
    printf("suggested %ld saved %ld last %s\n", suggested, saved, last);
    free(found.items);
}
