// Finds how the loops nest in each of SIZE random control-flow graphs, by Havlak's algorithm.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static long seed = 1;

static int below(int bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

typedef struct { int *items, len, room; } List;

static void push(List *list, int item) {
    if (list->len == list->room) {
        list->room = list->room ? 2 * list->room : 4;
        list->items = realloc(list->items, list->room * sizeof *list->items);
    }
    list->items[list->len++] = item;
}

static void extend(List *list, List more) {
    for (int i = 0; i < more.len; i++) push(list, more.items[i]);
}

typedef struct { List successors, predecessors; } Block;
typedef struct { Block *blocks; int len, room; } Graph;

static int add_block(Graph *graph) {
    if (graph->len == graph->room) {
        graph->room = graph->room ? 2 * graph->room : 16;
        graph->blocks = realloc(graph->blocks, graph->room * sizeof *graph->blocks);
    }
    graph->blocks[graph->len] = (Block){0};
    return graph->len++;
}

static void connect(Graph *graph, int from, int to) {
    push(&graph->blocks[from].successors, to);
    push(&graph->blocks[to].predecessors, from);
}

static int add_after(Graph *graph, int from) {
    int block = add_block(graph);
    connect(graph, from, block);
    return block;
}

// Gives the block after the loop.
static int add_loop(Graph *graph, int from, int depth) {
    int head = add_after(graph, from), at = head;
    for (int parts = 2 + below(4); parts > 0; parts--) {
        int choice = below(16);
        if (depth > 0 && choice < 10) {
            at = add_loop(graph, at, depth - 1);
            continue;
        }
        int left = add_after(graph, at), right = add_after(graph, at);
        at = add_after(graph, left);
        connect(graph, right, at);
        if (choice == 15) {
            // A loop with two ways in.
            connect(graph, left, right);
            connect(graph, right, left);
        }
    }
    connect(graph, at, head);
    return add_after(graph, at);
}

typedef struct { List blocks, children; bool is_reducible; } Loop;
typedef struct { Loop *loops; int len; } Forest;

// A block, by its place in a depth-first walk. Those up to `last` are below it.
// `leader` leads to its outermost loop so far.
typedef struct { int block, leader, last, heads; List back_edges, entries; } Node;

static int visit(const Graph *graph, int block, int *numbers, Node *nodes, int number) {
    numbers[block] = number;
    List successors = graph->blocks[block].successors;
    int last = number;
    for (int i = 0; i < successors.len; i++)
        if (numbers[successors.items[i]] == -1) last = visit(graph, successors.items[i], numbers, nodes, last + 1);
    nodes[number] = (Node){block, number, last, -1};
    return last;
}

static int find(Node *nodes, int at) {
    if (nodes[at].leader != at) nodes[at].leader = find(nodes, nodes[at].leader);
    return nodes[at].leader;
}

static bool is_ancestor(const Node *nodes, int a, int b) { return a <= b && b <= nodes[a].last; }

// Inner loops come before those around them.
static Forest find_loops(const Graph *graph) {
    int *numbers = malloc(graph->len * sizeof *numbers);
    for (int i = 0; i < graph->len; i++) numbers[i] = -1;
    Node *nodes = malloc(graph->len * sizeof *nodes);
    int count = visit(graph, 0, numbers, nodes, 0) + 1;
    for (int number = 0; number < count; number++) {
        Node *node = &nodes[number];
        List predecessors = graph->blocks[node->block].predecessors;
        for (int i = 0; i < predecessors.len; i++) {
            int from = numbers[predecessors.items[i]];
            push(is_ancestor(nodes, number, from) ? &node->back_edges : &node->entries, from);
        }
    }
    Forest forest = {malloc(count * sizeof(Loop)), 0};
    List todo = {0};
    for (int number = count - 1; number >= 0; number--) {
        Node *head = &nodes[number];
        if (head->back_edges.len == 0) continue;
        Loop found = {.is_reducible = true};
        push(&found.blocks, head->block);
        extend(&todo, head->back_edges);
        while (todo.len > 0) {
            int member = find(nodes, todo.items[--todo.len]);
            if (member == number) continue;
            if (!is_ancestor(nodes, number, member)) {
                found.is_reducible = false;
                push(&head->entries, member);
                continue;
            }
            Node *node = &nodes[member];
            node->leader = number;
            if (node->heads >= 0) push(&found.children, node->heads);
            else push(&found.blocks, node->block);
            extend(&todo, node->entries);
        }
        head->heads = forest.len;
        forest.loops[forest.len++] = found;
    }
    for (int i = 0; i < count; i++) {
        free(nodes[i].back_edges.items);
        free(nodes[i].entries.items);
    }
    free(todo.items);
    free(nodes);
    free(numbers);
    return forest;
}

// Each block counts once for each loop around it.
static long weight(const Loop *loops, int at, long depth) {
    long total = depth * loops[at].blocks.len;
    for (int i = 0; i < loops[at].children.len; i++) total += weight(loops, loops[at].children.items[i], depth + 1);
    return total;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    long count = 0, irreducible = 0, total = 0;
    for (int round = 0, rounds = atoi(argv[1]); round < rounds; round++) {
        Graph graph = {0};
        add_loop(&graph, add_block(&graph), 1 + round % 8);
        Forest forest = find_loops(&graph);
        count += forest.len;
        total += weight(forest.loops, forest.len - 1, 1);
        for (int i = 0; i < forest.len; i++) {
            irreducible += !forest.loops[i].is_reducible;
            free(forest.loops[i].blocks.items);
            free(forest.loops[i].children.items);
        }
        for (int i = 0; i < graph.len; i++) {
            free(graph.blocks[i].successors.items);
            free(graph.blocks[i].predecessors.items);
        }
        free(forest.loops);
        free(graph.blocks);
    }
    printf("loops %ld irreducible %ld weight %ld\n", count, irreducible, total);
}
