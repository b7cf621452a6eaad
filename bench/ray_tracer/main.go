// Traces a picture of SIZE by SIZE pixels: shiny spheres under two lights, with shadows and reflections.
package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
)

type Vec struct{ x, y, z float64 }

func (a Vec) add(b Vec) Vec     { return Vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a Vec) sub(b Vec) Vec     { return Vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a Vec) mul(k float64) Vec { return Vec{a.x * k, a.y * k, a.z * k} }
func (a Vec) dot(b Vec) float64 { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a Vec) unit() Vec         { return a.mul(1 / math.Sqrt(a.dot(a))) }

type Ray struct{ origin, direction Vec }

type Sphere struct {
	centre Vec
	radius float64
	colour Vec
	shine  float64
}

type Light struct {
	position Vec
	power    float64
}

type Scene struct {
	spheres []Sphere
	lights  []Light
}

func (sphere *Sphere) intersect(ray *Ray) (float64, bool) {
	offset := sphere.centre.sub(ray.origin)
	along := offset.dot(ray.direction)
	square := along*along - offset.dot(offset) + sphere.radius*sphere.radius
	if square < 0 {
		return 0, false
	}
	distance := along - math.Sqrt(square)
	return distance, distance > 0.0001
}

func (scene *Scene) nearest(ray *Ray) (best *Sphere, least float64) {
	for i := range scene.spheres {
		sphere := &scene.spheres[i]
		if distance, hits := sphere.intersect(ray); hits && (best == nil || distance < least) {
			best, least = sphere, distance
		}
	}
	return best, least
}

func (scene *Scene) trace(ray *Ray, depth int) Vec {
	sphere, distance := scene.nearest(ray)
	if sphere == nil {
		return Vec{0.4, 0.6, 0.9}.mul(0.6 + 0.4*ray.direction.y)
	}
	point := ray.origin.add(ray.direction.mul(distance))
	normal := point.sub(sphere.centre).unit()
	colour := sphere.colour.mul(0.1)
	for _, light := range scene.lights {
		direction := light.position.sub(point).unit()
		if facing := normal.dot(direction); facing > 0 {
			if blocker, _ := scene.nearest(&Ray{point, direction}); blocker == nil {
				colour = colour.add(sphere.colour.mul(facing * light.power))
			}
		}
	}
	if depth > 0 {
		direction := ray.direction.sub(normal.mul(2 * ray.direction.dot(normal)))
		colour = colour.add(scene.trace(&Ray{point, direction}, depth-1).mul(sphere.shine))
	}
	return colour
}

func buildScene() *Scene {
	spheres := []Sphere{{Vec{0, -1001, 0}, 1000, Vec{0.6, 0.6, 0.5}, 0.2}}
	for i := range 12 {
		column, row := float64(i%4), float64(i/4)
		centre := Vec{1.8*column - 2.7, 0.7*row - 0.3, 5 + 1.6*row}
		spheres = append(spheres, Sphere{centre, 0.7, Vec{0.2 + 0.2*column, 0.8 - 0.3*row, 0.4}, 0.5})
	}
	return &Scene{spheres, []Light{{Vec{-6, 8, 0}, 0.6}, {Vec{5, 6, 2}, 0.4}}}
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	scene := buildScene()
	eye := Vec{0, 0.5, 0}
	checksum := 0
	for y := range n {
		for x := range n {
			direction := Vec{float64(x)/float64(n) - 0.5, 0.5 - float64(y)/float64(n), 0.8}.unit()
			colour := scene.trace(&Ray{eye, direction}, 4)
			for _, channel := range []float64{colour.x, colour.y, colour.z} {
				checksum = (checksum*31 + int(min(channel, 1)*255)) % 1_000_000_007
			}
		}
	}
	fmt.Println("checksum", checksum)
}
