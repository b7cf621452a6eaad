// Trains a small neural network on SIZE samples, one at a time, to tell which quarter of its inputs has the greatest sum.
package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
)

const (
	inputCount = 32
	classes    = 4
	rate       = 0.01
)

type Layer struct {
	weights                      [][]float64
	biases, outputs, inputErrors []float64
}

var seed = 1

// Between -1 and 1.
func nextRandom() float64 {
	seed = seed * 48271 % 2147483647
	return float64(seed)/2147483647*2 - 1
}

func dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func indexOfMax(values []float64) int { return slices.Index(values, slices.Max(values)) }

func activate(x float64) float64 { return x / (1 + math.Abs(x)) }

// The slope of activate where it gives y.
func slope(y float64) float64 { return (1 - math.Abs(y)) * (1 - math.Abs(y)) }

func newLayer(inputs, outputs int) *Layer {
	weights := make([][]float64, outputs)
	for i := range weights {
		weights[i] = make([]float64, inputs)
		for j := range inputs {
			weights[i][j] = nextRandom() * 0.3
		}
	}
	return &Layer{weights, make([]float64, outputs), make([]float64, outputs), make([]float64, inputs)}
}

func (layer *Layer) forward(inputs []float64) []float64 {
	for i, row := range layer.weights {
		layer.outputs[i] = activate(dot(row, inputs) + layer.biases[i])
	}
	return layer.outputs
}

// Learns from the errors of the outputs, and gives those of the inputs.
func (layer *Layer) backward(inputs, errors []float64) []float64 {
	inputErrors := layer.inputErrors
	clear(inputErrors)
	for i, row := range layer.weights {
		delta := errors[i] * slope(layer.outputs[i])
		for j := range row {
			inputErrors[j] += delta * row[j]
			row[j] -= rate * delta * inputs[j]
		}
		layer.biases[i] -= rate * delta
	}
	return inputErrors
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	layers := []*Layer{newLayer(inputCount, 48), newLayer(48, 24), newLayer(24, classes)}
	right, loss := 0, 0.0
	sample := make([]float64, inputCount)
	var values [][]float64
	for range n {
		var sums [classes]float64
		for i := range sample {
			sample[i] = nextRandom()
			sums[i/(inputCount/classes)] += sample[i]
		}
		label := indexOfMax(sums[:])
		values = append(values[:0], sample)
		for i, layer := range layers {
			values = append(values, layer.forward(values[i]))
		}
		outputs := values[len(layers)]
		if indexOfMax(outputs) == label {
			right++
		}
		errors := slices.Clone(outputs)
		errors[label]--
		loss += dot(errors, errors)
		for i, layer := range slices.Backward(layers) {
			errors = layer.backward(values[i], errors)
		}
	}
	fmt.Printf("right %d loss %.4f\n", right, loss)
}
