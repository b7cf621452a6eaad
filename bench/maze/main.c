// Scatters walls over SIZE by SIZE cells, and measures the ways from ten places to all others, breadth first.

#include <stdio.h>
#include <stdlib.h>

typedef struct { int row, column; } Cell;

static const Cell moves[] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

static long seed = 1;

static int below(int bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

// A cell that cannot be reached gets -1.
static int *distances(const char *maze, int n, Cell start) {
    int *steps = malloc(n * n * sizeof *steps);
    for (int i = 0; i < n * n; i++) steps[i] = -1;
    steps[start.row * n + start.column] = 0;
    Cell *queue = malloc(n * n * sizeof *queue), *end = queue;
    *end++ = start;
    for (const Cell *at = queue; at < end; at++) {
        for (int i = 0; i < 4; i++) {
            int r = at->row + moves[i].row, c = at->column + moves[i].column;
            if (0 <= r && r < n && 0 <= c && c < n && maze[r * n + c] != '#' && steps[r * n + c] == -1) {
                steps[r * n + c] = steps[at->row * n + at->column] + 1;
                *end++ = (Cell){r, c};
            }
        }
    }
    free(queue);
    return steps;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int n = atoi(argv[1]), reached = 0, farthest = 0;
    char *maze = malloc(n * n);
    for (int i = 0; i < n * n; i++) maze[i] = below(100) < 28 ? '#' : '.';
    for (int round = 0; round < 10; round++) {
        int row = below(n), column = below(n);
        int *steps = distances(maze, n, (Cell){row, column});
        for (int i = 0; i < n * n; i++) {
            reached += steps[i] >= 0;
            if (steps[i] > farthest) farthest = steps[i];
        }
        free(steps);
    }
    printf("reached %d farthest %d\n", reached, farthest);
    free(maze);
}
