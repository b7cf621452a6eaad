// Solves SIZE hard sudokus by backtracking, always at the cell with the fewest digits left.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const puzzles[] = {
    "100007090030020008009600500005300900010080002600004000300000010040000007007000300",
    "800000000003600000070090200050007000000045700000100030001000068008500010090000400",
    "005300000800000020070010500400005300010070006003200080060500009004000030000009700",
};

static bool are_peers(int a, int b) {
    bool same_box = a / 27 == b / 27 && a % 9 / 3 == b % 9 / 3;
    return a != b && (a / 9 == b / 9 || a % 9 == b % 9 || same_box);
}

static int peers[81][20];

// `blocked[cell][digit]` counts the cell's peers that hold the digit, and `options[cell]` the digits that none holds.
typedef struct { int digits[81], blocked[81][10], options[81]; long guesses; } Board;

static void place(Board *board, int cell, int digit) {
    board->digits[cell] = digit;
    for (int i = 0; i < 20; i++) {
        int peer = peers[cell][i];
        if (board->blocked[peer][digit]++ == 0) board->options[peer]--;
    }
}

static void erase(Board *board, int cell, int digit) {
    board->digits[cell] = 0;
    for (int i = 0; i < 20; i++) {
        int peer = peers[cell][i];
        if (--board->blocked[peer][digit] == 0) board->options[peer]++;
    }
}

static bool solve(Board *board) {
    int best = -1, fewest = 10;
    for (int cell = 0; cell < 81; cell++) {
        if (board->digits[cell] == 0 && board->options[cell] < fewest) {
            best = cell;
            fewest = board->options[cell];
        }
    }
    if (best == -1) return true;
    for (int digit = 1; digit <= 9; digit++) {
        if (board->blocked[best][digit] == 0) {
            board->guesses++;
            place(board, best, digit);
            if (solve(board)) return true;
            erase(board, best, digit);
        }
    }
    return false;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    for (int a = 0; a < 81; a++)
        for (int b = 0, count = 0; b < 81; b++)
            if (are_peers(a, b)) peers[a][count++] = b;
    long guesses = 0, checksum = 0;
    for (int round = 0, rounds = atoi(argv[1]); round < rounds; round++) {
        Board board = {0};
        for (int cell = 0; cell < 81; cell++) board.options[cell] = 9;
        // Renaming the digits and shifting the bands of rows makes another puzzle of it.
        for (int cell = 0; cell < 81; cell++) {
            int digit = puzzles[round % 3][cell] - '0';
            if (digit != 0) place(&board, (cell + round / 27 * 27) % 81, (digit + round / 3) % 9 + 1);
        }
        if (!solve(&board)) return 1;
        guesses += board.guesses;
        for (int cell = 0; cell < 81; cell++) checksum = (checksum * 31 + board.digits[cell]) % 1000000007;
    }
    printf("guesses %ld checksum %ld\n", guesses, checksum);
}
