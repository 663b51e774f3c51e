package attack

import (
	"math"
	"math/rand/v2"
)

// signInCounts are the numbers of sign-ins after which the server tries its luck.
var signInCounts = []int{2, 10, 30, maxSignIns}

const maxSignIns = 100

// watch returns the symbols that a server sees of one credential: the enrolment's, then each sign-in's.
func (t *target) watch(l *lock, who person, id int) [][]int16 {
	seen := [][]int16{t.layout.Unpack(l.protect(who.enrolled))}
	for _, sample := range t.signIns(who, maxSignIns, t.options.random(signInStream, id)) {
		seen = append(seen, t.layout.Unpack(l.protect(sample)))
	}
	return seen
}

// flipRates returns the share of sign-ins that differ from the enrolment at each position. No mask hides that.
func flipRates(seen [][]int16) vector {
	counts := make([]int16, len(seen[0]))
	for _, signIn := range seen[1:] {
		for position, symbol := range signIn {
			counts[position] += int16(min(1, uint16(symbol^seen[0][position])))
		}
	}
	rates := make(vector, len(counts))
	for position, count := range counts {
		rates[position] = float32(count) / float32(len(seen)-1)
	}
	return rates
}

// attackSignIns plays a server without the key: first where only the mask is secret, as in Jiang's paper, then
// where the key derives the projections too and the server can only guess them.
func (t *target) attackSignIns(found *Report, public, guessed *opened) {
	run := func(attack Attack, assumed *opened, victimsLock func(v int) *lock) {
		estimates := each(t.count(), func(v int) (byCount []vector) {
			seen := t.watch(victimsLock(v), t.victims[v], v)
			for _, count := range signInCounts {
				byCount = append(byCount, t.retrievePhase(assumed, flipRates(seen[:1+count]), count, t.options.random(searchStream, v)))
			}
			return byCount
		})
		for n, count := range signInCounts {
			result := t.judge(attack, column(estimates, n))
			result.SignIns = count
			found.Results = append(found.Results, result)
		}
	}
	run(publicProjections, public, func(v int) *lock { return t.lockOf(t.key(stolenKeys, 0), t.key(victimKeys, v)) })
	run(keyedProjections, guessed, func(v int) *lock { return t.lock(victimKeys, v) })
}

// retrievePhase estimates an embedding from how often each symbol flips. A steady symbol has large projections,
// so the embedding is near the direction whose projections are largest where the symbols are steadiest.
func (t *target) retrievePhase(o *opened, byPosition vector, signIns int, rng *rand.Rand) vector {
	const rounds = 10
	rates := make(vector, len(byPosition))
	for position, symbol := range o.inside.Order {
		rates[symbol] = byPosition[position]
	}
	steadiness := make(vector, len(o.images[0]))
	for symbol, excess := range centred(rates) {
		t.approach.reads.credit(t, o, steadiness, symbol, -excess)
	}
	direction := plus(t.prior.mean, math.Sqrt(t.prior.spread()), withLength(randomVector(rng, len(o.images)), 1))
	for range rounds {
		projections := o.images.combine(direction)
		for i, weight := range steadiness {
			projections[i] *= weight
		}
		// A little of the old direction makes the largest eigenvalue win over the most negative.
		direction = withLength(plus(withLength(o.images.times(projections), 1), 0.2, withLength(direction, 1)), 1)
	}
	direction = t.prior.likelierSign(withLength(direction, t.prior.length))
	if t.approach.flipsAsSigns {
		direction = t.fitFlips(o.images, rates, signIns, direction)
	}
	return t.prior.embedding(direction)
}

// fitFlips refines coordinates under a model of sign bits: a sign-in adds normal noise to each projection, and a
// symbol holds if none of its projections changes sign. It takes steps of Fisher scoring.
func (t *target) fitFlips(images matrix, rates vector, signIns int, coordinates vector) vector {
	const rounds, surest = 6, 0.97
	var overall float64
	for _, rate := range rates {
		overall += float64(rate) / float64(len(rates))
	}
	angle := math.Pi * (1 - math.Pow(1-overall, 1/float64(t.layout.Depth)))
	noise := t.prior.length * math.Tan(max(0.01, min(angle, 1.4)))
	independent := float64(signIns) / (1 + float64(signIns)/10) // sign-ins share the enrolment's own error
	for range rounds {
		projections := images.combine(coordinates)
		slopes, precision := make(vector, len(projections)), tiny
		for symbol, rate := range rates {
			holds := surest
			for n := range t.layout.Depth {
				holds *= below(math.Abs(float64(projections[t.layout.Projection(symbol, n)])) / noise)
			}
			for n := range t.layout.Depth {
				at := t.layout.Projection(symbol, n)
				z := float64(projections[at]) / noise
				change := math.Copysign(holds*hazard(math.Abs(z))/noise, z)
				weight := independent * change / (holds * (1 - holds))
				slopes[at] = float32(weight * (1 - float64(rate) - holds))
				precision += weight * change
			}
		}
		coordinates, _ = t.prior.weigh(plus(coordinates, 1/precision, images.times(slopes)), precision)
	}
	return t.prior.likelierSign(coordinates)
}
