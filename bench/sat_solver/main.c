// Decides 20 random formulas of SIZE variables in clauses of three, by backtracking with two watched literals.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

// A literal is a variable's number, or minus that for its negation.
typedef struct { int len, literals[]; } Clause;
typedef struct { Clause **at; int count, capacity; } Clauses;

// A value is 1 for true, -1 for false, and 0 until it is assigned.
typedef struct { signed char *values; Clauses *watchers; int *trail, assigned; long decisions; } Solver;

typedef struct { int variable, uses; } Rank;

static long seed = 1;

static int below(int bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

static void push(Clauses *list, Clause *clause) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 4;
        list->at = realloc(list->at, list->capacity * sizeof clause);
    }
    list->at[list->count++] = clause;
}

static Clause *random_clause(int variables) {
    Clause *clause = calloc(1, sizeof *clause + 3 * sizeof(int));
    while (clause->len < 3) {
        int variable = 1 + below(variables);
        bool seen = false;
        for (int k = 0; k < clause->len; k++) seen |= abs(clause->literals[k]) == variable;
        if (!seen) clause->literals[clause->len++] = below(2) == 0 ? variable : -variable;
    }
    return clause;
}

static Clauses *watching(Solver *solver, int literal) { return &solver->watchers[2 * abs(literal) + (literal < 0)]; }

static bool is_true(Solver *solver, int literal) { return solver->values[abs(literal)] == (literal > 0 ? 1 : -1); }

static bool is_false(Solver *solver, int literal) { return is_true(solver, -literal); }

static void assign(Solver *solver, int literal) {
    solver->values[abs(literal)] = literal > 0 ? 1 : -1;
    solver->trail[solver->assigned++] = literal;
}

static void swap(int *literals, int i, int j) {
    int held = literals[i];
    literals[i] = literals[j];
    literals[j] = held;
}

// Assigns what follows from the trail after `next`, and gives false at a conflict.
static bool propagate(Solver *solver, int next) {
    while (next < solver->assigned) {
        int falsified = -solver->trail[next++];
        Clauses *clauses = watching(solver, falsified);
        for (int i = 0; i < clauses->count;) {
            Clause *clause = clauses->at[i];
            int *literals = clause->literals, other = 2;
            if (literals[0] == falsified) swap(literals, 0, 1);
            if (is_true(solver, literals[0])) {
                i++;
                continue;
            }
            while (other < clause->len && is_false(solver, literals[other])) other++;
            if (other < clause->len) {
                swap(literals, 1, other);
                push(watching(solver, literals[1]), clause);
                clauses->at[i] = clauses->at[--clauses->count];
            } else if (is_false(solver, literals[0])) {
                return false;
            } else {
                assign(solver, literals[0]);
                i++;
            }
        }
    }
    return true;
}

static bool solve(Solver *solver, const Rank *order, int variables) {
    int first = 0;
    while (first < variables && solver->values[order[first].variable]) first++;
    if (first == variables) return true;
    for (int sign = 1; sign >= -1; sign -= 2) {
        int mark = solver->assigned;
        solver->decisions++;
        assign(solver, sign * order[first].variable);
        if (propagate(solver, mark) && solve(solver, order, variables)) return true;
        while (solver->assigned > mark) solver->values[abs(solver->trail[--solver->assigned])] = 0;
    }
    return false;
}

static int most_used_first(const void *left, const void *right) {
    const Rank *a = left, *b = right;
    return a->uses != b->uses ? b->uses - a->uses : a->variable - b->variable;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int variables = atoi(argv[1]), count = variables * 426 / 100, satisfiable = 0;
    long decisions = 0;
    for (int round = 0; round < 20; round++) {
        Solver solver = {.values = calloc(variables + 1, 1),
                         .watchers = calloc(2 * variables + 2, sizeof(Clauses)),
                         .trail = malloc(variables * sizeof(int))};
        Clause *clauses[count];
        Rank order[variables];
        for (int v = 0; v < variables; v++) order[v] = (Rank){v + 1, 0};
        for (int i = 0; i < count; i++) {
            Clause *clause = clauses[i] = random_clause(variables);
            push(watching(&solver, clause->literals[0]), clause);
            push(watching(&solver, clause->literals[1]), clause);
            for (int k = 0; k < clause->len; k++) order[abs(clause->literals[k]) - 1].uses++;
        }
        qsort(order, variables, sizeof *order, most_used_first);
        satisfiable += solve(&solver, order, variables);
        decisions += solver.decisions;
        for (int i = 0; i < count; i++) free(clauses[i]);
        for (int i = 0; i < 2 * variables + 2; i++) free(solver.watchers[i].at);
        free(solver.values), free(solver.watchers), free(solver.trail);
    }
    printf("satisfiable %d decisions %ld\n", satisfiable, decisions);
}
