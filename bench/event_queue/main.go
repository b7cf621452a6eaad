// Keeps SIZE events in a queue, replaces the earliest 10 times as often, and sorts those that remain.
package main

import (
	"cmp"
	"container/heap"
	"fmt"
	"os"
	"slices"
	"strconv"
)

var state uint64 = 1

func below(bound int) int {
	state = state*6364136223846793005 + 1442695040888963407
	return int(state>>33) % bound
}

type Event struct{ time, source, count int }

type Queue []*Event

func (queue Queue) Len() int           { return len(queue) }
func (queue Queue) Less(i, j int) bool { return queue[i].time < queue[j].time }
func (queue Queue) Swap(i, j int)      { queue[i], queue[j] = queue[j], queue[i] }
func (queue *Queue) Push(event any)    { *queue = append(*queue, event.(*Event)) }

func (queue *Queue) Pop() any {
	last := (*queue)[len(*queue)-1]
	*queue = (*queue)[:len(*queue)-1]
	return last
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	var queue Queue
	// The source is the time's remainder, so no two times are equal.
	for source := 0; source < n; source++ {
		heap.Push(&queue, &Event{below(1000)*n + source, source, 0})
	}
	for step := 0; step < 10*n; step++ {
		event := heap.Pop(&queue).(*Event)
		heap.Push(&queue, &Event{event.time + below(1000)*n, event.source, event.count + 1})
	}
	slices.SortFunc(queue, func(a, b *Event) int { return cmp.Compare(a.time, b.time) })
	digest := 0
	for _, event := range queue {
		digest = (digest*31 + event.source + event.count) % 1000000007
	}
	fmt.Printf("next %d digest %d\n", queue[0].time, digest)
}
