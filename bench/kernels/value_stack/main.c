// The twin of main.dino.

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    enum { INT, STR } type;
    union { long n; const char *text; };
} Value;

typedef struct { Value *items; long len, room; } Stack;

static void push(Stack *stack, Value value) {
    if (stack->len == stack->room) {
        stack->room = 2 * stack->room + 4;
        stack->items = realloc(stack->items, stack->room * sizeof(Value));
    }
    stack->items[stack->len++] = value;
}

static Value pop(Stack *stack) { return stack->items[--stack->len]; }
static long int_of(Value value) { return value.type == INT ? value.n : 0; }

int main(int argc, char **argv) {
    Stack stack = {0};
    push(&stack, (Value){INT, .n = 0});
    for (long i = 0, n = atol(argv[1]); i < n; i++) {
        push(&stack, (Value){INT, .n = i});
        while ((i & 3) == 3 && stack.len > 1) {
            long a = int_of(pop(&stack)), b = int_of(pop(&stack));
            push(&stack, (Value){INT, .n = a ^ b});
        }
    }
    printf("%ld\n", int_of(stack.items[0]));
}
