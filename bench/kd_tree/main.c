// Puts SIZE points of space into a k-d tree, and finds the nearest and those close by, for 4 times SIZE places.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define RADIUS 0.02

typedef struct { double at[3]; } Point;
typedef struct Node { Point point; int axis; struct Node *left, *right; } Node;
typedef struct { const Point *point; double distance; } Best;

static long seed = 1;

static Point random_point(void) {
    Point point;
    for (int axis = 0; axis < 3; axis++) {
        seed = seed * 48271 % 2147483647;
        point.at[axis] = seed / 2147483647.0;
    }
    return point;
}

static double squared_distance(const Point *a, const Point *b) {
    double dx = a->at[0] - b->at[0], dy = a->at[1] - b->at[1], dz = a->at[2] - b->at[2];
    return dx * dx + dy * dy + dz * dz;
}

static int sort_axis;

static int by_axis(const void *left, const void *right) {
    double a = ((const Point *)left)->at[sort_axis], b = ((const Point *)right)->at[sort_axis];
    return (a > b) - (a < b);
}

static Node *build(Point *points, long n, int axis) {
    if (n == 0) return NULL;
    sort_axis = axis;
    qsort(points, n, sizeof *points, by_axis);
    long middle = n / 2;
    Node *node = malloc(sizeof *node);
    node->point = points[middle];
    node->axis = axis;
    node->left = build(points, middle, (axis + 1) % 3);
    node->right = build(points + middle + 1, n - middle - 1, (axis + 1) % 3);
    return node;
}

// `best` is the nearest point so far, with its squared distance.
static void nearest(const Node *node, const Point *target, Best *best) {
    if (!node) return;
    double distance = squared_distance(&node->point, target);
    if (distance < best->distance) *best = (Best){&node->point, distance};
    double gap = target->at[node->axis] - node->point.at[node->axis];
    nearest(gap < 0 ? node->left : node->right, target, best);
    if (gap * gap < best->distance) nearest(gap < 0 ? node->right : node->left, target, best);
}

static void collect_close(const Node *node, const Point *target, Point *found, long *count) {
    if (!node) return;
    if (squared_distance(&node->point, target) <= RADIUS * RADIUS) found[(*count)++] = node->point;
    double gap = target->at[node->axis] - node->point.at[node->axis];
    if (gap <= RADIUS) collect_close(node->left, target, found, count);
    if (gap >= -RADIUS) collect_close(node->right, target, found, count);
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long n = atol(argv[1]), close = 0;
    Point *points = malloc(n * sizeof *points), *found = malloc(n * sizeof *found);
    for (long i = 0; i < n; i++) points[i] = random_point();
    Node *tree = build(points, n, 0);
    double offset = 0.0, height = 0.0;
    for (long query = 0; query < 4 * n; query++) {
        Point target = random_point();
        Best best = {&tree->point, INFINITY};
        nearest(tree, &target, &best);
        offset += fabs(best.point->at[0] - target.at[0]);
        long count = 0;
        collect_close(tree, &target, found, &count);
        double sum = 0.0;
        for (long i = 0; i < count; i++) sum += found[i].at[2];
        close += count;
        height += sum;
    }
    printf("offset %.6f close %ld height %.3f\n", offset, close, height);
    free(points), free(found);
}
