// Trains a small neural network on SIZE samples, one at a time, to tell which quarter of its inputs has the greatest sum.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define INPUTS 32
#define CLASSES 4
#define RATE 0.01
#define LAYERS 3
#define WIDEST 48

typedef struct { int inputs, outputs; double *weights, *biases; } Layer;

static long seed = 1;

// Between -1 and 1.
static double next_random(void) {
    seed = seed * 48271 % 2147483647;
    return seed / 2147483647.0 * 2.0 - 1.0;
}

static double dot(const double *a, const double *b, int n) {
    double sum = 0.0;
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}

static int index_of_max(const double *values, int n) {
    int best = 0;
    for (int i = 1; i < n; i++)
        if (values[i] >= values[best]) best = i;
    return best;
}

static double activate(double x) { return x / (1.0 + fabs(x)); }

// The slope of `activate` where it gives `y`.
static double slope(double y) { return (1.0 - fabs(y)) * (1.0 - fabs(y)); }

static Layer new_layer(int inputs, int outputs) {
    Layer layer = {inputs, outputs, malloc(inputs * outputs * sizeof(double)), calloc(outputs, sizeof(double))};
    for (int i = 0; i < inputs * outputs; i++) layer.weights[i] = next_random() * 0.3;
    return layer;
}

static void forward(const Layer *layer, const double *inputs, double *outputs) {
    for (int i = 0; i < layer->outputs; i++)
        outputs[i] = activate(dot(layer->weights + i * layer->inputs, inputs, layer->inputs) + layer->biases[i]);
}

// Learns from the errors of the outputs, and gives those of the inputs.
static void backward(Layer *layer, const double *inputs, const double *outputs, const double *errors, double *input_errors) {
    for (int j = 0; j < layer->inputs; j++) input_errors[j] = 0.0;
    for (int i = 0; i < layer->outputs; i++) {
        double *row = layer->weights + i * layer->inputs, delta = errors[i] * slope(outputs[i]);
        for (int j = 0; j < layer->inputs; j++) {
            input_errors[j] += delta * row[j];
            row[j] -= RATE * delta * inputs[j];
        }
        layer->biases[i] -= RATE * delta;
    }
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    const int widths[LAYERS + 1] = {INPUTS, 48, 24, CLASSES};
    Layer layers[LAYERS];
    for (int i = 0; i < LAYERS; i++) layers[i] = new_layer(widths[i], widths[i + 1]);
    long right = 0;
    double loss = 0.0, values[LAYERS + 1][WIDEST], errors[LAYERS + 1][WIDEST];
    for (long n = atol(argv[1]); n > 0; n--) {
        double sums[CLASSES] = {0};
        for (int i = 0; i < INPUTS; i++) {
            values[0][i] = next_random();
            sums[i / (INPUTS / CLASSES)] += values[0][i];
        }
        int label = index_of_max(sums, CLASSES);
        for (int i = 0; i < LAYERS; i++) forward(&layers[i], values[i], values[i + 1]);
        right += index_of_max(values[LAYERS], CLASSES) == label;
        for (int i = 0; i < CLASSES; i++) errors[LAYERS][i] = values[LAYERS][i] - (i == label);
        loss += dot(errors[LAYERS], errors[LAYERS], CLASSES);
        for (int i = LAYERS - 1; i >= 0; i--) backward(&layers[i], values[i], values[i + 1], errors[i + 1], errors[i]);
    }
    printf("right %ld loss %.4f\n", right, loss);
    for (int i = 0; i < LAYERS; i++) free(layers[i].weights), free(layers[i].biases);
}
