// Sorts SIZE points of six dimensions into 16 clusters, by 40 rounds of k-means.
package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
)

const clusters = 16

type Point [6]float64

var seed = 1

func random() float64 {
	seed = seed * 48271 % 2147483647
	return float64(seed) / 2147483647
}

func distance(a, b *Point) (total float64) {
	for i := range a {
		total += (a[i] - b[i]) * (a[i] - b[i])
	}
	return total
}

func nearest(point *Point, centres []Point) (best int) {
	least := math.Inf(1)
	for i := range centres {
		if gap := distance(point, &centres[i]); gap < least {
			best, least = i, gap
		}
	}
	return best
}

func recentre(points, centres []Point) []Point {
	sums, counts := make([]Point, clusters), make([]int, clusters)
	for _, point := range points {
		cluster := nearest(&point, centres)
		counts[cluster]++
		for i, x := range point {
			sums[cluster][i] += x
		}
	}
	for cluster, count := range counts {
		for i := range sums[cluster] {
			sums[cluster][i] /= float64(max(count, 1))
		}
	}
	return sums
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	points := make([]Point, n)
	for p := range points {
		for i := range points[p] {
			points[p][i] = random()
		}
	}
	centres := points[:clusters]
	for range 40 {
		centres = recentre(points, centres)
	}
	spread := 0.0
	for _, point := range points {
		spread += distance(&point, &centres[nearest(&point, centres)])
	}
	fmt.Printf("spread %.9f\n", spread/float64(n))
}
