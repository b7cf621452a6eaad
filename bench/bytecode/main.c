// A stack machine for a dynamically typed language runs a loop of SIZE rounds, with calls, reals and strings.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STACK_MAX 1024
#define FRAMES_MAX 64

typedef struct {
    enum { INT, REAL, BOOL, STR } type;
    union { long n; double x; bool flag; const char *text; };
} Value;

typedef struct {
    enum { PUSH, LOAD, STORE, ADD, SUB, DIV, REM, LESS, EQUAL, JUMP, JUMP_UNLESS, CALL, RETURN, HALT } code;
    int operand;
    Value value;
} Op;

typedef struct { int pc; Value *base; } Frame;

static Value of_int(long n) { return (Value){INT, .n = n}; }
static Value of_real(double x) { return (Value){REAL, .x = x}; }
static Value of_bool(bool flag) { return (Value){BOOL, .flag = flag}; }
static Value of_str(const char *text) { return (Value){STR, .text = text}; }

static _Noreturn void fail(const char *why) {
    fprintf(stderr, "%s\n", why);
    exit(1);
}

static double number(Value value) {
    if (value.type == INT) return value.n;
    if (value.type == REAL) return value.x;
    fail("not a number");
}

static bool equal(Value a, Value b) {
    if (a.type != b.type) return false;
    switch (a.type) {
    case INT: return a.n == b.n;
    case REAL: return a.x == b.x;
    case BOOL: return a.flag == b.flag;
    default: return strcmp(a.text, b.text) == 0;
    }
}

// A function's variables start with its one argument.
static void run(const Op *code, Value *stack) {
    Frame frames[FRAMES_MAX];
    Value *top = stack, *base = stack, a, b;
    int pc = 0, depth = 0;
    for (;;) {
        const Op *op = &code[pc++];
        switch (op->code) {
        case PUSH: *top++ = op->value; break;
        case LOAD: *top++ = base[op->operand]; break;
        case STORE: base[op->operand] = *--top; break;
        case ADD:
            b = *--top, a = *--top;
            *top++ = a.type == INT && b.type == INT ? of_int(a.n + b.n) : of_real(number(a) + number(b));
            break;
        case SUB:
            b = *--top, a = *--top;
            *top++ = a.type == INT && b.type == INT ? of_int(a.n - b.n) : of_real(number(a) - number(b));
            break;
        case DIV:
            b = *--top, a = *--top;
            *top++ = of_real(number(a) / number(b));
            break;
        case REM:
            b = *--top, a = *--top;
            if (a.type != INT || b.type != INT) fail("not an integer");
            *top++ = of_int(a.n % b.n);
            break;
        case LESS:
            b = *--top, a = *--top;
            *top++ = of_bool(a.type == INT && b.type == INT ? a.n < b.n : number(a) < number(b));
            break;
        case EQUAL:
            b = *--top, a = *--top;
            *top++ = of_bool(equal(a, b));
            break;
        case JUMP: pc = op->operand; break;
        case JUMP_UNLESS:
            a = *--top;
            if (a.type == BOOL && !a.flag) pc = op->operand;
            break;
        case CALL:
            if (depth == FRAMES_MAX) fail("stack overflow");
            frames[depth++] = (Frame){pc, base};
            base = top - 1;
            pc = op->operand;
            break;
        case RETURN:
            *base = top[-1];
            top = base + 1;
            pc = frames[--depth].pc;
            base = frames[depth].base;
            break;
        case HALT: return;
        }
    }
}

static Op push(Value value) { return (Op){PUSH, .value = value}; }

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    Op code[] = {
        // 0: i = 0; total = 0; series = 0.0; while i < rounds: i += 1
        push(of_int(0)), push(of_int(0)), push(of_real(0.0)), {LOAD, 0}, push(of_int(atol(argv[1]))), {LESS},
        {JUMP_UNLESS, 40}, {LOAD, 0}, push(of_int(1)), {ADD}, {STORE, 0},
        // 11: kind = "fizz" if i % 3 == 0 else "plain"
        {LOAD, 0}, push(of_int(3)), {REM}, push(of_int(0)), {EQUAL}, {JUMP_UNLESS, 19}, push(of_str("fizz")),
        {JUMP, 20}, push(of_str("plain")),
        // 20: if kind == "fizz": total += fib(i % 7)
        push(of_str("fizz")), {EQUAL}, {JUMP_UNLESS, 31}, {LOAD, 1}, {LOAD, 0}, push(of_int(7)), {REM}, {CALL, 41},
        {ADD}, {STORE, 1}, {JUMP, 3},
        // 31: else: series += 1 / (i + 0.5)
        {LOAD, 2}, push(of_int(1)), {LOAD, 0}, push(of_real(0.5)), {ADD}, {DIV}, {ADD}, {STORE, 2}, {JUMP, 3}, {HALT},
        // 41: fib(n): if n < 2: return n
        {LOAD, 0}, push(of_int(2)), {LESS}, {JUMP_UNLESS, 47}, {LOAD, 0}, {RETURN},
        // 47: return fib(n - 1) + fib(n - 2)
        {LOAD, 0}, push(of_int(1)), {SUB}, {CALL, 41}, {LOAD, 0}, push(of_int(2)), {SUB}, {CALL, 41}, {ADD}, {RETURN},
    };
    static Value stack[STACK_MAX];
    run(code, stack);
    printf("total %ld series %.9f\n", stack[1].n, number(stack[2]));
}
