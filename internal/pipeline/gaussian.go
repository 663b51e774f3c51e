package pipeline

import (
	"math"

	"github.com/faceveil/faceveil/internal/kernel"
)

// upperQuantiles holds 44 times the standard normal quantiles at (128.5+i)/256, rounded.
// One byte a weight is a quarter of the memory traffic of float32, which is what bounds a dense product.
var upperQuantiles = [128]int8{
	0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 5, 5, 6, 6, 7,
	7, 8, 8, 8, 9, 9, 10, 10, 11, 11, 12, 12, 12, 13, 13, 14,
	14, 15, 15, 16, 16, 17, 17, 17, 18, 18, 19, 19, 20, 20, 21, 21,
	22, 22, 23, 23, 24, 24, 25, 25, 26, 26, 27, 27, 28, 28, 29, 29,
	30, 30, 31, 32, 32, 33, 33, 34, 34, 35, 36, 36, 37, 37, 38, 39,
	39, 40, 41, 41, 42, 43, 43, 44, 45, 46, 46, 47, 48, 49, 49, 50,
	51, 52, 53, 54, 55, 56, 56, 57, 59, 60, 61, 62, 63, 64, 65, 67,
	68, 70, 71, 73, 75, 77, 79, 81, 83, 86, 89, 93, 97, 103, 111, 127,
}

// gaussian is the papers' dense matrix, in the order that kernel.Dense reads.
type gaussian struct {
	weights []byte
	rows    int
	spread  float64 // root mean square of a weight
}

func newGaussian(random *stream, columns, projections int) *gaussian {
	var quantiles [256]byte
	energy := 0
	for i, q := range upperQuantiles {
		quantiles[128+i], quantiles[127-i] = kernel.WeightBias+byte(q), kernel.WeightBias-byte(q)
		energy += int(q) * int(q)
	}
	rows := roundUp(projections, kernel.Lanes)
	weights := make([]byte, rows*columns)
	random.read(weights)
	for i, draw := range weights {
		weights[i] = quantiles[draw]
	}
	return &gaussian{weights, rows, math.Sqrt(float64(energy) / 128)}
}

func (g *gaussian) project(w *workspace) []int16 {
	w.sums, w.projections = sized(w.sums, g.rows), sized(w.projections, g.rows)
	kernel.Dense(w.sums, g.weights, w.input.values)
	kernel.Narrow(w.projections, w.sums, float32(Unit/(g.spread*w.input.norm)))
	return w.projections
}
