// Sorts SIZE points of six dimensions into 16 clusters, by 40 rounds of k-means.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIMENSIONS = 6, CLUSTERS = 16 };

typedef double Point[DIMENSIONS];

static long seed = 1;

static double next_random(void) {
    seed = seed * 48271 % 2147483647;
    return seed / 2147483647.0;
}

static double distance(const Point a, const Point b) {
    double total = 0.0;
    for (int i = 0; i < DIMENSIONS; i++) total += (a[i] - b[i]) * (a[i] - b[i]);
    return total;
}

static int nearest(const Point point, Point *centres) {
    int best = 0;
    double least = distance(point, centres[0]);
    for (int i = 1; i < CLUSTERS; i++) {
        double gap = distance(point, centres[i]);
        if (gap < least) best = i, least = gap;
    }
    return best;
}

static void recentre(Point *points, long n, Point *centres) {
    Point sums[CLUSTERS] = {0};
    long counts[CLUSTERS] = {0};
    for (long p = 0; p < n; p++) {
        int cluster = nearest(points[p], centres);
        counts[cluster]++;
        for (int i = 0; i < DIMENSIONS; i++) sums[cluster][i] += points[p][i];
    }
    for (int c = 0; c < CLUSTERS; c++)
        for (int i = 0; i < DIMENSIONS; i++) centres[c][i] = sums[c][i] / (counts[c] ? counts[c] : 1);
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long n = atol(argv[1]);
    Point *points = malloc(n * sizeof *points), centres[CLUSTERS];
    for (long p = 0; p < n; p++)
        for (int i = 0; i < DIMENSIONS; i++) points[p][i] = next_random();
    memcpy(centres, points, sizeof centres);
    for (int round = 0; round < 40; round++) recentre(points, n, centres);
    double spread = 0.0;
    for (long p = 0; p < n; p++) spread += distance(points[p], centres[nearest(points[p], centres)]);
    printf("spread %.9f\n", spread / n);
    free(points);
}
