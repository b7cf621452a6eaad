// Fills the table of edit distances for each of sixty pairs of random texts of SIZE letters.
package main

import (
	"fmt"
	"os"
	"strconv"
)

var state uint64 = 1

func below(bound int) int {
	state = state*6364136223846793005 + 1442695040888963407
	return int(state>>33) % bound
}

func text(n int) []int {
	letters := make([]int, n)
	for i := range letters {
		letters[i] = below(4)
	}
	return letters
}

func distance(a, b []int) int {
	table := make([][]int, len(a)+1)
	for i := range table {
		table[i] = make([]int, len(b)+1)
		table[i][0] = i
	}
	for j := range table[0] {
		table[0][j] = j
	}
	for i := 1; i <= len(a); i++ {
		for j := 1; j <= len(b); j++ {
			change := table[i-1][j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			table[i][j] = min(change, min(table[i-1][j], table[i][j-1])+1)
		}
	}
	return table[len(a)][len(b)]
}

func main() {
	n, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	total := 0
	for range 60 {
		total += distance(text(n), text(n))
	}
	fmt.Println("total", total)
}
