// Scatters walls over SIZE by SIZE cells, and measures the ways from ten places to all others, breadth first.
package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
)

type Cell struct{ row, column int }

var moves = []Cell{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}

var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

// distances gives -1 for a cell that cannot be reached.
func distances(maze [][]byte, start Cell) [][]int {
	n := len(maze)
	steps := make([][]int, n)
	for i := range steps {
		steps[i] = slices.Repeat([]int{-1}, n)
	}
	steps[start.row][start.column] = 0
	for queue := []Cell{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for _, move := range moves {
			r, c := at.row+move.row, at.column+move.column
			if 0 <= r && r < n && 0 <= c && c < n && maze[r][c] != '#' && steps[r][c] == -1 {
				steps[r][c] = steps[at.row][at.column] + 1
				queue = append(queue, Cell{r, c})
			}
		}
	}
	return steps
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	maze := make([][]byte, n)
	for i := range maze {
		maze[i] = slices.Repeat([]byte{'.'}, n)
		for j := range n {
			if below(100) < 28 {
				maze[i][j] = '#'
			}
		}
	}
	reached, farthest := 0, 0
	for range 10 {
		for _, row := range distances(maze, Cell{below(n), below(n)}) {
			for _, steps := range row {
				if steps >= 0 {
					reached++
				}
				farthest = max(farthest, steps)
			}
		}
	}
	fmt.Println("reached", reached, "farthest", farthest)
}
