// Blurs a grey image of SIZE by SIZE bytes, sharpens it and mixes in its edges, over and over.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { int width, height; uint8_t *pixels; } Image;

static Image new_image(int width, int height) { return (Image){width, height, calloc(width, height)}; }
static int get(Image image, int x, int y) { return image.pixels[y * image.width + x]; }

static void set(Image image, int x, int y, int value) {
    image.pixels[y * image.width + x] = value < 0 ? 0 : value > 255 ? 255 : value;
}

static Image blur(Image image) {
    Image out = new_image(image.width, image.height);
    for (int y = 1; y < image.height - 1; y++) {
        for (int x = 1; x < image.width - 1; x++) {
            int corners = get(image, x - 1, y - 1) + get(image, x + 1, y - 1)
                + get(image, x - 1, y + 1) + get(image, x + 1, y + 1);
            int sides = get(image, x, y - 1) + get(image, x - 1, y) + get(image, x + 1, y) + get(image, x, y + 1);
            set(out, x, y, (corners + 2 * sides + 4 * get(image, x, y)) / 16);
        }
    }
    return out;
}

static Image sharpen(Image image) {
    Image out = new_image(image.width, image.height);
    for (int y = 1; y < image.height - 1; y++) {
        for (int x = 1; x < image.width - 1; x++) {
            int sides = get(image, x, y - 1) + get(image, x - 1, y) + get(image, x + 1, y) + get(image, x, y + 1);
            set(out, x, y, 5 * get(image, x, y) - sides);
        }
    }
    return out;
}

static Image edges(Image image) {
    Image out = new_image(image.width, image.height);
    for (int y = 1; y < image.height - 1; y++) {
        for (int x = 1; x < image.width - 1; x++) {
            int across = get(image, x + 1, y) - get(image, x - 1, y);
            int down = get(image, x, y + 1) - get(image, x, y - 1);
            set(out, x, y, abs(across) + abs(down));
        }
    }
    return out;
}

static Image mix(Image a, Image b) {
    Image out = new_image(a.width, a.height);
    for (int i = 0; i < a.width * a.height; i++) out.pixels[i] = (3 * a.pixels[i] + b.pixels[i]) / 4;
    return out;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int n = atoi(argv[1]);
    Image photo = new_image(n, n);
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) set(photo, x, y, (x * x + 3 * y * y + x * y) / 7 % 256);
    Image image = photo;
    for (int round = 0; round < n / 4; round++) {
        Image blurred = blur(image), sharp = sharpen(blurred), outline = edges(photo);
        if (round > 0) free(image.pixels);
        image = mix(sharp, outline);
        free(blurred.pixels);
        free(sharp.pixels);
        free(outline.pixels);
    }
    long checksum = 0;
    for (int i = 0; i < n * n; i++) checksum = (checksum * 31 + image.pixels[i]) % 1000000007;
    printf("centre %d checksum %ld\n", get(image, n / 2, n / 2), checksum);
}
