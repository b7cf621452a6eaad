// Heat spreads over a plate of SIZE by SIZE cells from its top and left edges, for 8 times SIZE steps.
package main

import (
	"fmt"
	"os"
	"strconv"
)

func plate(n int) [][]float64 {
	cells := make([][]float64, n)
	for i := range cells {
		cells[i] = make([]float64, n)
		for j := range cells[i] {
			cells[i][j] = 20
		}
	}
	for i := range n {
		cells[0][i] = 100
		cells[i][0] = 60
	}
	return cells
}

func step(old, next [][]float64) {
	n := len(old)
	for i := 1; i < n-1; i++ {
		up, row, down, out := old[i-1], old[i], old[i+1], next[i]
		for j := 1; j < n-1; j++ {
			around := up[j] + down[j] + row[j-1] + row[j+1]
			out[j] = row[j] + 0.2*(around-4*row[j])
		}
	}
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	old, next := plate(n), plate(n)
	for range 8 * n {
		step(old, next)
		old, next = next, old
	}
	total := 0.0
	for _, row := range old {
		sum := 0.0
		for _, cell := range row {
			sum += cell
		}
		total += sum
	}
	fmt.Printf("mean %.6f near the corner %.6f\n", total/float64(n*n), old[n/10][n/10])
}
