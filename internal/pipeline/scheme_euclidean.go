package pipeline

import (
	"errors"
	"math"
	"strconv"

	"github.com/faceveil/faceveil/internal/kernel"
)

// euclidean keeps the cell of width c in which each of k projections falls, modulo m: Jiang's Algorithm 2.
var euclidean = euclideanScheme{description{
	name: "euclidean",
	parameters: []parameter{
		{name: "k", preset: 5000, least: 1, most: maxSymbols},
		{name: "c", preset: 1000, least: 10, most: 1000_000, thousandths: true},
		{name: "m", preset: 3, least: 2, most: maxModulus},
		normChoice,
		projChoice,
	},
	servable: true,
}}

type euclideanScheme struct{ description }

func (*euclideanScheme) resolve(*Spec, int) string { return "" }

func (*euclideanScheme) layout(s Spec) Layout {
	return Layout{Symbols: s.Get("k"), Modulus: s.Get("m"), Depth: 1}
}

func (*euclideanScheme) draw(t *Transform, random *stream, s Spec) {
	t.drawProjector(random, s)
	padded := roundUp(t.layout.Symbols, kernel.Lanes)
	low, high := make([]int16, padded), make([]int16, padded)
	for i := range t.layout.Symbols {
		low[i], high[i] = int16(random.uint16()), int16(random.uint16())
	}
	t.quantiser = &cells{low, high, s.Get("c"), s.KeepLength()}
}

func (*euclideanScheme) meanScore(s Spec, cosine float64) (float64, bool) {
	if s.KeepLength() { // the lengths count too
		return 0, false
	}
	return sameCell(math.Sqrt(2-2*cosine)*1000/float64(s.Get("c")), s.Get("m")), true
}

// maxCells bounds an embedding's length in cells. Projections stop at eight times the length, so the bias then
// leaves no cell's number negative.
const maxCells = kernel.CellBias / 8

// cells is floor((x.w + y)/c).
type cells struct {
	low, high   []int16 // the halves of y/c, in units of 2^-32
	thousandths int     // c
	keepLength  bool
}

func (c *cells) quantise(symbols, projections []int16, input *fixed) error {
	length := 1000 / float64(c.thousandths)
	if c.keepLength {
		length *= input.length()
	}
	if length > maxCells {
		return errors.New("the embedding is more than " + strconv.Itoa(maxCells) + " times as long as c; raise c or use norm=true")
	}
	kernel.Cells(symbols, projections[:len(symbols)], c.low, c.high, int32(length*(1<<32/Unit)))
	return nil
}

// Offsets returns, for euclidean, what is added to each projection divided by c before it is rounded down.
func (in *Inspector) Offsets() []float64 {
	drawn, offsets := in.quantiser.(*cells), make([]float64, in.layout.Symbols)
	for i := range offsets {
		offsets[i] = kernel.CellBias + float64(uint16(drawn.high[i]))/(1<<16) + float64(uint16(drawn.low[i]))/(1<<32)
	}
	return offsets
}

// sameCell is the chance that two points fall in cells that agree modulo m when their difference is normal
// with a deviation of spread cells. At a given difference that chance is a row of triangles.
func sameCell(spread float64, m int) (chance float64) {
	// ramp is the mean of max(difference - x, 0); a triangle is its second difference.
	ramp := func(x float64) float64 {
		z := x / spread
		return spread*math.Exp(-z*z/2)/math.Sqrt(2*math.Pi) - x*normalBelow(-z)
	}
	reach := int(8*spread+1) / m
	for i := -reach; i <= reach; i++ {
		x := float64(i * m)
		chance += ramp(x-1) - 2*ramp(x) + ramp(x+1)
	}
	return chance
}

func normalBelow(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }
