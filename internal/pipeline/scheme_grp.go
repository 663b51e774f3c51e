package pipeline

import "math"

// grp keeps which of q projections is largest, l times: Jin's Algorithm 1.
var grp = grpScheme{description{
	name: "grp",
	parameters: []parameter{
		{name: "l", preset: 300, least: 1, most: maxSymbols},
		{name: "q", preset: 16, least: 2, most: maxModulus},
		projChoice,
	},
	servable: true,
}}

type grpScheme struct{ description }

func (*grpScheme) resolve(*Spec, int) string { return "" }

func (*grpScheme) layout(s Spec) Layout {
	return Layout{Symbols: s.Get("l"), Modulus: s.Get("q"), Depth: s.Get("q")}
}

func (*grpScheme) draw(t *Transform, random *stream, s Spec) {
	t.drawProjector(random, s)
	t.quantiser = largest{&t.layout}
}

func (*grpScheme) meanScore(s Spec, cosine float64) (float64, bool) {
	return sameLargest(cosine, s.Get("q")), true
}

// largest is the index of the largest of Depth projections, the first of equals.
type largest struct{ *Layout }

func (l largest) quantise(symbols, projections []int16, _ *fixed) error {
	step := l.Projection(0, 1)
	for i := range l.Symbols {
		best := int64(math.MinInt64)
		for n := range l.Depth {
			best = max(best, rank(int32(projections[i+n*step]), n))
		}
		symbols[i] = indexOf(best)
	}
	return nil
}

// rank carries an index in the low bits of a value, so that max finds the first of the largest.
func rank(value int32, index int) int64 { return int64(value)<<16 - int64(index) }

func indexOf(ranked int64) int16 { return int16(-ranked) }

// sameLargest is the chance that q pairs of normal values, each with the given correlation, have both their
// largest values in one pair. It integrates q F^(q-1) dF over a grid, for their joint distribution F.
func sameLargest(correlation float64, q int) (chance float64) {
	const cells, edge = 200, 5.0
	const step = 2 * edge / cells
	spread := math.Sqrt(1 - correlation*correlation)
	var before [cells]float64 // F at the previous column's right edge, halfway up each cell
	for i := range cells {
		x := -edge + (float64(i)+0.5)*step
		column := normalBelow(x+step/2) - normalBelow(x-step/2)
		low := 0.0
		for j := range cells {
			high := normalBelow((-edge + float64(j+1)*step - correlation*x) / spread)
			added := column * (low + high) / 2
			chance += float64(q) * math.Pow(before[j]+added/2, float64(q-1)) * column * (high - low)
			before[j] += added
			low = high
		}
	}
	return chance
}
