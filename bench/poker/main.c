// Shuffles and deals SIZE rounds of five-card poker to six players, and counts who wins, and with what.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define PLAYERS 6

// A rank is from 2 to 14, which is the ace.
typedef struct { int rank, suit; } Card;
typedef struct { int rank, count; } Group;
// The kind of hand, from 0 for a high card to 8 for a straight flush, and the ranks that break a tie.
typedef struct { int kind, ranks[5]; } Score;

static long seed = 1;

static long below(long bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

static void shuffle(Card *deck) {
    for (int i = 51; i > 0; i--) {
        int j = below(i + 1);
        Card card = deck[i];
        deck[i] = deck[j];
        deck[j] = card;
    }
}

static int largest_first(const void *left, const void *right) {
    const Group *a = left, *b = right;
    return a->count != b->count ? b->count - a->count : b->rank - a->rank;
}

static Score score(const Card *hand) {
    int counts[15] = {0}, n = 0;
    Group groups[5];
    bool flush = true;
    for (int i = 0; i < 5; i++) {
        if (counts[hand[i].rank]++ == 0) groups[n++].rank = hand[i].rank;
        flush &= hand[i].suit == hand[0].suit;
    }
    for (int i = 0; i < n; i++) groups[i].count = counts[groups[i].rank];
    qsort(groups, n, sizeof *groups, largest_first);
    Score result = {0};
    for (int i = 0; i < n; i++) result.ranks[i] = groups[i].rank;
    if (n == 5 && result.ranks[0] == 14 && result.ranks[1] == 5) result = (Score){0, {5, 4, 3, 2, 1}};
    bool straight = n == 5 && result.ranks[0] - result.ranks[4] == 4;
    if (straight && flush) result.kind = 8;
    else if (n == 2) result.kind = groups[0].count == 4 ? 7 : 6;
    else if (flush) result.kind = 5;
    else if (straight) result.kind = 4;
    else if (n == 3) result.kind = groups[0].count == 3 ? 3 : 2;
    else result.kind = n == 4;
    return result;
}

static int compare(const Score *a, const Score *b) {
    int order = a->kind - b->kind;
    for (int i = 0; i < 5 && !order; i++) order = a->ranks[i] - b->ranks[i];
    return order;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    Card deck[52];
    for (int i = 0; i < 52; i++) deck[i] = (Card){2 + i % 13, i / 13};
    long wins[PLAYERS] = {0}, kinds[9] = {0};
    for (long n = atol(argv[1]); n > 0; n--) {
        shuffle(deck);
        Score scores[PLAYERS], *best = scores;
        for (int player = 0; player < PLAYERS; player++) {
            scores[player] = score(deck + 5 * player);
            if (compare(&scores[player], best) > 0) best = &scores[player];
        }
        kinds[best->kind]++;
        for (int player = 0; player < PLAYERS; player++) wins[player] += compare(&scores[player], best) == 0;
    }
    printf("wins");
    for (int player = 0; player < PLAYERS; player++) printf(" %ld", wins[player]);
    printf(" kinds");
    for (int kind = 0; kind < 9; kind++) printf(" %ld", kinds[kind]);
    printf("\n");
}
