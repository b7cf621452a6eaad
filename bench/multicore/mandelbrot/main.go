// Counts the steps in which each of SIZE by SIZE points escapes from the Mandelbrot set, a row at a time.
package main

import (
	"fmt"
	"os"
	"strconv"
)

func steps(cx, cy float64) int {
	x, y := 0.0, 0.0
	for step := range 200 {
		if x*x+y*y > 4 {
			return step
		}
		x, y = x*x-y*y+cx, 2*x*y+cy
	}
	return 200
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	rows := make(chan int, n)
	for i := range n {
		go func() {
			row := 0
			for j := range n {
				row += steps(3*float64(j)/float64(n)-2, 3*float64(i)/float64(n)-1.5)
			}
			rows <- row
		}()
	}
	total, most := 0, 0
	for range n {
		row := <-rows
		total, most = total+row, max(most, row)
	}
	fmt.Println("steps", total, "most in a row", most)
}
