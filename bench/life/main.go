// Plays SIZE generations of the Game of Life on a board with no edges, from a few squares of random cells.
package main

import (
	"fmt"
	"os"
	"strconv"
)

const (
	patches = 6
	maxSide = 64
)

type Cell struct{ x, y int }

var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

func randomCells(side int) map[Cell]bool {
	alive := map[Cell]bool{}
	for range patches {
		left, top := below(400)-200, below(400)-200
		for x := left; x < left+side; x++ {
			for y := top; y < top+side; y++ {
				if below(3) == 0 {
					alive[Cell{x, y}] = true
				}
			}
		}
	}
	return alive
}

func neighbours(x, y int) [8]Cell {
	return [8]Cell{{x - 1, y - 1}, {x, y - 1}, {x + 1, y - 1}, {x - 1, y}, {x + 1, y}, {x - 1, y + 1}, {x, y + 1}, {x + 1, y + 1}}
}

func step(alive map[Cell]bool) map[Cell]bool {
	counts := map[Cell]int{}
	for cell := range alive {
		for _, neighbour := range neighbours(cell.x, cell.y) {
			counts[neighbour]++
		}
	}
	next := map[Cell]bool{}
	for cell, count := range counts {
		if count == 3 || (count == 2 && alive[cell]) {
			next[cell] = true
		}
	}
	return next
}

func main() {
	generations, _ := strconv.Atoi(os.Args[1])
	alive := randomCells(min(generations, maxSide))
	births, reach := 0, 0
	for range generations {
		next := step(alive)
		for cell := range next {
			if !alive[cell] {
				births++
			}
		}
		alive = next
	}
	for cell := range alive {
		reach = max(reach, max(cell.x, -cell.x)+max(cell.y, -cell.y))
	}
	fmt.Printf("alive %d births %d reach %d\n", len(alive), births, reach)
}
