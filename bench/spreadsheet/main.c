// Fills a sheet of SIZE rows with formulas, changes 50 times SIZE cells, and recalculates what depends on each.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 12, MAX_INPUTS = 3 };

typedef struct { int row, column; } Address;
typedef struct { Address *at; int count, capacity; } Addresses;

typedef struct {
    enum { NUMBER, SCALED, LARGER, AVERAGE } kind;
    union {
        double number;
        struct { Address source; double factor; };
        struct { Address a, b; };
        struct { int column, from, to; };
    };
} Formula;

typedef struct { Formula formula; double value; bool stale; Addresses readers; } Cell;
typedef struct { Cell (*cells)[COLUMNS]; Addresses stale; long evaluations; } Sheet;

static long seed = 1;

static int below(int bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

static void push(Addresses *list, Address address) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 4;
        list->at = realloc(list->at, list->capacity * sizeof address);
    }
    list->at[list->count++] = address;
}

static void drop(Addresses *list, Address address) {
    int kept = 0;
    for (int i = 0; i < list->count; i++)
        if (list->at[i].row != address.row || list->at[i].column != address.column) list->at[kept++] = list->at[i];
    list->count = kept;
}

static Address above(int row) {
    row -= 1 + below(row < 20 ? row : 20);
    return (Address){row, below(COLUMNS)};
}

// It reads only the 20 rows above its own, so there are no cycles.
static Formula random_formula(int row) {
    int roll = row == 0 ? 0 : below(10);
    if (roll <= 3) return (Formula){NUMBER, .number = below(1000)};
    Address first = above(row);
    if (roll <= 6) return (Formula){SCALED, .source = first, .factor = (50 + below(100)) / 100.0};
    if (roll <= 8) return (Formula){LARGER, .a = first, .b = above(row)};
    int to = first.row + 3 < row ? first.row + 3 : row;
    return (Formula){AVERAGE, .column = first.column, .from = first.row, .to = to};
}

static int inputs(const Formula *formula, Address *found) {
    int count = 0;
    switch (formula->kind) {
    case NUMBER: break;
    case SCALED: found[count++] = formula->source; break;
    case LARGER: found[count++] = formula->a, found[count++] = formula->b; break;
    case AVERAGE:
        for (int row = formula->from; row < formula->to; row++) found[count++] = (Address){row, formula->column};
    }
    return count;
}

static Cell *cell_at(Sheet *sheet, Address address) { return &sheet->cells[address.row][address.column]; }

static void invalidate(Sheet *sheet, Address address) {
    Cell *cell = cell_at(sheet, address);
    if (cell->stale) return;
    cell->stale = true;
    push(&sheet->stale, address);
    for (int i = 0; i < cell->readers.count; i++) invalidate(sheet, cell->readers.at[i]);
}

static void set(Sheet *sheet, Address address, Formula formula) {
    Cell *cell = cell_at(sheet, address);
    Address found[MAX_INPUTS];
    for (int i = 0, n = inputs(&cell->formula, found); i < n; i++) drop(&cell_at(sheet, found[i])->readers, address);
    cell->formula = formula;
    for (int i = 0, n = inputs(&formula, found); i < n; i++) push(&cell_at(sheet, found[i])->readers, address);
    invalidate(sheet, address);
}

static double value(Sheet *sheet, Address address) {
    Cell *cell = cell_at(sheet, address);
    if (!cell->stale) return cell->value;
    const Formula *formula = &cell->formula;
    switch (formula->kind) {
    case NUMBER: cell->value = formula->number; break;
    case SCALED: cell->value = value(sheet, formula->source) * formula->factor; break;
    case LARGER: {
        double a = value(sheet, formula->a), b = value(sheet, formula->b);
        cell->value = a > b ? a : b;
        break;
    }
    case AVERAGE: {
        double sum = 0.0;
        for (int row = formula->from; row < formula->to; row++) sum += value(sheet, (Address){row, formula->column});
        cell->value = sum / (formula->to - formula->from);
    }
    }
    cell->stale = false;
    sheet->evaluations++;
    return cell->value;
}

static void recalculate(Sheet *sheet) {
    for (int i = 0; i < sheet->stale.count; i++) value(sheet, sheet->stale.at[i]);
    sheet->stale.count = 0;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int rows = atoi(argv[1]);
    Sheet sheet = {.cells = calloc(rows, sizeof *sheet.cells)};
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < COLUMNS; column++) set(&sheet, (Address){row, column}, random_formula(row));
    recalculate(&sheet);
    for (int change = 0; change < rows * 50; change++) {
        int row = below(rows), column = below(COLUMNS);
        set(&sheet, (Address){row, column}, random_formula(row));
        recalculate(&sheet);
    }
    double total = 0.0;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < COLUMNS; column++) total += sheet.cells[row][column].value;
    printf("evaluations %ld total %.3f\n", sheet.evaluations, total);
}
