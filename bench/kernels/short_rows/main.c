// The twin of main.dino.

#include <stdio.h>
#include <stdlib.h>

long table[729][4], counts[324];

int main(int argc, char **argv) {
    for (int r = 0; r < 729; r++)
        for (int k = 0; k < 4; k++) table[r][k] = (r * 7 + k * 81) % 324;
    for (long i = 0, n = atol(argv[1]); i < n; i++)
        for (int k = 0; k < 4; k++) counts[table[i * 5 & 511][k]]++;
    printf("%ld\n", counts[7]);
}
