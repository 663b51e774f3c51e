package attack

import (
	"math"
	"slices"
)

// A channel says what an observation reveals about the projections behind it. Given the belief that each is normal
// around its value in means, it returns the slope of the observation's log-likelihood along each mean, and the
// sum of the negated second derivatives.
type channel func(means vector, variance float64) (slopes vector, curvature float64)

// tiny keeps a symbol that the belief rules out from dividing by zero; such a symbol is ignored.
const tiny = 1e-12

// signChannel sums over the sign patterns that the modulus maps to each symbol, which is all that it takes to
// see through Jiang's many-to-one mapping.
func signChannel(t *target, _ *opened, symbols []int16) channel {
	layout := &t.layout
	return func(means vector, variance float64) (vector, float64) {
		slopes, curvature, deviation := make(vector, len(means)), 0.0, math.Sqrt(variance)
		depth := layout.Depth
		chances, leaning := make([][2]float64, depth), make([]float64, depth)
		for i, symbol := range symbols {
			for n := range chances {
				positive := max(tiny, min(1-tiny, below(float64(means[layout.Projection(i, n)])/deviation)))
				chances[n], leaning[n] = [2]float64{positive, 1 - positive}, 0
			}
			total := tiny * tiny
			for pattern := int(symbol); pattern < 1<<depth; pattern += layout.Modulus {
				chance := 1.0
				for n := range chances {
					chance *= chances[n][pattern>>(depth-1-n)&1]
				}
				total += chance
				for n := range chances {
					negative := pattern >> (depth - 1 - n) & 1
					leaning[n] += float64(1-2*negative) * chance / chances[n][negative]
				}
			}
			for n := range chances {
				at := layout.Projection(i, n)
				z := float64(means[at]) / deviation
				slope := density(z) * leaning[n] / total
				slopes[at] = float32(slope / deviation)
				curvature += slope * slope / variance
			}
		}
		return slopes, curvature
	}
}

// cellChannel sums over the nearby cells whose number has each symbol's remainder.
func cellChannel(t *target, o *opened, symbols []int16) channel {
	offsets, gain := o.inside.Offsets(), 1000/float64(t.spec.Get("c"))
	return func(means vector, variance float64) (vector, float64) {
		slopes, curvature := make(vector, len(means)), 0.0
		deviation, m := gain*math.Sqrt(variance), float64(t.layout.Modulus)
		if deviation > m {
			return slopes, 0 // every remainder is as likely as any other, to eight digits
		}
		reach := math.Floor(5*deviation/m + 0.5)
		for i, symbol := range symbols {
			centre := math.Remainder(float64(symbol)+0.5-float64(means[i])*gain-offsets[i], m)
			total, slope := tiny, 0.0
			for n := -reach; n <= reach; n++ {
				low, high := (centre+n*m-0.5)/deviation, (centre+n*m+0.5)/deviation
				total += below(high) - below(low)
				slope += density(low) - density(high)
			}
			slope *= gain / deviation / total
			slopes[i] = float32(slope)
			curvature += slope * slope
		}
		return slopes, curvature
	}
}

// softmax replaces values with each one's chance of being the largest once noise of the given deviation is added,
// taking the noise to be Gumbel. It returns how fast the logarithm of a weight grows with its value.
func softmax(values []float64, deviation float64) (sharpness float64) {
	sharpness = math.Pi / math.Sqrt(6) / deviation
	top, total := slices.Max(values), 0.0
	for n, value := range values {
		const hopeless = -9
		if values[n] = 0; sharpness*(value-top) > hopeless {
			values[n] = math.Exp(sharpness * (value - top))
			total += values[n]
		}
	}
	for n := range values {
		values[n] /= total
	}
	return sharpness
}

// largestChannel raises the projection that each symbol names above its rivals.
func largestChannel(t *target, _ *opened, symbols []int16) channel {
	layout := &t.layout
	return func(means vector, variance float64) (vector, float64) {
		slopes, curvature, chances := make(vector, len(means)), 0.0, make([]float64, layout.Depth)
		for i, symbol := range symbols {
			for n := range chances {
				chances[n] = float64(means[layout.Projection(i, n)])
			}
			sharpness := softmax(chances, math.Sqrt(variance)/gumbelFit)
			chances[symbol]--
			for n, excess := range chances {
				slopes[layout.Projection(i, n)] = float32(-sharpness * excess)
				curvature += sharpness * sharpness * excess * excess
			}
		}
		return slopes, curvature
	}
}

// gumbelFit allows for the normal's shorter upper tail, which makes the largest of many values easier to tell.
const gumbelFit = 1.4

// productChannel raises the product that each symbol names above its rivals. Its projections are the entries
// of the embedding, at unit variance.
func productChannel(t *target, o *opened, symbols []int16) channel {
	factors, window, order := o.inside.Factors(), t.spec.Get("w"), t.spec.Get("p")
	return func(entries vector, variance float64) (vector, float64) {
		slopes, curvature, chances := make(vector, len(entries)), 0.0, make([]float64, window)
		product := func(of []uint16, except int) float64 {
			value := 1.0
			for n, entry := range of {
				if n != except {
					value *= float64(entries[entry])
				}
			}
			return value
		}
		// The products that can win have factors of about 2, which multiply the error of each other factor.
		deviation := math.Sqrt(float64(order)*variance) * math.Pow(2, float64(order-1))
		for i, symbol := range symbols {
			places := factors[i*window*order:]
			for place := range chances {
				chances[place] = product(places[place*order:][:order], -1)
			}
			sharpness := softmax(chances, deviation/gumbelFit)
			chances[symbol]--
			for place, excess := range chances {
				if excess == 0 {
					continue
				}
				for n, entry := range places[place*order:][:order] {
					slope := -sharpness * excess * product(places[place*order:][:order], n)
					slopes[entry] += float32(slope)
					curvature += slope * slope
				}
			}
		}
		return slopes, curvature
	}
}
