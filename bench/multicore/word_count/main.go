// Writes 64 documents of SIZE words, counts the words of each, and merges the counts.
package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
)

type Rng struct{ state int }

func (r *Rng) below(bound int) int {
	r.state = r.state * 48271 % 2147483647
	return r.state % bound
}

// document uses the words early in the vocabulary most.
func document(rng *Rng, vocabulary []string, words int) string {
	var text strings.Builder
	for range words {
		text.WriteString(vocabulary[rng.below(rng.below(len(vocabulary))+1)])
		text.WriteByte(' ')
	}
	return text.String()
}

func countWords(text string) map[string]int {
	counts := map[string]int{}
	for _, word := range strings.Fields(text) {
		counts[word]++
	}
	return counts
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	rng := Rng{1}
	vocabulary := make([]string, n/50+5)
	for i := range vocabulary {
		for range 2 + rng.below(8) {
			vocabulary[i] += string(rune('a' + rng.below(26)))
		}
	}
	documents := make([]string, 64)
	var group sync.WaitGroup
	for i := range documents {
		group.Add(1)
		go func() {
			defer group.Done()
			documents[i] = document(&Rng{i + 2}, vocabulary, n)
		}()
	}
	group.Wait()
	results := make(chan map[string]int)
	for _, text := range documents {
		go func() { results <- countWords(text) }()
	}
	counts := map[string]int{}
	for range documents {
		for word, count := range <-results {
			counts[word] += count
		}
	}
	checksum := 0
	for word, count := range counts {
		checksum += len(word) * count * count
	}
	fmt.Println("distinct", len(counts), "checksum", checksum)
}
