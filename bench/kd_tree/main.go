// Puts SIZE points of space into a k-d tree, and finds the nearest and those close by, for 4 times SIZE places.
package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
)

const radius = 0.02

type Point [3]float64

type Node struct {
	point       Point
	axis        int
	left, right *Node
}

// The nearest point so far, with its squared distance.
type Best struct {
	point    *Point
	distance float64
}

var seed = 1

func randomPoint() (point Point) {
	for axis := range point {
		seed = seed * 48271 % 2147483647
		point[axis] = float64(seed) / 2147483647
	}
	return point
}

func squaredDistance(a, b *Point) float64 {
	dx, dy, dz := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return dx*dx + dy*dy + dz*dz
}

func build(points []Point, axis int) *Node {
	if len(points) == 0 {
		return nil
	}
	slices.SortFunc(points, func(a, b Point) int { return cmp.Compare(a[axis], b[axis]) })
	middle, next := len(points)/2, (axis+1)%3
	return &Node{points[middle], axis, build(points[:middle], next), build(points[middle+1:], next)}
}

func (node *Node) nearest(target *Point, best *Best) {
	if node == nil {
		return
	}
	if distance := squaredDistance(&node.point, target); distance < best.distance {
		*best = Best{&node.point, distance}
	}
	gap := target[node.axis] - node.point[node.axis]
	near, far := node.right, node.left
	if gap < 0 {
		near, far = far, near
	}
	near.nearest(target, best)
	if gap*gap < best.distance {
		far.nearest(target, best)
	}
}

func (node *Node) collectClose(target *Point, found []Point) []Point {
	if node == nil {
		return found
	}
	if squaredDistance(&node.point, target) <= radius*radius {
		found = append(found, node.point)
	}
	gap := target[node.axis] - node.point[node.axis]
	if gap <= radius {
		found = node.left.collectClose(target, found)
	}
	if gap >= -radius {
		found = node.right.collectClose(target, found)
	}
	return found
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	points := make([]Point, n)
	for i := range points {
		points[i] = randomPoint()
	}
	tree := build(points, 0)
	offset, close, height := 0.0, 0, 0.0
	var found []Point
	for range 4 * n {
		target := randomPoint()
		best := Best{&tree.point, math.Inf(1)}
		tree.nearest(&target, &best)
		offset += math.Abs(best.point[0] - target[0])
		found = tree.collectClose(&target, found[:0])
		sum := 0.0
		for _, point := range found {
			sum += point[2]
		}
		close += len(found)
		height += sum
	}
	fmt.Printf("offset %.6f close %d height %.3f\n", offset, close, height)
}
