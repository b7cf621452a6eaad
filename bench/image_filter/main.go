// Blurs a grey image of SIZE by SIZE bytes, sharpens it and mixes in its edges, over and over.
package main

import (
	"fmt"
	"os"
	"strconv"
)

type Image struct {
	width, height int
	pixels        []uint8
}

func newImage(width, height int) *Image { return &Image{width, height, make([]uint8, width*height)} }

func (m *Image) get(x, y int) int { return int(m.pixels[y*m.width+x]) }

func (m *Image) set(x, y, value int) { m.pixels[y*m.width+x] = uint8(min(max(value, 0), 255)) }

func abs(n int) int { return max(n, -n) }

func blur(image *Image) *Image {
	out := newImage(image.width, image.height)
	for y := 1; y < image.height-1; y++ {
		for x := 1; x < image.width-1; x++ {
			corners := image.get(x-1, y-1) + image.get(x+1, y-1) + image.get(x-1, y+1) + image.get(x+1, y+1)
			sides := image.get(x, y-1) + image.get(x-1, y) + image.get(x+1, y) + image.get(x, y+1)
			out.set(x, y, (corners+2*sides+4*image.get(x, y))/16)
		}
	}
	return out
}

func sharpen(image *Image) *Image {
	out := newImage(image.width, image.height)
	for y := 1; y < image.height-1; y++ {
		for x := 1; x < image.width-1; x++ {
			sides := image.get(x, y-1) + image.get(x-1, y) + image.get(x+1, y) + image.get(x, y+1)
			out.set(x, y, 5*image.get(x, y)-sides)
		}
	}
	return out
}

func edges(image *Image) *Image {
	out := newImage(image.width, image.height)
	for y := 1; y < image.height-1; y++ {
		for x := 1; x < image.width-1; x++ {
			across := image.get(x+1, y) - image.get(x-1, y)
			down := image.get(x, y+1) - image.get(x, y-1)
			out.set(x, y, abs(across)+abs(down))
		}
	}
	return out
}

func mix(a, b *Image) *Image {
	out := newImage(a.width, a.height)
	for i := range out.pixels {
		out.pixels[i] = uint8((3*int(a.pixels[i]) + int(b.pixels[i])) / 4)
	}
	return out
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	photo := newImage(n, n)
	for y := range n {
		for x := range n {
			photo.set(x, y, (x*x+3*y*y+x*y)/7%256)
		}
	}
	image := photo
	for range n / 4 {
		image = mix(sharpen(blur(image)), edges(photo))
	}
	checksum := 0
	for _, pixel := range image.pixels {
		checksum = (checksum*31 + int(pixel)) % 1_000_000_007
	}
	fmt.Println("centre", image.get(n/2, n/2), "checksum", checksum)
}
