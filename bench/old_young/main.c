// Keeps SIZE accounts, and 100 times as often gives a random one a new payment. Every fourth settles its account.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t state = 1;

static int64_t below(int64_t bound) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)(state >> 33) % bound;
}

typedef struct Payment { int64_t amount; struct Payment *earlier; } Payment;
typedef struct { int64_t balance; Payment *latest; } Account;

static void settle(Account *account) {
    for (Payment *payment = account->latest, *earlier; payment; payment = earlier) {
        account->balance += payment->amount;
        earlier = payment->earlier;
        free(payment);
    }
    account->latest = NULL;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int64_t n = atoll(argv[1]);
    Account **accounts = malloc(n * sizeof *accounts);
    for (int64_t i = 0; i < n; i++) accounts[i] = calloc(1, sizeof(Account));
    for (int64_t step = 0; step < 100 * n; step++) {
        Account *account = accounts[below(n)];
        Payment *payment = malloc(sizeof *payment);
        *payment = (Payment){step % 100, account->latest};
        account->latest = payment;
        if (step % 4 == 0) settle(account);
    }
    int64_t settled = 0, most = 0;
    for (int64_t i = 0; i < n; i++) {
        settled += accounts[i]->balance;
        if (accounts[i]->balance > most) most = accounts[i]->balance;
    }
    printf("settled %" PRId64 " most %" PRId64 "\n", settled, most);
}
