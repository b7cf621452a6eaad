// Shuffles and deals SIZE rounds of five-card poker to six players, and counts who wins, and with what.
package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

const players = 6

// A rank is from 2 to 14, which is the ace.
type Card struct{ rank, suit int }

// The kind of hand, from 0 for a high card to 8 for a straight flush, and the ranks that break a tie.
type Score struct {
	kind  int
	ranks [5]int
}

var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

func shuffle(deck []Card) {
	for i := len(deck) - 1; i > 0; i-- {
		j := below(i + 1)
		deck[i], deck[j] = deck[j], deck[i]
	}
}

func score(hand []Card) (result Score) {
	var counts [15]int
	ranks, flush := result.ranks[:0], true
	for _, card := range hand {
		if counts[card.rank]++; counts[card.rank] == 1 {
			ranks = append(ranks, card.rank)
		}
		flush = flush && card.suit == hand[0].suit
	}
	slices.SortFunc(ranks, func(a, b int) int { return cmp.Or(counts[b]-counts[a], b-a) })
	most := counts[ranks[0]]
	if result.ranks == [5]int{14, 5, 4, 3, 2} {
		result.ranks = [5]int{5, 4, 3, 2, 1}
	}
	straight := len(ranks) == 5 && ranks[0]-ranks[4] == 4
	switch {
	case straight && flush:
		result.kind = 8
	case most == 4:
		result.kind = 7
	case len(ranks) == 2:
		result.kind = 6
	case flush:
		result.kind = 5
	case straight:
		result.kind = 4
	case most == 3:
		result.kind = 3
	case len(ranks) == 3:
		result.kind = 2
	case most == 2:
		result.kind = 1
	}
	return result
}

func compare(a, b Score) int {
	if a.kind != b.kind {
		return a.kind - b.kind
	}
	return slices.Compare(a.ranks[:], b.ranks[:])
}

func join(numbers []int) string { return strings.Trim(fmt.Sprint(numbers), "[]") }

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	deck := make([]Card, 52)
	for i := range deck {
		deck[i] = Card{2 + i%13, i / 13}
	}
	wins, kinds, scores := make([]int, players), make([]int, 9), make([]Score, players)
	for range n {
		shuffle(deck)
		for player := range scores {
			scores[player] = score(deck[5*player : 5*player+5])
		}
		best := slices.MaxFunc(scores, compare)
		kinds[best.kind]++
		for player := range scores {
			if scores[player] == best {
				wins[player]++
			}
		}
	}
	fmt.Println("wins", join(wins), "kinds", join(kinds))
}
