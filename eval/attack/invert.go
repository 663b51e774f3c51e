package attack

import (
	"math"
	"slices"
)

// evidence is one observation with the matrix through which it was made.
type evidence struct {
	images  matrix
	channel channel
}

func (t *target) evidence(o *opened, words template) evidence {
	return evidence{o.images, t.approach.channel(t, o, o.inside.Unmask(words))}
}

// leastSquares replaces each symbol with an unbiased estimate of the projections behind it, and solves one
// linear system for the coordinates, by conjugate gradients.
func (t *target) leastSquares(e evidence) vector {
	const steps = 3 // enough: the matrix's singular values lie close together
	slopes, curvature := e.channel(e.images.combine(t.prior.mean), t.prior.spread())
	residual := e.images.times(withLength(slopes, norm(slopes)*float64(len(slopes))/(curvature+tiny)))
	solution, direction := slices.Clone(t.prior.mean), slices.Clone(residual)
	for range steps {
		projected, before := e.images.combine(direction), dot(residual, residual)
		if dot(projected, projected) == 0 {
			break
		}
		stride := before / dot(projected, projected)
		addScaled(solution, stride, direction)
		addScaled(residual, -stride, e.images.times(projected))
		direction = plus(residual, dot(residual, residual)/before, direction)
	}
	return t.prior.embedding(solution)
}

// iterate finds the embedding that best fits both the evidence and the prior.
func (t *target) iterate(evidence ...evidence) vector { return t.iterateFor(14, evidence...) }

func (t *target) iterateFor(rounds int, evidence ...evidence) vector {
	return t.prior.embedding(t.approach.reads.solve(t, rounds, evidence))
}

// passMessages is approximate message passing: each round turns the channels' slopes into a noisy measurement
// of the coordinates, and weighs that against the prior.
func (t *target) passMessages(rounds int, evidence []evidence) vector {
	const damping = 0.8
	coordinates, spread := slices.Clone(t.prior.mean), t.prior.spread()
	slopes := make([]vector, len(evidence))
	for range rounds {
		gradient, precision := make(vector, len(coordinates)), tiny
		for n, e := range evidence {
			means := e.images.combine(coordinates)
			if slopes[n] != nil {
				addScaled(means, -spread, slopes[n]) // takes out what this evidence itself put into the belief
			}
			var curvature float64
			slopes[n], curvature = e.channel(means, spread)
			addScaled(gradient, 1, e.images.times(slopes[n]))
			precision += curvature
		}
		next, nextSpread := t.prior.weigh(plus(coordinates, 1/precision, gradient), precision)
		addScaled(coordinates, damping, plus(next, -1, coordinates))
		spread += damping * (nextSpread - spread)
	}
	return coordinates
}

// anneal serves urp, whose products are not linear in the coordinates. It climbs the likelihood at a fixed length,
// in steps that shrink with the noise that it allows for.
func (t *target) anneal(rounds int, evidence []evidence) vector {
	const cooling, stride = 0.8, 0.6
	coordinates := withLength(t.prior.mean, t.prior.length)
	for round := range rounds {
		spread := t.prior.spread() * math.Pow(cooling, float64(round))
		gradient := make(vector, len(coordinates))
		for _, e := range evidence {
			slopes, _ := e.channel(e.images.combine(coordinates), spread)
			addScaled(gradient, 1, e.images.times(slopes))
		}
		for j, variance := range t.prior.variance {
			gradient[j] = gradient[j]*variance + t.prior.mean[j] - coordinates[j]
		}
		coordinates = withLength(plus(coordinates, stride*math.Sqrt(spread), withLength(gradient, 1)), t.prior.length)
	}
	if t.spec.Get("p")%2 == 0 { // an embedding and its opposite have one template
		return t.prior.likelierSign(coordinates)
	}
	return coordinates
}
