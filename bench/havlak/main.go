// Finds how the loops nest in each of SIZE random control-flow graphs, by Havlak's algorithm.
package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
)

var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

type Block struct{ successors, predecessors []int }

type Graph struct{ blocks []Block }

func (g *Graph) connect(from, to int) {
	g.blocks[from].successors = append(g.blocks[from].successors, to)
	g.blocks[to].predecessors = append(g.blocks[to].predecessors, from)
}

func (g *Graph) addAfter(from int) int {
	g.blocks = append(g.blocks, Block{})
	g.connect(from, len(g.blocks)-1)
	return len(g.blocks) - 1
}

// addLoop gives the block after the loop.
func (g *Graph) addLoop(from, depth int) int {
	head := g.addAfter(from)
	at := head
	for range 2 + below(4) {
		choice := below(16)
		if depth > 0 && choice < 10 {
			at = g.addLoop(at, depth-1)
			continue
		}
		left, right := g.addAfter(at), g.addAfter(at)
		at = g.addAfter(left)
		g.connect(right, at)
		if choice == 15 {
			// A loop with two ways in.
			g.connect(left, right)
			g.connect(right, left)
		}
	}
	g.connect(at, head)
	return g.addAfter(at)
}

type Loop struct {
	blocks      []int
	children    []*Loop
	isReducible bool
}

// A Node is a block, by its place in a depth-first walk.
type Node struct {
	block              int
	leader             int // leads to its outermost loop so far
	last               int // those up to this are below it
	backEdges, entries []int
	heads              *Loop
}

type Nodes []Node

func (nodes *Nodes) visit(g *Graph, block int, numbers []int) {
	number := len(*nodes)
	numbers[block] = number
	*nodes = append(*nodes, Node{block: block, leader: number})
	for _, next := range g.blocks[block].successors {
		if numbers[next] == -1 {
			nodes.visit(g, next, numbers)
		}
	}
	(*nodes)[number].last = len(*nodes) - 1
}

func (nodes Nodes) find(at int) int {
	if nodes[at].leader != at {
		nodes[at].leader = nodes.find(nodes[at].leader)
	}
	return nodes[at].leader
}

func (nodes Nodes) isAncestor(a, b int) bool { return a <= b && b <= nodes[a].last }

// findLoops gives inner loops before those around them.
func findLoops(g *Graph) (loops []*Loop) {
	numbers := slices.Repeat([]int{-1}, len(g.blocks))
	nodes := make(Nodes, 0, len(g.blocks))
	nodes.visit(g, 0, numbers)
	for number := range nodes {
		node := &nodes[number]
		for _, block := range g.blocks[node.block].predecessors {
			if from := numbers[block]; nodes.isAncestor(number, from) {
				node.backEdges = append(node.backEdges, from)
			} else {
				node.entries = append(node.entries, from)
			}
		}
	}
	var todo []int
	for number := len(nodes) - 1; number >= 0; number-- {
		head := &nodes[number]
		if len(head.backEdges) == 0 {
			continue
		}
		found := &Loop{blocks: []int{head.block}, isReducible: true}
		for todo = append(todo, head.backEdges...); len(todo) > 0; {
			member := nodes.find(todo[len(todo)-1])
			todo = todo[:len(todo)-1]
			if member == number {
				continue
			}
			if !nodes.isAncestor(number, member) {
				found.isReducible = false
				head.entries = append(head.entries, member)
				continue
			}
			node := &nodes[member]
			node.leader = number
			if node.heads != nil {
				found.children = append(found.children, node.heads)
			} else {
				found.blocks = append(found.blocks, node.block)
			}
			todo = append(todo, node.entries...)
		}
		head.heads = found
		loops = append(loops, found)
	}
	return loops
}

// weight counts each block once for each loop around it.
func (l *Loop) weight(depth int) int {
	total := depth * len(l.blocks)
	for _, child := range l.children {
		total += child.weight(depth + 1)
	}
	return total
}

func main() {
	rounds, _ := strconv.Atoi(os.Args[1])
	count, irreducible, total := 0, 0, 0
	for round := range rounds {
		graph := &Graph{[]Block{{}}}
		graph.addLoop(0, 1+round%8)
		loops := findLoops(graph)
		count += len(loops)
		for _, found := range loops {
			if !found.isReducible {
				irreducible++
			}
		}
		total += loops[len(loops)-1].weight(1)
	}
	fmt.Println("loops", count, "irreducible", irreducible, "weight", total)
}
