// Builds and drops many complete binary trees, in eight shares, while one of depth SIZE stays alive.

#include <stdio.h>
#include <stdlib.h>

#define SHARES 8

typedef struct Tree { struct Tree *left, *right; } Tree;

static Tree *grow(int depth) {
    Tree *tree = malloc(sizeof *tree);
    *tree = depth == 0 ? (Tree){NULL, NULL} : (Tree){grow(depth - 1), grow(depth - 1)};
    return tree;
}

static long count(const Tree *tree) { return tree ? count(tree->left) + 1 + count(tree->right) : 0; }

static void release(Tree *tree) {
    if (tree->left) release(tree->left);
    if (tree->right) release(tree->right);
    free(tree);
}

static long churn(int depth, long trees) {
    long nodes = 0;
    while (trees-- > 0) {
        Tree *tree = grow(depth);
        nodes += count(tree);
        release(tree);
    }
    return nodes;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int deepest = atoi(argv[1]);
    Tree *kept = grow(deepest);
    for (int depth = 4; depth <= deepest; depth += 2) {
        long trees = 2L << (deepest - depth), nodes = 0;
#pragma omp parallel for reduction(+ : nodes)
        for (int share = 0; share < SHARES; share++) nodes += churn(depth, trees);
        printf("depth %d trees %ld nodes %ld\n", depth, SHARES * trees, nodes);
    }
    printf("kept %ld\n", count(kept));
}
