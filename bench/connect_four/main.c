// Plays Connect Four against itself, looking SIZE moves ahead with alpha-beta pruning.

#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 7, ROWS = 6, WIN = 1000 };

static const int middle_first[] = {3, 2, 4, 1, 5, 0, 6};
static const int directions[][2] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};

// A cell holds 1 or -1 for a player, or 0.
typedef struct { int cells[COLUMNS][ROWS], heights[COLUMNS]; long positions; } Game;
typedef struct { int score, column; } Move;

static void drop(Game *game, int column, int player) { game->cells[column][game->heights[column]++] = player; }
static void lift(Game *game, int column) { game->cells[column][--game->heights[column]] = 0; }

static int run_length(const Game *game, int column, int row, int across, int up) {
    int player = game->cells[column][row], x = column + across, y = row + up, length = 0;
    for (; 0 <= x && x < COLUMNS && 0 <= y && y < ROWS && game->cells[x][y] == player; x += across, y += up) length++;
    return length;
}

// What the top piece of the column is worth, by the lines through it.
static int worth(const Game *game, int column) {
    int row = game->heights[column] - 1, total = 3 - abs(column - 3);
    for (int i = 0; i < 4; i++) {
        int across = directions[i][0], up = directions[i][1];
        int line = run_length(game, column, row, across, up) + run_length(game, column, row, -across, -up);
        if (line >= 3) return WIN;
        total += line * line;
    }
    return total;
}

// The best score and its column, which is -1 if there is no move.
static Move search(Game *game, int player, int depth, int alpha, int beta) {
    Move best = {0, -1};
    if (depth == 0) return best;
    for (int i = 0; i < COLUMNS; i++) {
        int column = middle_first[i];
        if (game->heights[column] == ROWS) continue;
        game->positions++;
        drop(game, column, player);
        int score = worth(game, column);
        if (score != WIN) score -= search(game, -player, depth - 1, score - beta, score - alpha).score;
        lift(game, column);
        if (best.column == -1 || score > best.score) best = (Move){score, column};
        if (score > alpha) alpha = score;
        if (alpha >= beta) break;
    }
    return best;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    Game game = {0};
    char moves[COLUMNS * ROWS + 1] = "";
    for (int turn = 0, player = 1; turn < COLUMNS * ROWS; turn++, player = -player) {
        int column = search(&game, player, atoi(argv[1]), -10 * WIN, 10 * WIN).column;
        drop(&game, column, player);
        moves[turn] = '0' + column;
        if (worth(&game, column) == WIN) break;
    }
    printf("moves %s positions %ld\n", moves, game.positions);
}
