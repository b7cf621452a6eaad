// Takes the CRC-32 and the SHA-256 of SIZE messages of up to 4,000 bytes, and writes each in Base64.

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST 4000

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static uint32_t initial_state[8], round_constants[64], crc_table[256];
static long seed = 1;

static long below(long bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

static uint32_t fraction_bits(double x) { return (x - floor(x)) * 4294967296.0; }

static void fill_tables(void) {
    for (int n = 2, found = 0; found < 64; n++) {
        int d = 2;
        while (n % d) d++;
        if (d < n) continue;
        if (found < 8) initial_state[found] = fraction_bits(sqrt(n));
        round_constants[found++] = fraction_bits(pow(n, 1.0 / 3.0));
    }
    for (int byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0xedb88320 : crc >> 1;
        crc_table[byte] = crc;
    }
}

static uint32_t crc32(const uint8_t *data, size_t length) {
    uint32_t crc = 0xffffffff;
    for (size_t i = 0; i < length; i++) crc = crc_table[(crc ^ data[i]) & 0xff] ^ (crc >> 8);
    return ~crc;
}

static uint32_t rotate(uint32_t x, int n) { return x >> n | x << (32 - n); }

static void compress(uint32_t *state, const uint8_t *block) {
    uint32_t w[64];
    for (int i = 0; i < 16; i++, block += 4) w[i] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
    for (int i = 16; i < 64; i++) {
        uint32_t s0 = rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ (w[i - 15] >> 3);
        uint32_t s1 = rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ (w[i - 2] >> 10);
        w[i] = w[i - 16] + s0 + w[i - 7] + s1;
    }
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
    for (int i = 0; i < 64; i++) {
        uint32_t t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + round_constants[i] + w[i];
        uint32_t t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static void sha256(const uint8_t *data, size_t length, uint32_t *state) {
    memcpy(state, initial_state, sizeof initial_state);
    size_t rest = length % 64, end = rest < 56 ? 64 : 128;
    for (size_t i = 0; i < length - rest; i += 64) compress(state, data + i);
    uint8_t tail[128] = {0};
    memcpy(tail, data + length - rest, rest);
    tail[rest] = 0x80;
    for (int i = 0; i < 8; i++) tail[end - 1 - i] = (uint64_t)length * 8 >> (8 * i);
    for (size_t i = 0; i < end; i += 64) compress(state, tail + i);
}

static size_t base64(const uint8_t *data, size_t length, char *text) {
    size_t written = 0;
    for (size_t i = 0; i < length; i += 3) {
        uint32_t bits = data[i] << 16 | (i + 1 < length ? data[i + 1] << 8 : 0) | (i + 2 < length ? data[i + 2] : 0);
        for (int k = 0; k < 4; k++) text[written++] = i + k <= length ? alphabet[bits >> (18 - 6 * k) & 63] : '=';
    }
    return written;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    fill_tables();
    uint32_t crcs = 0, digests[8] = {0}, digest[8];
    long letters = 0, zeros = 0;
    uint8_t message[LONGEST];
    char text[2 * LONGEST];
    for (long n = atol(argv[1]); n > 0; n--) {
        size_t length = 1 + below(LONGEST);
        for (size_t i = 0; i < length; i++) message[i] = below(256);
        crcs ^= crc32(message, length);
        sha256(message, length, digest);
        for (int i = 0; i < 8; i++) digests[i] ^= digest[i];
        size_t written = base64(message, length, text);
        letters += written;
        for (size_t i = 0; i < written; i++) zeros += text[i] == 'A';
    }
    printf("crc %08x sha ", crcs);
    for (int i = 0; i < 8; i++) printf("%08x", digests[i]);
    printf(" letters %ld zeros %ld\n", letters, zeros);
}
