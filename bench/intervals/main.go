// Merges the SIZE bookings of each of 24 calendars, and finds when either and when both of each pair are busy.
package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
)

type Interval struct{ start, end int }

var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

func bookings(n int) []Interval {
	list := make([]Interval, n)
	for i := range list {
		start := below(100 * n)
		list[i] = Interval{start, start + 1 + below(80)}
	}
	return list
}

// add takes an interval that starts no earlier than those before it.
func add(merged []Interval, next Interval) []Interval {
	if last := len(merged) - 1; last >= 0 && next.start <= merged[last].end {
		merged[last].end = max(merged[last].end, next.end)
		return merged
	}
	return append(merged, next)
}

func merge(intervals []Interval) (merged []Interval) {
	slices.SortFunc(intervals, func(a, b Interval) int { return cmp.Compare(a.start, b.start) })
	for _, interval := range intervals {
		merged = add(merged, interval)
	}
	return merged
}

func either(a, b []Interval) []Interval {
	merged := make([]Interval, 0, len(a)+len(b))
	for i, j := 0, 0; i < len(a) || j < len(b); {
		if j == len(b) || i < len(a) && a[i].start <= b[j].start {
			merged = add(merged, a[i])
			i++
		} else {
			merged = add(merged, b[j])
			j++
		}
	}
	return merged
}

func both(a, b []Interval) (shared []Interval) {
	for i, j := 0, 0; i < len(a) && j < len(b); {
		if start, end := max(a[i].start, b[j].start), min(a[i].end, b[j].end); start < end {
			shared = append(shared, Interval{start, end})
		}
		if a[i].end < b[j].end {
			i++
		} else {
			j++
		}
	}
	return shared
}

func length(intervals []Interval) (total int) {
	for _, interval := range intervals {
		total += interval.end - interval.start
	}
	return total
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	calendars := make([][]Interval, 24)
	for i := range calendars {
		calendars[i] = merge(bookings(n))
	}
	busy, clashing := 0, 0
	for i, a := range calendars {
		for _, b := range calendars[:i] {
			busy += length(either(a, b))
			clashing += length(both(a, b))
		}
	}
	fmt.Println("either", busy, "both", clashing)
}
