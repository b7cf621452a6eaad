// Compresses a text of SIZE words by LZ77 with hash chains, and expands it again.
//
// A byte under 128 is a letter. Any other is 128 plus the length of a copy, and two bytes of distance follow it.
package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
)

const (
	window   = 32768
	buckets  = 32768
	shortest = 4
	longest  = 127
	tries    = 16
)

var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

func randomText(words int) (text []byte) {
	vocabulary := make([][]byte, words/1000+5)
	for i := range vocabulary {
		for range 2 + below(8) {
			vocabulary[i] = append(vocabulary[i], 'a'+byte(below(26)))
		}
	}
	for range words {
		text = append(text, vocabulary[below(below(len(vocabulary))+1)]...)
		text = append(text, ' ')
	}
	return text
}

func bucket(data []byte, at int) int {
	return (int(data[at])*1089 + int(data[at+1])*33 + int(data[at+2])) % buckets
}

func commonLength(data []byte, earlier, at int) int {
	limit, length := min(longest, len(data)-at), 0
	for length < limit && data[earlier+length] == data[at+length] {
		length++
	}
	return length
}

func compress(data []byte) (out []byte) {
	latest, previous := slices.Repeat([]int{-1}, buckets), make([]int, window)
	for at := 0; at < len(data); {
		length, distance, candidate := 0, 0, -1
		if at+2 < len(data) {
			candidate = latest[bucket(data, at)]
		}
		for try := 0; try < tries && candidate >= 0 && at-candidate < window; try++ {
			if common := commonLength(data, candidate, at); common > length {
				length, distance = common, at-candidate
			}
			candidate = previous[candidate%window]
		}
		if length >= shortest {
			out = append(out, byte(128+length), byte(distance/256), byte(distance%256))
		} else {
			out, length = append(out, data[at]), 1
		}
		for i := at; i < min(at+length, len(data)-2); i++ {
			slot := bucket(data, i)
			previous[i%window], latest[slot] = latest[slot], i
		}
		at += length
	}
	return out
}

func expand(packed []byte) (out []byte) {
	for at := 0; at < len(packed); {
		if packed[at] < 128 {
			out = append(out, packed[at])
			at++
			continue
		}
		distance := int(packed[at+1])*256 + int(packed[at+2])
		for range packed[at] - 128 {
			out = append(out, out[len(out)-distance])
		}
		at += 3
	}
	return out
}

func main() {
	words, _ := strconv.Atoi(os.Args[1])
	text := randomText(words)
	packed := compress(text)
	if !bytes.Equal(expand(packed), text) {
		panic("it expands to something else")
	}
	checksum := 0
	for _, b := range packed {
		checksum = (checksum*31 + int(b)) % 1_000_000_007
	}
	fmt.Println("bytes", len(text), "packed", len(packed), "checksum", checksum)
}
