// Multiplies two SIZE by SIZE matrices, a row at a time.
package main

import (
	"fmt"
	"os"
	"strconv"
	"sync"
)

func build(n int, fill func(i int, row []float64)) [][]float64 {
	rows := make([][]float64, n)
	var group sync.WaitGroup
	for i := range rows {
		group.Add(1)
		go func() {
			defer group.Done()
			rows[i] = make([]float64, n)
			fill(i, rows[i])
		}()
	}
	group.Wait()
	return rows
}

func matrix(n, seed int) [][]float64 {
	return build(n, func(i int, row []float64) {
		for j := range row {
			row[j] = float64((i*seed+j*13+i*j)%101) / 101
		}
	})
}

func multiply(a, b [][]float64) [][]float64 {
	return build(len(a), func(i int, out []float64) {
		for k, scale := range a[i] {
			for j, x := range b[k] {
				out[j] += scale * x
			}
		}
	})
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	c := multiply(matrix(n, 7), matrix(n, 29))
	trace := 0.0
	for i, row := range c {
		trace += row[i]
	}
	fmt.Printf("trace %.4f corner %.6f\n", trace, c[0][n-1])
}
