package attack

import "math"

// An approach is how the attacks suit themselves to one scheme.
type approach struct {
	// channel says what a template's symbols reveal under a known key.
	channel func(t *target, o *opened, symbols []int16) channel
	// reads is what the quantiser looks at.
	reads *input
	// formulas are the estimates of the scheme's own paper.
	formulas func(t *target) formulas
	// flipsAsSigns says that a symbol holds between sign-ins if none of its projections changes sign.
	flipsAsSigns bool
	// bareBlocks says that the mask alone covers the signs of whole Hadamard blocks, for attackStructure to try.
	bareBlocks bool
}

// approaches has a row for every scheme. One without a row is refused, since another's would understate its leaks.
var approaches = map[string]approach{
	"sign":      {channel: signChannel, reads: projected, formulas: jinsFormulas, flipsAsSigns: true, bareBlocks: true},
	"cosine":    {channel: signChannel, reads: projected, formulas: jiangsFormulasForSigns, flipsAsSigns: true},
	"euclidean": {channel: cellChannel, reads: projected, formulas: jiangsFormulasForCells},
	"grp":       {channel: largestChannel, reads: projected, formulas: jinsFormulas},
	"urp":       {channel: productChannel, reads: permuted, formulas: jinsFormulas},
	"biohash":   {channel: signChannel, reads: projected, formulas: jinsFormulas, flipsAsSigns: true},
	"abh":       {channel: signChannel, reads: projected, formulas: jinsFormulasForGroups, flipsAsSigns: true},
}

// An input is the values from which a quantiser makes its symbols. The attacks call them projections in any case.
type input struct {
	// image returns those of one of the prior's axes, at unit variance.
	image func(t *target, o *opened, axis vector) vector
	// credit adds a weight to each of the values behind a symbol.
	credit func(t *target, o *opened, values vector, symbol int, weight float32)
	// solve returns the coordinates that best fit both the evidence and the prior.
	solve func(t *target, rounds int, evidence []evidence) vector
}

// projected is the projections of the embedding, each of which serves one symbol.
var projected = &input{
	image: func(_ *target, o *opened, axis vector) vector {
		projections, _ := o.inside.Projections(axis) // a unit vector of the right length
		return projections
	},
	credit: func(t *target, _ *opened, values vector, symbol int, weight float32) {
		for n := range t.layout.Depth {
			values[t.layout.Projection(symbol, n)] += weight
		}
	},
	solve: (*target).passMessages,
}

// permuted is the embedding's own entries, multiplied in keyed groups.
var permuted = &input{
	image: func(t *target, _ *opened, axis vector) vector {
		return withLength(axis, math.Sqrt(float64(len(axis)))/t.prior.length)
	},
	credit: func(t *target, o *opened, values vector, symbol int, weight float32) {
		perSymbol := len(o.inside.Factors()) / t.layout.Symbols
		for _, entry := range o.inside.Factors()[symbol*perSymbol:][:perSymbol] {
			values[entry] += weight
		}
	},
	solve: func(t *target, rounds int, evidence []evidence) vector { return t.anneal(2*rounds, evidence) },
}
