// Solves SIZE hard sudokus by backtracking, always at the cell with the fewest digits left.
package main

import (
	"fmt"
	"os"
	"strconv"
)

var puzzles = []string{
	"100007090030020008009600500005300900010080002600004000300000010040000007007000300",
	"800000000003600000070090200050007000000045700000100030001000068008500010090000400",
	"005300000800000020070010500400005300010070006003200080060500009004000030000009700",
}

func arePeers(a, b int) bool {
	sameBox := a/27 == b/27 && a%9/3 == b%9/3
	return a != b && (a/9 == b/9 || a%9 == b%9 || sameBox)
}

var peers [81][]int

type Board struct {
	digits  [81]int
	blocked [81][10]int // how many of the cell's peers hold the digit
	options [81]int     // how many digits none of them holds
	guesses int
}

func (board *Board) place(cell, digit int) {
	board.digits[cell] = digit
	for _, peer := range peers[cell] {
		if board.blocked[peer][digit] == 0 {
			board.options[peer]--
		}
		board.blocked[peer][digit]++
	}
}

func (board *Board) erase(cell, digit int) {
	board.digits[cell] = 0
	for _, peer := range peers[cell] {
		board.blocked[peer][digit]--
		if board.blocked[peer][digit] == 0 {
			board.options[peer]++
		}
	}
}

func (board *Board) solve() bool {
	best, fewest := -1, 10
	for cell := range 81 {
		if board.digits[cell] == 0 && board.options[cell] < fewest {
			best, fewest = cell, board.options[cell]
		}
	}
	if best == -1 {
		return true
	}
	for digit := 1; digit <= 9; digit++ {
		if board.blocked[best][digit] == 0 {
			board.guesses++
			board.place(best, digit)
			if board.solve() {
				return true
			}
			board.erase(best, digit)
		}
	}
	return false
}

func main() {
	rounds, _ := strconv.Atoi(os.Args[1])
	for a := range 81 {
		for b := range 81 {
			if arePeers(a, b) {
				peers[a] = append(peers[a], b)
			}
		}
	}
	guesses, checksum := 0, 0
	for round := range rounds {
		var board Board
		for cell := range board.options {
			board.options[cell] = 9
		}
		// Renaming the digits and shifting the bands of rows makes another puzzle of it.
		for cell, letter := range puzzles[round%3] {
			if digit := int(letter - '0'); digit != 0 {
				board.place((cell+round/27*27)%81, (digit+round/3)%9+1)
			}
		}
		if !board.solve() {
			panic("no solution")
		}
		guesses += board.guesses
		for _, digit := range board.digits {
			checksum = (checksum*31 + digit) % 1_000_000_007
		}
	}
	fmt.Println("guesses", guesses, "checksum", checksum)
}
