package attack

import "math"

// An input is the values from which a quantiser makes its symbols. The attacks call them projections in any case.
type input interface {
	// image returns those of one of the prior's axes, at unit variance.
	image(t *target, o *opened, axis vector) vector
	// credit adds a weight to each of the values behind a symbol.
	credit(t *target, o *opened, values vector, symbol int, weight float32)
	// solve returns the coordinates that best fit both the evidence and the prior.
	solve(t *target, rounds int, evidence []evidence) vector
}

// projected is the projections of the embedding, each of which serves one symbol.
type projected struct{}

func (projected) image(_ *target, o *opened, axis vector) vector {
	projections, _ := o.inside.Projections(axis) // a unit vector of the right length
	return projections
}

func (projected) credit(t *target, _ *opened, values vector, symbol int, weight float32) {
	for n := range t.layout.Depth {
		values[t.layout.Projection(symbol, n)] += weight
	}
}

func (projected) solve(t *target, rounds int, evidence []evidence) vector {
	return t.passMessages(rounds, evidence)
}

// permuted is the embedding's own entries, multiplied in keyed groups.
type permuted struct{}

func (permuted) image(t *target, _ *opened, axis vector) vector {
	return withLength(axis, math.Sqrt(float64(len(axis)))/t.prior.length)
}

func (permuted) credit(t *target, o *opened, values vector, symbol int, weight float32) {
	perSymbol := len(o.inside.Factors()) / t.layout.Symbols
	for _, entry := range o.inside.Factors()[symbol*perSymbol:][:perSymbol] {
		values[entry] += weight
	}
}

func (permuted) solve(t *target, rounds int, evidence []evidence) vector {
	return t.anneal(2*rounds, evidence)
}
