// Finds the shortest paths from ten nodes of a random graph of SIZE nodes.
package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
)

var state uint64 = 1

func below(bound int) int {
	state = state*6364136223846793005 + 1442695040888963407
	return int(state>>33) % bound
}

type step struct{ cost, node int }

func less(a, b step) bool { return a.cost < b.cost || a.cost == b.cost && a.node < b.node }

// Written out, since container/heap would box each step.
type heap []step

func (h *heap) push(s step) {
	items := append(*h, s)
	hole := len(items) - 1
	for ; hole > 0 && less(s, items[(hole-1)/2]); hole = (hole - 1) / 2 {
		items[hole] = items[(hole-1)/2]
	}
	items[hole] = s
	*h = items
}

func (h *heap) pop() step {
	items, n := *h, len(*h)-1
	least, last, hole := items[0], items[n], 0
	for child := 1; child < n; child = 2*hole + 1 {
		if child+1 < n && less(items[child+1], items[child]) {
			child++
		}
		if !less(items[child], last) {
			break
		}
		items[hole] = items[child]
		hole = child
	}
	items[hole] = last
	*h = items[:n]
	return least
}

func distances(edges [][]step, source int) []int {
	best := make([]int, len(edges))
	for i := range best {
		best[i] = math.MaxInt
	}
	best[source] = 0
	queue := heap{{0, source}}
	for len(queue) > 0 {
		at := queue.pop()
		if at.cost > best[at.node] {
			continue
		}
		for _, edge := range edges[at.node] {
			if cost := at.cost + edge.cost; cost < best[edge.node] {
				best[edge.node] = cost
				queue.push(step{cost, edge.node})
			}
		}
	}
	return best
}

func main() {
	n, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	edges := make([][]step, n)
	for range 6 * n {
		from, to := below(n), below(n)
		edges[from] = append(edges[from], step{1 + below(1000), to})
	}
	reached, total := 0, 0
	for source := range 10 {
		for _, distance := range distances(edges, source) {
			if distance != math.MaxInt {
				reached++
				total += distance
			}
		}
	}
	fmt.Println("reached", reached, "total", total)
}
