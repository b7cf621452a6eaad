// Finds the most valuable choice of SIZE items that fits a sack, by a table of the best value for each capacity.
package main

import (
	"fmt"
	"os"
	"strconv"
)

type Item struct{ weight, value int }

var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

func bestValues(items []Item, capacity int) []int {
	best := make([]int, capacity+1)
	for _, item := range items {
		for room := capacity; room >= item.weight; room-- {
			best[room] = max(best[room], best[room-item.weight]+item.value)
		}
	}
	return best
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	items := make([]Item, n)
	for i := range items {
		weight := 1 + below(100)
		items[i] = Item{weight, weight*100_000 + below(2_000_000)}
	}
	capacity := 10 * n
	best := bestValues(items, capacity)
	fmt.Println("best", best[capacity], "with half the room", best[capacity/2])
}
