// The DeltaBlue solver keeps constraints satisfied as they come and go, in SIZE chains and SIZE projections.

#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { WEAKEST, NORMAL, STRONG, PREFERRED, REQUIRED };
typedef enum { STAY, EDIT, EQUAL, SCALE } Rule;

typedef struct { void **items; int len, room; } List;

static void push(List *list, void *item) {
    if (list->len == list->room) {
        list->room = list->room ? 2 * list->room : 4;
        list->items = realloc(list->items, list->room * sizeof *list->items);
    }
    list->items[list->len++] = item;
}

static void *pop(List *list) { return list->len ? list->items[--list->len] : NULL; }

typedef struct Constraint Constraint;

// `walk_strength` is that of the weakest constraint upstream. It `stays` if no edit reaches it.
typedef struct {
    long value;
    List constraints;
    Constraint *determined_by;
    int walk_strength, mark;
    bool stays;
} Variable;

// Its output is one of its first two variables, or NULL while it is not satisfied.
struct Constraint { Rule rule; int strength, count; Variable *variables[4], *inputs[3], *output; };

// It owns what it makes.
typedef struct { int mark; List todo, variables, constraints; } Planner;

static void choose_output(Constraint *constraint, int mark) {
    Variable *best = NULL;
    for (int i = 0; i < constraint->count && i < 2; i++) {
        Variable *variable = constraint->variables[i];
        if (variable->mark != mark && variable->walk_strength < constraint->strength)
            if (!best || variable->walk_strength <= best->walk_strength) best = variable;
    }
    constraint->output = best;
    for (int i = 0, inputs = 0; best && i < constraint->count; i++)
        if (constraint->variables[i] != best) constraint->inputs[inputs++] = constraint->variables[i];
}

static void execute(Constraint *constraint) {
    Variable *output = constraint->output, **inputs = constraint->inputs;
    if (constraint->rule == EQUAL) {
        output->value = inputs[0]->value;
    } else if (constraint->rule == SCALE) {
        long input = inputs[0]->value, scale = inputs[1]->value, offset = inputs[2]->value;
        output->value = output == constraint->variables[1] ? input * scale + offset : (input - offset) / scale;
    }
}

static void recalculate(Constraint *constraint) {
    Variable *output = constraint->output;
    int upstream = constraint->count > 1 ? constraint->inputs[0]->walk_strength : REQUIRED;
    output->walk_strength = constraint->strength < upstream ? constraint->strength : upstream;
    bool stays = constraint->rule != EDIT;
    for (int i = 0; stays && i < constraint->count - 1; i++) stays = constraint->inputs[i]->stays;
    output->stays = stays;
    if (stays) execute(constraint);
}

// The satisfied constraints that read its output.
static void push_readers(Constraint *constraint, List *todo) {
    List all = constraint->output->constraints;
    for (int i = 0; i < all.len; i++) {
        Constraint *other = all.items[i];
        if (other->output && other != constraint) push(todo, other);
    }
}

// Gives the constraint that had to give way.
static Constraint *satisfy(Planner *planner, Constraint *constraint) {
    choose_output(constraint, planner->mark);
    Variable *output = constraint->output;
    if (!output) return NULL;
    for (int i = 0; i < constraint->count - 1; i++) constraint->inputs[i]->mark = planner->mark;
    Constraint *overridden = output->determined_by;
    if (overridden) overridden->output = NULL;
    output->determined_by = constraint;
    for (Constraint *next = constraint; next; next = pop(&planner->todo)) {
        assert(next->output->mark != planner->mark);
        recalculate(next);
        push_readers(next, &planner->todo);
    }
    output->mark = planner->mark;
    return overridden;
}

static void enforce(Planner *planner, Constraint *constraint) {
    planner->mark++;
    while (constraint) constraint = satisfy(planner, constraint);
}

static Variable *new_variable(Planner *planner, long value) {
    Variable *variable = malloc(sizeof *variable);
    *variable = (Variable){value, .stays = true};
    push(&planner->variables, variable);
    return variable;
}

static Constraint *add(Planner *planner, Constraint fields) {
    Constraint *constraint = malloc(sizeof *constraint);
    *constraint = fields;
    push(&planner->constraints, constraint);
    for (int i = 0; i < fields.count; i++) push(&fields.variables[i]->constraints, constraint);
    enforce(planner, constraint);
    return constraint;
}

static void remove_constraint(Planner *planner, Constraint *constraint) {
    for (int i = 0; i < constraint->count; i++) {
        List *list = &constraint->variables[i]->constraints;
        int kept = 0;
        for (int j = 0; j < list->len; j++)
            if (list->items[j] != constraint) list->items[kept++] = list->items[j];
        list->len = kept;
    }
    Variable *output = constraint->output;
    if (!output) return;
    output->determined_by = NULL;
    output->walk_strength = WEAKEST;
    output->stays = true;
    List unsatisfied = {0};
    for (Variable *variable = output; variable; variable = pop(&planner->todo)) {
        for (int i = 0; i < variable->constraints.len; i++) {
            Constraint *other = variable->constraints.items[i];
            if (!other->output) {
                push(&unsatisfied, other);
            } else if (other->output != variable) {
                recalculate(other);
                push(&planner->todo, other->output);
            }
        }
    }
    for (int strength = REQUIRED; strength >= WEAKEST; strength--) {
        for (int i = 0; i < unsatisfied.len; i++) {
            Constraint *other = unsatisfied.items[i];
            if (other->strength == strength) enforce(planner, other);
        }
    }
    free(unsatisfied.items);
}

// The constraints to execute, in order, when the edited variable has changed.
static List make_plan(Planner *planner, Constraint *edit) {
    int mark = ++planner->mark;
    List plan = {0};
    for (Constraint *next = edit; next; next = pop(&planner->todo)) {
        bool ready = next->output && next->output->mark != mark;
        for (int i = 0; ready && i < next->count - 1; i++)
            ready = next->inputs[i]->mark == mark || next->inputs[i]->stays;
        if (!ready) continue;
        push(&plan, next);
        next->output->mark = mark;
        push_readers(next, &planner->todo);
    }
    return plan;
}

// Moves a variable up to `value` in `steps` steps, as a mouse would.
static void drag(Planner *planner, Variable *variable, long value, int steps) {
    Constraint *edit = add(planner, (Constraint){EDIT, PREFERRED, 1, {variable}});
    List plan = make_plan(planner, edit);
    for (int left = steps - 1; left >= 0; left--) {
        variable->value = value - left;
        for (int i = 0; i < plan.len; i++) execute(plan.items[i]);
    }
    free(plan.items);
    remove_constraint(planner, edit);
}

static void release(Planner *planner) {
    for (Variable *variable; (variable = pop(&planner->variables)); free(variable)) free(variable->constraints.items);
    while (planner->constraints.len) free(pop(&planner->constraints));
    free(planner->variables.items);
    free(planner->constraints.items);
    free(planner->todo.items);
}

static long chain(int n) {
    Planner planner = {0};
    Variable *links[n + 1];
    for (int i = 0; i <= n; i++) links[i] = new_variable(&planner, 0);
    for (int i = 0; i < n; i++) add(&planner, (Constraint){EQUAL, REQUIRED, 2, {links[i], links[i + 1]}});
    add(&planner, (Constraint){STAY, STRONG, 1, {links[n]}});
    drag(&planner, links[0], 100 + n, 100);
    long value = links[n]->value;
    release(&planner);
    return value;
}

static long projection(int n) {
    Planner planner = {0};
    Variable *scale = new_variable(&planner, 10), *offset = new_variable(&planner, 1000), *sources[n], *targets[n];
    for (int i = 0; i < n; i++) {
        sources[i] = new_variable(&planner, i);
        targets[i] = new_variable(&planner, i);
        add(&planner, (Constraint){STAY, NORMAL, 1, {sources[i]}});
        add(&planner, (Constraint){SCALE, REQUIRED, 4, {sources[i], targets[i], scale, offset}});
    }
    drag(&planner, sources[0], 17, 10);
    drag(&planner, targets[1], 1050, 10);
    drag(&planner, scale, 15, 10);
    drag(&planner, offset, 2000, 10);
    long total = 0;
    for (int i = 0; i < n; i++) total += targets[i]->value;
    release(&planner);
    return total;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long chains = 0, projections = 0;
    for (int round = 0, rounds = atoi(argv[1]); round < rounds; round++) {
        chains += chain(5 + round % 100);
        projections += projection(5 + round % 100);
    }
    printf("chains %ld projections %ld\n", chains, projections);
}
