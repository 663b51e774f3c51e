package attack

// An approach is how the attacks suit themselves to one scheme.
type approach struct {
	// channel says what a template's symbols reveal under a known key.
	channel func(t *target, o *opened, symbols []int16) channel
	// reads is what the quantiser looks at.
	reads input
	// formulas are the estimates of the scheme's own paper.
	formulas func(t *target) formulas
	// flipsAsSigns says that a symbol holds between sign-ins if none of its projections changes sign.
	flipsAsSigns bool
	// bareBlocks says that the mask alone covers the signs of whole Hadamard blocks, for attackStructure to try.
	bareBlocks bool
}

// approaches has a row for every scheme. One without a row is refused, since another's would understate its leaks.
var approaches = map[string]approach{
	"sign":      {channel: signChannel, reads: projected{}, formulas: jinsFormulas, flipsAsSigns: true, bareBlocks: true},
	"cosine":    {channel: signChannel, reads: projected{}, formulas: jiangsFormulasForSigns, flipsAsSigns: true},
	"euclidean": {channel: cellChannel, reads: projected{}, formulas: jiangsFormulasForCells},
	"grp":       {channel: largestChannel, reads: projected{}, formulas: jinsFormulas},
	"urp":       {channel: productChannel, reads: permuted{}, formulas: jinsFormulas},
	"biohash":   {channel: signChannel, reads: projected{}, formulas: jinsFormulas, flipsAsSigns: true},
	"abh":       {channel: signChannel, reads: projected{}, formulas: jinsFormulasForGroups, flipsAsSigns: true},
}
