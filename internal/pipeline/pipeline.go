// Package pipeline is the transform behind package core: project, quantise, mask, pack.
// docs/spec.md defines every bit that it produces.
package pipeline

import (
	"errors"
	"strconv"
	"sync"

	"github.com/faceveil/faceveil/internal/kernel"
)

// Unit is the standard deviation of a projection, which leaves eight of them in an int16.
const Unit = 4096

// A projector returns the projections of w.input, scaled to Unit. It may overwrite the input's values.
type projector interface {
	project(w *workspace) []int16
}

// Transform turns embeddings into packed symbols. It is safe for concurrent use.
type Transform struct {
	layout      Layout
	dim, padded int
	projector   projector // nil where the quantiser reads the embedding itself
	quantiser   quantiser // nil where a symbol is the sign of one projection
	mask        mask
	shuffle     shuffle
}

// New derives the transform of a resolved spec. Package core passes one key twice; only an attack on public
// projections tells the two apart.
func New(spec Spec, dim int, profile string, projectionKey, maskKey []byte) *Transform {
	t := &Transform{layout: spec.Layout(), dim: dim, padded: dim}
	random := newStream("projection", projectionKey, profile)
	spec.scheme().draw(t, random, spec)
	t.shuffle = newShuffle(random, t.layout.Symbols)
	t.mask = newMask(newStream("mask", maskKey, profile), &t.layout)
	return t
}

// drawProjector draws the projector that the spec's proj names.
func (t *Transform) drawProjector(random *stream, spec Spec) {
	if spec.Gaussian() {
		t.drawGaussian(random)
		return
	}
	t.padded = max(ceilPowerOfTwo(t.dim), kernel.BlockSize)
	t.projector = newHadamard(random, t.padded, t.layout.Projections())
}

func (t *Transform) drawGaussian(random *stream) *gaussian {
	t.padded = roundUp(t.dim, 4)
	matrix := newGaussian(random, t.padded, t.layout.Projections())
	t.projector = matrix
	return matrix
}

// workspace is the memory of one call. All transforms share a pool of them.
type workspace struct {
	input                         fixed
	sums                          []int32
	rotated, projections, symbols []int16
	upper                         []uint64
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// sized returns n values, with room for a kernel to read one vector past them.
func sized[T any](s []T, n int) []T {
	if cap(s) < n+kernel.Lanes {
		return make([]T, n, n+kernel.Lanes)
	}
	return s[:n]
}

// CheckLength returns an error unless the embedding has dim values.
func CheckLength(embedding []float32, dim int) error {
	if len(embedding) != dim {
		return errors.New("the embedding has " + strconv.Itoa(len(embedding)) + " values where " + strconv.Itoa(dim) + " are expected")
	}
	return nil
}

// Apply returns the packed, masked symbols of an embedding.
func (t *Transform) Apply(embedding []float32) ([]uint64, error) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	if err := t.load(w, embedding); err != nil {
		return nil, err
	}
	// The default scheme's way: where the symbols are the signs of whole batches, no projection need be stored.
	if h, ok := t.projector.(*hadamard); ok && t.quantiser == nil && t.layout.Symbols%kernel.BatchSize == 0 {
		plane := h.packSigns(w)
		t.shuffle.apply(plane, w)
		t.mask.onBits(plane)
		return plane, nil
	}
	projections := t.project(w)
	if t.quantiser == nil {
		const signBit = 15
		return t.maskAndPack(w, projections, signBit), nil
	}
	w.symbols = sized(w.symbols, roundUp(t.layout.Symbols, kernel.Lanes))
	clear(w.symbols)
	if err := t.quantiser.quantise(w.symbols, projections, &w.input); err != nil {
		return nil, err
	}
	return t.maskAndPack(w, w.symbols, 0), nil
}

// load checks an embedding, and makes it w.input.
func (t *Transform) load(w *workspace, embedding []float32) error {
	if err := CheckLength(embedding, t.dim); err != nil {
		return err
	}
	w.input.values = sized(w.input.values, t.padded)
	return w.input.set(embedding)
}

func (t *Transform) project(w *workspace) []int16 {
	if t.projector == nil {
		return nil
	}
	return t.projector.project(w)
}

// maskAndPack takes symbols whose lowest bit is bit lowBit of their value.
func (t *Transform) maskAndPack(w *workspace, symbols []int16, lowBit uint) []uint64 {
	planeWords := t.layout.planeWords()
	words := make([]uint64, t.layout.planes()*planeWords)
	t.mask.onSymbols(symbols, t.layout.Modulus)
	for n := range t.layout.planes() {
		plane := words[n*planeWords:][:planeWords]
		t.layout.packPlane(plane, symbols, lowBit+uint(n))
		t.shuffle.apply(plane, w)
	}
	t.mask.onBits(words)
	return words
}
