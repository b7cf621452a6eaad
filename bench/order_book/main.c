// Matches SIZE orders to buy or sell by price and then by age, while some of those that wait are cancelled.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUCKETS (1 << 18)

typedef enum { BUY, SELL } Side;

typedef struct Order { long id; Side side; int price, quantity; struct Order *younger, *next_in_bucket; } Order;

// A cancelled order stays in the queue, with no quantity.
typedef struct { int price; long quantity; Order *oldest, *youngest; } Level;

// In order, with the best price last.
typedef struct { Level *at; int count, capacity; } Levels;

typedef struct { Levels sides[2]; Order *buckets[BUCKETS]; long waiting, trades, turnover; } Book;

static long seed = 1;

static int below(int bound) {
    seed = seed * 48271 % 2147483647;
    return seed % bound;
}

// The link that points to the order, or else the one that ends its bucket.
static Order **link_to(Book *book, long id) {
    Order **link = &book->buckets[id % BUCKETS];
    while (*link && (*link)->id != id) link = &(*link)->next_in_bucket;
    return link;
}

// Makes the level if there is none.
static Level *level_at(Book *book, Side side, int price) {
    Levels *levels = &book->sides[side];
    int low = 0, high = levels->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (side == BUY ? levels->at[middle].price < price : levels->at[middle].price > price) low = middle + 1;
        else high = middle;
    }
    if (low == levels->count || levels->at[low].price != price) {
        if (levels->count == levels->capacity) {
            levels->capacity = 2 * levels->capacity + 16;
            levels->at = realloc(levels->at, levels->capacity * sizeof(Level));
        }
        memmove(levels->at + low + 1, levels->at + low, (levels->count++ - low) * sizeof(Level));
        levels->at[low] = (Level){.price = price};
    }
    return &levels->at[low];
}

static void pop_oldest(Level *level) {
    Order *oldest = level->oldest;
    level->oldest = oldest->younger;
    free(oldest);
}

// Takes a quantity off an order that waits.
static void reduce(Book *book, Level *level, Order *order, int quantity) {
    order->quantity -= quantity;
    level->quantity -= quantity;
    if (order->quantity == 0) {
        *link_to(book, order->id) = order->next_in_bucket;
        book->waiting--;
    }
    if (level->quantity == 0) {
        Levels *levels = &book->sides[order->side];
        while (level->oldest) pop_oldest(level);
        memmove(level, level + 1, (levels->at + --levels->count - level) * sizeof *level);
    }
}

static void submit(Book *book, Order order) {
    Levels *opposite = &book->sides[order.side == BUY ? SELL : BUY];
    while (order.quantity > 0 && opposite->count > 0) {
        Level *level = &opposite->at[opposite->count - 1];
        int price = level->price;
        if (order.side == BUY ? price > order.price : price < order.price) break;
        Order *oldest = level->oldest;
        if (oldest->quantity == 0) {
            pop_oldest(level);
            continue;
        }
        int quantity = order.quantity < oldest->quantity ? order.quantity : oldest->quantity;
        order.quantity -= quantity;
        reduce(book, level, oldest, quantity);
        book->trades++;
        book->turnover += (long)quantity * price;
    }
    if (order.quantity > 0) {
        Order *kept = malloc(sizeof *kept);
        *kept = order;
        Level *level = level_at(book, order.side, order.price);
        if (level->oldest) level->youngest->younger = kept;
        else level->oldest = kept;
        level->youngest = kept;
        level->quantity += order.quantity;
        *link_to(book, order.id) = kept;
        book->waiting++;
    }
}

static void cancel(Book *book, long id) {
    Order *order = *link_to(book, id);
    if (order) reduce(book, level_at(book, order->side, order->price), order, order->quantity);
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    static Book book;
    int middle = 100000;
    for (long id = 0, count = atol(argv[1]); id < count; id++) {
        middle += below(3) - 1;
        Side side = below(2) == 0 ? BUY : SELL;
        int margin = below(100) - 20, price = side == BUY ? middle - margin : middle + margin;
        submit(&book, (Order){.id = id, .side = side, .price = price, .quantity = 1 + below(100)});
        if (below(2) == 0) cancel(&book, id - below(id < 1000 ? id + 1 : 1000));
    }
    printf("trades %ld turnover %ld waiting %ld\n", book.trades, book.turnover, book.waiting);
}
