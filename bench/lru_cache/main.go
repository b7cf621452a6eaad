// Makes 100 times SIZE requests to a cache of SIZE entries, which drops the one that was used least recently.
package main

import (
	"fmt"
	"os"
	"strconv"
)

var state uint64 = 1

func below(bound int64) int64 {
	state = state*6364136223846793005 + 1442695040888963407
	return int64(state>>33) % bound
}

type Node struct {
	key, step    int64
	newer, older *Node
}

type Cache struct {
	nodes          map[int64]*Node
	newest, oldest *Node
}

func (c *Cache) unlink(node *Node) {
	if node.newer != nil {
		node.newer.older = node.older
	} else {
		c.newest = node.older
	}
	if node.older != nil {
		node.older.newer = node.newer
	} else {
		c.oldest = node.newer
	}
}

func (c *Cache) putFirst(node *Node) {
	node.newer, node.older = nil, c.newest
	if c.newest != nil {
		c.newest.newer = node
	} else {
		c.oldest = node
	}
	c.newest = node
}

func main() {
	n, _ := strconv.ParseInt(os.Args[1], 10, 64)
	cache := Cache{nodes: map[int64]*Node{}}
	var hits, ages int64
	for step := int64(0); step < 100*n; step++ {
		key := below(2*n) * 7919
		if node, ok := cache.nodes[key]; ok {
			hits++
			ages += step - node.step
			cache.unlink(node)
			cache.putFirst(node)
			continue
		}
		if int64(len(cache.nodes)) == n {
			oldest := cache.oldest
			cache.unlink(oldest)
			delete(cache.nodes, oldest.key)
		}
		node := &Node{key: key, step: step}
		cache.nodes[key] = node
		cache.putFirst(node)
	}
	fmt.Printf("hits %d ages %d\n", hits, ages)
}
