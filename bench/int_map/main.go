// Makes 100 times SIZE random changes to a map whose keys are among SIZE integers. A third are removals.
package main

import (
	"fmt"
	"os"
	"strconv"
)

var state uint64 = 1

func below(bound int) int {
	state = state*6364136223846793005 + 1442695040888963407
	return int(state>>33) % bound
}

func main() {
	n, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	stock := map[int]int{}
	kept, removed := 0, 0
	for step := range 100 * n {
		key := below(n) * 7919
		if step%3 == 0 {
			removed += stock[key]
			delete(stock, key)
		} else {
			stock[key] += step % 10
		}
	}
	for _, amount := range stock {
		kept += amount
	}
	fmt.Println("keys", len(stock), "kept", kept, "removed", removed)
}
