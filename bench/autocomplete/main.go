// Counts SIZE words in a trie, and then suggests the commonest three that begin with each of SIZE prefixes.
package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const suggestions = 3

type Node struct {
	children map[rune]*Node
	count    int
}

type Match struct {
	word  string
	count int
}

var syllables = strings.Fields("a an ar be ca con de di en er in ing is la le li ma mo ne o per ra re ri sa se st ta te ti to un")
var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

func randomWord(length int) string {
	var word strings.Builder
	for range length {
		word.WriteString(syllables[below(1+below(len(syllables)))])
	}
	return word.String()
}

func (node *Node) insert(word string) {
	for _, letter := range word {
		child := node.children[letter]
		if child == nil {
			if node.children == nil {
				node.children = map[rune]*Node{}
			}
			child = &Node{}
			node.children[letter] = child
		}
		node = child
	}
	node.count++
}

func (node *Node) collect(word []byte, found []Match) []Match {
	if node.count > 0 {
		found = append(found, Match{string(word), node.count})
	}
	for letter, child := range node.children {
		found = child.collect(utf8.AppendRune(word, letter), found)
	}
	return found
}

func (node *Node) suggest(prefix string) []Match {
	for _, letter := range prefix {
		if node = node.children[letter]; node == nil {
			return nil
		}
	}
	found := node.collect([]byte(prefix), nil)
	slices.SortFunc(found, func(a, b Match) int { return cmp.Or(b.count-a.count, strings.Compare(a.word, b.word)) })
	return found[:min(len(found), suggestions)]
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	trie := &Node{}
	for range n {
		trie.insert(randomWord(2 + below(4)))
	}
	suggested, saved, last := 0, 0, ""
	for range n {
		prefix := randomWord(3)
		for _, match := range trie.suggest(prefix) {
			suggested++
			saved += len(match.word) - len(prefix)
			last = match.word
		}
	}
	fmt.Printf("suggested %d saved %d last %s\n", suggested, saved, last)
}
