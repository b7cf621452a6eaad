// Keeps SIZE chains of a kilobyte alive, and times starting and joining a goroutine for each core. Reports the time of
// one round.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
)

type Link struct {
	next   *Link
	number int
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	kept := make([]*Link, n)
	for i := range kept {
		for number := range 64 {
			kept[i] = &Link{kept[i], number}
		}
	}
	// So that no collection is still under way.
	runtime.GC()
	sections, cores := n/10+1, runtime.GOMAXPROCS(0)
	start := time.Now()
	for range sections {
		var group sync.WaitGroup
		group.Add(cores)
		for range cores {
			go group.Done()
		}
		group.Wait()
	}
	fmt.Fprintln(os.Stderr, "seconds", time.Since(start).Seconds()/float64(sections))
	total := 0
	for _, link := range kept {
		total += link.next.number
	}
	fmt.Println("sections", sections, "kept", total)
}
