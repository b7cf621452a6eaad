// Multiplies pairs of polynomials of degree under SIZE, a power of two, by the fast Fourier transform.
package main

import (
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"strconv"
)

var seed = 1

func polynomial(n int) []int {
	coefficients := make([]int, n)
	for i := range coefficients {
		seed = seed * 48271 % 2147483647
		coefficients[i] = seed % 100
	}
	return coefficients
}

func transform(values, roots []complex128) {
	n := len(values)
	for i, j := 1, 0; i < n; i++ {
		bit := n >> 1
		for ; j&bit != 0; bit >>= 1 {
			j ^= bit
		}
		if j |= bit; i < j {
			values[i], values[j] = values[j], values[i]
		}
	}
	for half := 1; half < n; half *= 2 {
		stride := n / (2 * half)
		for start := 0; start < n; start += 2 * half {
			for k := range half {
				even, odd := values[start+k], values[start+k+half]*roots[k*stride]
				values[start+k], values[start+k+half] = even+odd, even-odd
			}
		}
	}
}

func spectrum(coefficients []int, roots []complex128) []complex128 {
	values := make([]complex128, 2*len(coefficients))
	for i, c := range coefficients {
		values[i] = complex(float64(c), 0)
	}
	transform(values, roots)
	return values
}

func multiply(a, b []int, roots []complex128) []int {
	values := spectrum(a, roots)
	for i, other := range spectrum(b, roots) {
		values[i] = cmplx.Conj(values[i] * other)
	}
	transform(values, roots)
	product := make([]int, len(values))
	for i, value := range values {
		product[i] = int(math.Round(real(value) / float64(len(values))))
	}
	return product
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	roots := make([]complex128, n)
	for k := range roots {
		roots[k] = cmplx.Rect(1, -math.Pi*float64(k)/float64(n))
	}
	checksum := 0
	for range n/32 + 1 {
		for _, coefficient := range multiply(polynomial(n), polynomial(n), roots) {
			checksum = (checksum*31 + coefficient) % 1_000_000_007
		}
	}
	fmt.Println("checksum", checksum)
}
