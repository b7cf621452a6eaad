// Splits a source text of SIZE lines into a list of tokens, once for each 100 of its lines.

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef enum { KEYWORD, NAME, NUMBER, TEXT, SYMBOL } Kind;
typedef struct { Kind kind; int line; const char *text; size_t len; } Token;
typedef struct { Token *items; size_t len, room; } Tokens;

static const char *const keywords[] = {"fn", "let", "if", "else", "while", "return"};

static bool is(const char *text, size_t len, const char *word) {
    return strlen(word) == len && memcmp(text, word, len) == 0;
}

static bool is_keyword(const char *text, size_t len) {
    for (size_t i = 0; i < COUNT(keywords); i++)
        if (is(text, len, keywords[i])) return true;
    return false;
}

static Tokens tokenize(const char *at) {
    Tokens tokens = {0};
    for (int line = 1; *at;) {
        const char *start = at;
        unsigned char first = *at++;
        Kind kind = SYMBOL;
        if (isspace(first)) {
            if (first == '\n') line++;
            continue;
        } else if (first == '#') {
            while (*at && *at != '\n') at++;
            continue;
        } else if (isalpha(first) || first == '_') {
            while (isalnum((unsigned char)*at) || *at == '_') at++;
            kind = is_keyword(start, at - start) ? KEYWORD : NAME;
        } else if (isdigit(first)) {
            while (isdigit((unsigned char)*at) || *at == '.') at++;
            kind = NUMBER;
        } else if (first == '"') {
            while (*at && *at++ != '"') {}
            kind = TEXT;
        } else if (*at == '=' && strchr("=!<>+-", first)) {
            at++;
        }
        if (tokens.len == tokens.room) {
            tokens.room = 2 * tokens.room + 16;
            tokens.items = realloc(tokens.items, tokens.room * sizeof(Token));
        }
        tokens.items[tokens.len++] = (Token){kind, line, start, at - start};
    }
    return tokens;
}

static long seed = 1;

static char *append_one(char *end, const char *const *options, size_t count) {
    seed = seed * 48271 % 2147483647;
    return stpcpy(end, options[seed % count]);
}

static char *random_source(long lines) {
    const char *starts[] = {
        "    let total = ", "    if count >= ", "    while index != ", "    return ", "fn area(", "    x += ",
    };
    const char *terms[] = {"width", "i", "3.25", "1000", "\"two words\"", "items[next_free]", "point.x", "f(a, 2)"};
    const char *operators[] = {" + ", " * ", " == ", " < ", ", "};
    const char *ends[] = {";\n", " {\n", "; } else {\n", ";  # as it was before\n"};
    char *source = calloc(lines + 1, 100), *end = source;
    for (long i = 0; i < lines; i++) {
        end = append_one(end, starts, COUNT(starts));
        end = append_one(end, terms, COUNT(terms));
        end = append_one(end, operators, COUNT(operators));
        end = append_one(end, terms, COUNT(terms));
        end = append_one(end, ends, COUNT(ends));
    }
    return source;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long lines = atol(argv[1]), count = 0, checksum = 0;
    char *source = random_source(lines);
    for (long round = 0; round <= lines / 100; round++) {
        Tokens tokens = tokenize(source);
        for (const Token *token = tokens.items; token < tokens.items + tokens.len; token++) {
            count++;
            switch (token->kind) {
            case KEYWORD: checksum += token->line; break;
            case NAME: checksum += token->len; break;
            case NUMBER: checksum += 2 * token->len; break;
            case TEXT: checksum += 3 * token->len; break;
            case SYMBOL: checksum += is(token->text, token->len, "=="); break;
            }
        }
        free(tokens.items);
    }
    printf("tokens %ld checksum %ld\n", count, checksum);
    free(source);
}
