// Plays Connect Four against itself, looking SIZE moves ahead with alpha-beta pruning.
package main

import (
	"fmt"
	"os"
	"strconv"
)

const (
	columns = 7
	rows    = 6
	win     = 1000
)

var middleFirst = []int{3, 2, 4, 1, 5, 0, 6}
var directions = []struct{ across, up int }{{1, 0}, {0, 1}, {1, 1}, {1, -1}}

type Game struct {
	cells     [columns][rows]int // 1 or -1 for a player, or 0
	heights   [columns]int
	positions int
}

func (g *Game) drop(column, player int) {
	g.cells[column][g.heights[column]] = player
	g.heights[column]++
}

func (g *Game) lift(column int) {
	g.heights[column]--
	g.cells[column][g.heights[column]] = 0
}

func (g *Game) runLength(column, row, across, up int) (length int) {
	player, x, y := g.cells[column][row], column+across, row+up
	for ; 0 <= x && x < columns && 0 <= y && y < rows && g.cells[x][y] == player; x, y = x+across, y+up {
		length++
	}
	return length
}

// worth values the top piece of the column, by the lines through it.
func (g *Game) worth(column int) int {
	row, total := g.heights[column]-1, 3-max(column-3, 3-column)
	for _, d := range directions {
		line := g.runLength(column, row, d.across, d.up) + g.runLength(column, row, -d.across, -d.up)
		if line >= 3 {
			return win
		}
		total += line * line
	}
	return total
}

// search gives the best score and its column, which is -1 if there is no move.
func (g *Game) search(player, depth, alpha, beta int) (int, int) {
	best, choice := 0, -1
	if depth == 0 {
		return best, choice
	}
	for _, column := range middleFirst {
		if g.heights[column] == rows {
			continue
		}
		g.positions++
		g.drop(column, player)
		score := g.worth(column)
		if score != win {
			reply, _ := g.search(-player, depth-1, score-beta, score-alpha)
			score -= reply
		}
		g.lift(column)
		if choice == -1 || score > best {
			best, choice = score, column
		}
		if alpha = max(alpha, score); alpha >= beta {
			break
		}
	}
	return best, choice
}

func main() {
	depth, _ := strconv.Atoi(os.Args[1])
	var game Game
	moves := ""
	for player := 1; len(moves) < columns*rows; player = -player {
		_, column := game.search(player, depth, -10*win, 10*win)
		game.drop(column, player)
		moves += strconv.Itoa(column)
		if game.worth(column) == win {
			break
		}
	}
	fmt.Println("moves", moves, "positions", game.positions)
}
