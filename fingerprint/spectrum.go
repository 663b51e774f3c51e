package fingerprint

import (
	"math"
	"sync"
)

// A vector is the low frequencies of how a print's pairs are distributed over distance and three angles.
// A coefficient is kept if 2r² + 2m² + k² + 31g² is within the bandwidth, where r counts half waves over distance,
// and m, k and g cycles in the pair's mean direction, in its spread, and in a turn of the whole print.
// Faster ones would differ from scan to scan. These weights leave exactly Dim/2 complex coefficients.
const (
	bandwidth    = 340
	highestOrder = 18 // the root of the bandwidth
)

// harmonic is one function of a pair's angles, with the waves over distance that it is taken with.
type harmonic struct {
	mean, spread, bearing int32 // cycles in each
	firstWave, lastWave   int32
}

var harmonics = sync.OnceValue(func() (list []harmonic) {
	for g := range int32(highestOrder + 1) {
		for m := int32(-highestOrder); m <= highestOrder; m++ {
			for k := m & 1; k <= highestOrder; k += 2 {
				// Ridge flow alone makes the coefficients that are slow in both distance and bearing. Whole classes of
				// fingers share those, so a guess at them would pass for many people.
				h := harmonic{mean: m, spread: k, bearing: g - m, firstWave: max(2, 7-abs(g-m))}
				for r := h.firstWave; 2*r*r+2*m*m+k*k+31*g*g <= bandwidth; r++ {
					h.lastWave = r
				}
				repeated, zero := g == 0 && m <= 0, k == 0 && h.bearing&1 == 1
				if h.lastWave > 0 && !repeated && !zero {
					list = append(list, h)
				}
			}
		}
	}
	return list
})

// wave is the rth function of distance. Long distances stretch more with the skin, so it slows down and fades.
func wave(r int, distance float64) float64 {
	const rise, fall, offset = 50, 60, 120
	ramp := func(share float64) float64 { return (1 - math.Cos(math.Pi*min(share, 1))) / 2 }
	window := ramp((distance-nearest)/rise) * ramp((farthest-distance)/fall) * rise / distance
	along := math.Log((distance+offset)/(nearest+offset)) / math.Log(float64(farthest+offset)/(nearest+offset))
	return window * math.Cos(math.Pi*float64(r)*along)
}

// A phasor holds a complex number in one word, the imaginary part above the real, so that one multiplication scales
// both. A term stays within 2¹⁹, and a print has fewer than the 2¹² pairs that could overflow.
type phasor int64

const (
	phasorBits = 9
	factorBits = 9 // of a weight of one unit
)

func newPhasor(re, im int32) phasor { return phasor(re) + phasor(im)<<32 }

func (z phasor) parts() (re, im int64) { return int64(int32(z)), int64(z+1<<31) >> 32 }

// spectrum returns the real and imaginary part of each coefficient.
func (t *lookup) spectrum(pairs []neighbourPair) []int64 {
	var byRing [rings][]neighbourPair
	fullest := 0
	for _, p := range pairs {
		byRing[p.ring] = append(byRing[p.ring], p)
		fullest = max(fullest, len(byRing[p.ring]))
	}
	values, summer := make([]int64, Dim), newRingSummer(t, fullest)
	for ring, pairs := range byRing {
		var heights [len(t.waves)]int64
		for r, wave := range &t.waves {
			heights[r] = int64(wave[ring])
		}
		next, sums := values, summer.sum(pairs)
		for i, h := range summer.harmonics {
			re, im := sums[i].parts()
			for _, height := range heights[h.firstWave : h.lastWave+1] {
				next[1] += im * height
				next[0] += re * height
				next = next[2:]
			}
		}
	}
	return values
}

// ringSummer keeps its buffers from one ring to the next.
type ringSummer struct {
	circle       *[bearingSteps]phasor
	harmonics    []harmonic
	factors      [highestOrder + 1][2][]phasor // by order of spread: each pair's weight times its cosine, and its sine
	phases, sums []phasor
}

func newRingSummer(t *lookup, mostPairs int) *ringSummer {
	s := &ringSummer{circle: (*[bearingSteps]phasor)(t.circle), harmonics: harmonics(), phases: make([]phasor, mostPairs)}
	s.sums = make([]phasor, len(s.harmonics))
	for k := range s.factors {
		s.factors[k] = [2][]phasor{make([]phasor, mostPairs), make([]phasor, mostPairs)}
	}
	return s
}

// sum returns the sum of each harmonic over the pairs.
func (s *ringSummer) sum(pairs []neighbourPair) []phasor {
	const turn = bearingSteps - 1
	circle, phases := s.circle, s.phases[:len(pairs)]
	for k := range s.factors {
		cosines, sines := s.factors[k][0][:len(pairs)], s.factors[k][1][:len(pairs)]
		for j := range pairs {
			cos, sin := circle[int32(k)*pairs[j].spread&turn].parts()
			cosines[j], sines[j] = pairs[j].weigh(cos), pairs[j].weigh(sin)
		}
	}
	var mean, bearing int32
	for i := range s.harmonics {
		h := &s.harmonics[i]
		if h.mean != mean || h.bearing != bearing {
			mean, bearing = h.mean, h.bearing
			for j := range pairs {
				phases[j] = circle[(mean*pairs[j].mean+bearing*pairs[j].bearing)&turn]
			}
		}
		// Swapping a pair's minutiae negates its spread and reverses its bearing. So that this changes nothing,
		// an even order of bearing goes with the spread's cosine, and an odd one with its sine.
		s.sums[i] = sumOfProducts(phases, s.factors[h.spread][bearing&1])
	}
	return s.sums
}

// weigh multiplies one part of a phasor by the pair's weight, and rounds it to factorBits.
func (p *neighbourPair) weigh(part int64) phasor {
	const shift = unitBits + phasorBits - factorBits
	return phasor((int64(p.weight)*part + 1<<(shift-1)) >> shift)
}

// sumOfProducts is the inner loop.
func sumOfProducts(a, b []phasor) (sum phasor) {
	b = b[:len(a)]
	i := 0
	for ; i < len(a)-3; i += 4 {
		sum += a[i]*b[i] + a[i+1]*b[i+1] + a[i+2]*b[i+2] + a[i+3]*b[i+3]
	}
	for ; i < len(a); i++ {
		sum += a[i] * b[i]
	}
	return sum
}
