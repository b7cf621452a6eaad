// Matches SIZE orders to buy or sell by price and then by age, while some of those that wait are cancelled.
package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
)

type Side int

const (
	Buy Side = iota
	Sell
)

type Order struct {
	id              int
	side            Side
	price, quantity int
}

// A cancelled order stays in the queue, with no quantity.
type Level struct {
	price, quantity int
	queue           []*Order
}

type Book struct {
	sides            [2][]*Level // in order, with the best price last
	waiting          map[int]*Order
	trades, turnover int
}

var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

func (b *Book) find(side Side, price int) (int, bool) {
	return slices.BinarySearchFunc(b.sides[side], price, func(level *Level, price int) int {
		if side == Buy {
			return level.price - price
		}
		return price - level.price
	})
}

// Takes a quantity off an order that waits at the level of that index.
func (b *Book) reduce(at int, order *Order, quantity int) {
	level := b.sides[order.side][at]
	order.quantity -= quantity
	level.quantity -= quantity
	if order.quantity == 0 {
		delete(b.waiting, order.id)
	}
	if level.quantity == 0 {
		b.sides[order.side] = slices.Delete(b.sides[order.side], at, at+1)
	}
}

func (b *Book) submit(order *Order) {
	buys, opposite := order.side == Buy, 1-order.side
	for order.quantity > 0 && len(b.sides[opposite]) > 0 {
		best := len(b.sides[opposite]) - 1
		level := b.sides[opposite][best]
		if (buys && level.price > order.price) || (!buys && level.price < order.price) {
			break
		}
		oldest := level.queue[0]
		if oldest.quantity == 0 {
			level.queue = level.queue[1:]
			continue
		}
		quantity := min(order.quantity, oldest.quantity)
		order.quantity -= quantity
		b.reduce(best, oldest, quantity)
		b.trades++
		b.turnover += quantity * level.price
	}
	if order.quantity > 0 {
		at, found := b.find(order.side, order.price)
		if !found {
			b.sides[order.side] = slices.Insert(b.sides[order.side], at, &Level{price: order.price})
		}
		level := b.sides[order.side][at]
		level.queue = append(level.queue, order)
		level.quantity += order.quantity
		b.waiting[order.id] = order
	}
}

func (b *Book) cancel(id int) {
	if order := b.waiting[id]; order != nil {
		at, _ := b.find(order.side, order.price)
		b.reduce(at, order, order.quantity)
	}
}

func main() {
	count, _ := strconv.Atoi(os.Args[1])
	book := Book{waiting: map[int]*Order{}}
	middle := 100_000
	for id := range count {
		middle += below(3) - 1
		side, margin := Side(below(2)), below(100)-20
		price := middle + margin
		if side == Buy {
			price = middle - margin
		}
		book.submit(&Order{id, side, price, 1 + below(100)})
		if below(2) == 0 {
			book.cancel(id - below(min(id+1, 1000)))
		}
	}
	fmt.Println("trades", book.trades, "turnover", book.turnover, "waiting", len(book.waiting))
}
