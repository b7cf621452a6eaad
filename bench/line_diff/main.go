// Revises a text of SIZE lines 40 times, and writes a patch for each revision by Myers's algorithm.
package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

type Edit struct {
	sign byte
	at   int
	line string
}

var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

func randomLine() string {
	switch below(5) {
	case 0:
		return "}"
	case 1:
		return fmt.Sprintf("    return item%d;", below(50))
	default:
		return fmt.Sprintf("    let item%d = lookup(table, %d);", below(50), below(1000))
	}
}

func split(text string) []string {
	lines := strings.Split(text, "\n")
	return lines[:len(lines)-1]
}

func revise(text string) string {
	var revised strings.Builder
	for _, line := range split(text) {
		roll := below(100)
		if roll < 2 {
			fmt.Fprintln(&revised, randomLine())
		}
		if roll < 98 {
			revised.WriteString(line)
			revised.WriteByte('\n')
		}
	}
	return revised.String()
}

func cameByAdding(previous []int, i int) bool {
	return i == 0 || (i < len(previous) && previous[i-1] < previous[i])
}

// Row d holds, for each i, how far into old a path gets that removes i lines and adds d - i.
// The last row ends with the path that gets through both texts.
func search(old, new []string) [][]int {
	var rows [][]int
	for d := 0; ; d++ {
		row := make([]int, d+1)
		for i := range row {
			x := 0
			if d > 0 {
				if previous := rows[d-1]; cameByAdding(previous, i) {
					x = previous[i]
				} else {
					x = previous[i-1] + 1
				}
			}
			y := x + d - 2*i
			for x < len(old) && y < len(new) && old[x] == new[y] {
				x++
				y++
			}
			row[i] = x
			if x >= len(old) && y >= len(new) {
				return append(rows, row[:i+1])
			}
		}
		rows = append(rows, row)
	}
}

func diff(old, new []string) []Edit {
	rows := search(old, new)
	i := len(rows[len(rows)-1]) - 1
	var edits []Edit
	for d := len(rows) - 2; d >= 0; d-- {
		if cameByAdding(rows[d], i) {
			y := rows[d][i] + d - 2*i
			edits = append(edits, Edit{'+', y, new[y]})
		} else {
			i--
			x := rows[d][i]
			edits = append(edits, Edit{'-', x, old[x]})
		}
	}
	slices.Reverse(edits)
	return edits
}

func main() {
	size, _ := strconv.Atoi(os.Args[1])
	var first strings.Builder
	for range size {
		fmt.Fprintln(&first, randomLine())
	}
	text := first.String()
	changes, bytes := 0, 0
	for range 40 {
		revised := revise(text)
		edits := diff(split(text), split(revised))
		var patch strings.Builder
		for _, edit := range edits {
			fmt.Fprintf(&patch, "%d%c%s\n", edit.at+1, edit.sign, edit.line)
		}
		changes += len(edits)
		bytes += patch.Len()
		text = revised
	}
	fmt.Println("changes", changes, "bytes", bytes)
}
