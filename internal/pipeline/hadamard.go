package pipeline

import (
	"math"

	"github.com/faceveil/faceveil/internal/kernel"
)

// rotation is two rounds of keyed signs and a Walsh-Hadamard transform: an orthogonal map that spreads
// any embedding evenly. Its first values are the orthonormal projections of biohash.
type rotation struct{ signs [2][]int32 }

func newRotation(random *stream, n int) *rotation {
	bits, signs := random.bits(2*n), make([]int32, 2*n)
	for i := range signs {
		signs[i] = 1 - 2*int32(bits[i/64]>>(i%64)&1)
	}
	return &rotation{[2][]int32{signs[:n], signs[n:]}}
}

// rotate writes values whose root mean square is spread.
func (r *rotation) rotate(dst []int16, w *workspace, spread float64) {
	v := w.input.values
	w.sums = sized(w.sums, kernel.MixSpare(len(v)))
	kernel.Mix(v, r.signs[0], w.sums)
	kernel.Mix(v, r.signs[1], w.sums)
	kernel.Narrow(dst, v, float32(spread/(math.Sqrt(float64(len(v)))*w.input.norm)))
}

func (r *rotation) project(w *workspace) []int16 {
	w.projections = sized(w.projections, len(w.input.values))
	r.rotate(w.projections, w, Unit)
	return w.projections
}

// hadamard follows the rotation with one more round of signs and a transform for each block of output.
// Block b takes every (n/BlockSize)th rotated value, starting from value b, so that a vector of
// blocks is one load, and the sums fit 16 bits whatever the dimension.
type hadamard struct {
	*rotation
	batches []kernel.Signs
}

func newHadamard(random *stream, n, projections int) *hadamard {
	h := &hadamard{newRotation(random, n), make([]kernel.Signs, roundUp(projections, kernel.BatchSize)/kernel.BatchSize)}
	for i := range h.batches {
		h.batches[i] = kernel.PrepareSigns((*kernel.BatchBits)(random.bits(kernel.BatchSize)))
	}
	return h
}

// blockInputs returns the rotated values, and the stride at which a block reads them.
func (h *hadamard) blockInputs(w *workspace) (z []int16, stride int) {
	const blockGain = 16 // the square root of BlockSize
	n := len(w.input.values)
	w.rotated = sized(w.rotated, n+kernel.Lanes)
	h.rotate(w.rotated, w, Unit/blockGain)
	copy(w.rotated[n:], w.rotated)
	return w.rotated, n / kernel.BlockSize
}

func (h *hadamard) project(w *workspace) []int16 {
	z, stride := h.blockInputs(w)
	w.projections = sized(w.projections, len(h.batches)*kernel.BatchSize)
	for i, signs := range h.batches {
		kernel.Rotate((*kernel.Batch)(w.projections[i*kernel.BatchSize:]), z, stride, signs)
	}
	return w.projections
}

// packSigns returns the signs of all that project returns, as one plane.
func (h *hadamard) packSigns(w *workspace) []uint64 {
	const batchWords = kernel.BatchSize / 64
	z, stride := h.blockInputs(w)
	w.projections = sized(w.projections, kernel.BatchSize)
	plane := make([]uint64, len(h.batches)*batchWords)
	for i, signs := range h.batches {
		kernel.RotateToBits((*kernel.BatchBits)(plane[i*batchWords:]), z, stride, signs, (*kernel.Batch)(w.projections))
	}
	return plane
}
