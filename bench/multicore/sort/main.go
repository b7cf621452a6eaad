// Sorts SIZE scrambled integers.
package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
)

const worthAGoroutine = 16384

func scramble(i int) int {
	x := (i + 1) * 48271 % 2147483647
	return x * x % 2147483647
}

func join(first, second func()) {
	done := make(chan struct{})
	go func() {
		first()
		close(done)
	}()
	second()
	<-done
}

func fill(numbers []int, start int) {
	if half := len(numbers) / 2; len(numbers) >= worthAGoroutine {
		join(func() { fill(numbers[:half], start) }, func() { fill(numbers[half:], start+half) })
		return
	}
	for i := range numbers {
		numbers[i] = scramble(start + i)
	}
}

// mergeSort takes two slices with the same items, and leaves the second sorted.
func mergeSort(from, to []int) {
	if len(to) < worthAGoroutine {
		slices.Sort(to)
		return
	}
	half := len(to) / 2
	join(func() { mergeSort(to[:half], from[:half]) }, func() { mergeSort(to[half:], from[half:]) })
	left, right := from[:half], from[half:]
	for ; len(left) > 0 && len(right) > 0; to = to[1:] {
		if right[0] < left[0] {
			to[0], right = right[0], right[1:]
		} else {
			to[0], left = left[0], left[1:]
		}
	}
	copy(to, left)
	copy(to, right)
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	numbers := make([]int, n)
	fill(numbers, 0)
	mergeSort(slices.Clone(numbers), numbers)
	checksum := 0
	for i := 0; i < n; i += 101 {
		checksum = (checksum*31 + numbers[i]) % 1_000_000_007
	}
	fmt.Println("median", numbers[n/2], "checksum", checksum)
}
