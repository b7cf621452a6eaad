// Writes SIZE payments as lines of text, reads them back, and books them to accounts that may not be overdrawn.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SLOTS 2048
#define LINE_MAX_BYTES 48

typedef struct { const char *name; long balance, refused; } Account;

static long seed = 1;

static int below(int bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

static char *write_payments(long count) {
    char *text = calloc(count + 1, LINE_MAX_BYTES), *end = text;
    while (count-- > 0) {
        int payer = below(500), payee = below(500), cents = below(50000), month = 1 + below(12), day = 1 + below(28);
        end += sprintf(end, "2031-%02d-%02d,acct-%d,acct-%d,%d.%02d\n",
                       month, day, payer, payee, cents / 100, cents % 100);
    }
    return text;
}

static Account accounts[SLOTS];

static Account *account(const char *name) {
    unsigned hash = 2166136261u;
    for (const char *at = name; *at; at++) hash = (hash ^ (unsigned char)*at) * 16777619u;
    for (;; hash++) {
        Account *slot = &accounts[hash % SLOTS];
        if (!slot->name) *slot = (Account){name, 100000, 0};
        if (strcmp(slot->name, name) == 0) return slot;
    }
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    char *text = write_payments(atol(argv[1]));
    long bytes = strlen(text), turnover[13] = {0}, refused = 0, richest = 0, best = 0;
    for (char *rest = text; *rest;) {
        char *line = strsep(&rest, "\n"), *point;
        long month = atol(strchr(strsep(&line, ","), '-') + 1);
        Account *payer = account(strsep(&line, ","));
        Account *payee = account(strsep(&line, ","));
        long cents = strtol(line, &point, 10) * 100;
        cents += atol(point + 1);
        if (cents > payer->balance) {
            payer->refused++;
        } else {
            payer->balance -= cents;
            payee->balance += cents;
            turnover[month] += cents;
        }
    }
    for (int i = 0; i < SLOTS; i++) {
        refused += accounts[i].refused;
        if (accounts[i].balance > richest) richest = accounts[i].balance;
    }
    for (int month = 1; month <= 12; month++)
        if (turnover[month] > best) best = turnover[month];
    printf("bytes %ld refused %ld richest %ld best month %ld\n", bytes, refused, richest, best);
    free(text);
}
