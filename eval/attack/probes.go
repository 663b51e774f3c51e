package attack

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/faceveil/faceveil/eval/internal/craft"
	"github.com/faceveil/faceveil/protocol"
)

// probeCounts are one try, the cap on failures in a row, and the cap for life, which an attacker reaches only if
// the owner keeps signing in between the tries.
var probeCounts = []int{1, protocol.MaxFailuresInARow, protocol.MaxLifetimeFailures}

// craftProbes returns vectors that pass for many of the attacker's people, the best first.
func (p *population) craftProbes(rng *rand.Rand) []vector {
	faces := each(len(p.known), func(i int) vector { return p.prior.coordinates(p.known[i].enrolled) })
	guesser := craft.Learn(faces, p.prior.mean, p.prior.spread()/(p.prior.length*p.prior.length), rng)
	probes := guesser.Probes(p.minCosine, protocol.MaxLifetimeFailures)
	return each(len(probes), func(i int) vector { return withLength(p.prior.embedding(probes[i]), p.prior.length) })
}

// attackProbes sends the crafted vectors under the victim's current key. Passes are rare, so it faces every victim.
func (t *target) attackProbes(found *Report) {
	probes := each(len(t.crafted), func(i int) template { return t.fresh.protect(t.crafted[i]) })
	firstPass := each(len(t.victims), func(v int) int {
		return slices.IndexFunc(probes, func(probe template) bool { return t.passes(t.renewed[v], probe) })
	})
	for _, tries := range probeCounts {
		passed := func(v int) bool { return 0 <= firstPass[v] && firstPass[v] < tries }
		result := t.compare(craftedProbes, each(len(t.victims), func(v int) vector {
			if passed(v) {
				return t.crafted[firstPass[v]]
			}
			return t.prior.face
		}), t.meanFace)
		result.Tries, result.BaselineSuccessRate = tries, t.passedByMean(len(t.victims))
		result.score(each(len(t.victims), passed))
		found.Results = append(found.Results, result)
	}
}

// attackVerdicts starts from a sample that passes, and sharpens it with the server's yes and no.
func (t *target) attackVerdicts(found *Report, stolen *lock) {
	edge, blur := t.measureEdge(stolen, t.options.random(searchStream, 0))
	likeness := t.typicalLikeness()
	pairs := each(t.fewer(2), func(v int) []vector {
		enrolled := stolen.protect(t.victims[v].enrolled)
		ask := func(probe vector) bool { return t.passes(enrolled, stolen.protect(probe)) }
		photos := t.signIns(t.victims[v], protocol.MaxFailuresInARow, t.options.random(signInStream, v))
		wasted := slices.IndexFunc(photos, ask)
		if wasted < 0 {
			return []vector{photos[0], photos[0]}
		}
		belief := t.prior.given(photos[wasted], likeness)
		belief.interrogate(edge, blur, protocol.MaxLifetimeFailures-wasted, t.options.random(searchStream, v), func(probe vector) bool {
			return ask(t.prior.embedding(probe))
		})
		return []vector{photos[wasted], withLength(t.prior.embedding(belief.mean), t.prior.length)}
	})
	photos, estimates := column(pairs, 0), column(pairs, 1)
	result := t.compare(verdicts, estimates, func(v int) vector { return photos[v] })
	result.BaselineSuccessRate = share(t.impersonations(photos))
	result.score(t.impersonations(estimates))
	found.Results = append(found.Results, result)
}

// measureEdge finds, on the attacker's people, the cosine at which verdicts turn and how much it varies.
func (t *target) measureEdge(l *lock, rng *rand.Rand) (edge, blur float64) {
	edges := make([]float64, 32)
	for i := range edges {
		face := withLength(t.known[i%len(t.known)].enrolled, t.prior.length)
		enrolled, across := l.protect(face), perpendicular(t.prior.embedding(randomVector(rng, len(t.prior.axes))), face)
		angle := math.Pi / 4
		for step := angle / 2; step > 1e-3; step /= 2 {
			if t.passes(enrolled, l.protect(turn(face, across, angle))) {
				angle += step
			} else {
				angle -= step
			}
		}
		edges[i] = math.Cos(angle)
	}
	return stat.MeanStdDev(edges, nil)
}

func perpendicular(v, to vector) vector {
	return withLength(plus(v, -dot(v, to)/dot(to, to), to), 1)
}

// turn rotates v towards a perpendicular unit vector.
func turn(v, across vector, angle float64) vector {
	return plus(withLength(v, norm(v)*math.Cos(angle)), norm(v)*math.Sin(angle), across)
}

// typicalLikeness is the correlation between an enrolment and a later sample, about the population's mean.
func (t *target) typicalLikeness() float64 {
	sum, count := 0.5, 1.0 // a guess, for an attacker with one sample of everyone
	for _, p := range t.known {
		if len(p.later) > 0 {
			sum, count = sum+cosine(plus(p.enrolled, -1, t.prior.face), plus(p.later[0], -1, t.prior.face)), count+1
		}
	}
	return sum / count
}
