// Builds and drops many complete binary trees, in eight shares, while one of depth SIZE stays alive.
package main

import (
	"fmt"
	"os"
	"strconv"
)

const shares = 8

type Tree struct{ left, right *Tree }

func grow(depth int) *Tree {
	if depth == 0 {
		return &Tree{}
	}
	return &Tree{grow(depth - 1), grow(depth - 1)}
}

func (tree *Tree) count() int {
	if tree == nil {
		return 0
	}
	return tree.left.count() + 1 + tree.right.count()
}

func churn(depth, trees int) (nodes int) {
	for range trees {
		nodes += grow(depth).count()
	}
	return nodes
}

func main() {
	deepest, _ := strconv.Atoi(os.Args[1])
	kept := grow(deepest)
	counts := make(chan int)
	for depth := 4; depth <= deepest; depth += 2 {
		trees, nodes := 2<<(deepest-depth), 0
		for range shares {
			go func() { counts <- churn(depth, trees) }()
		}
		for range shares {
			nodes += <-counts
		}
		fmt.Println("depth", depth, "trees", shares*trees, "nodes", nodes)
	}
	fmt.Println("kept", kept.count())
}
