// Package craft makes vectors that pass for many people, as someone would who holds a key but not its owner's face.
// "faceveil attack" reports how far they get, and "faceveil calibrate" sets a threshold against them.
package craft

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/faceveil/faceveil/protocol"
)

// Guesser holds candidates that have climbed towards the dense parts of a population.
type Guesser struct {
	candidates [][]float32
	likeness   [][]float32 // the cosine of each candidate with each face
	softness   float64
}

// Learn studies the faces of at least two people, in any orthonormal coordinates. Mean is the mean of their samples,
// and spread the samples' mean squared distance from it, as a share of their mean squared length.
func Learn(people [][]float32, mean []float32, spread float64, rng *rand.Rand) *Guesser {
	const candidates, climbs = 3 * protocol.MaxLifetimeFailures, 2
	faces := blas32.General{Rows: len(people), Cols: len(mean), Stride: len(mean)}
	for _, face := range people {
		faces.Data = append(faces.Data, unit(face)...)
	}
	g := &Guesser{softness: max(spread, 1e-9) / 25}
	starts := rng.Perm(max(candidates, len(people)))
	for c := range candidates {
		probe := unit(people[starts[c]%len(people)])
		neighbours := min(len(people), 2+len(people)/(4<<(c%5))) // wide and narrow clusters both
		for range climbs {
			cosines := times(faces, probe)
			bar := slices.Sorted(slices.Values(cosines))[len(cosines)-neighbours]
			clear(probe)
			for i, cosine := range cosines {
				if cosine >= bar {
					blas32.Axpy(1, vector(faces.Data[i*faces.Stride:][:faces.Cols]), vector(probe))
				}
			}
			probe = unit(probe)
		}
		g.candidates = append(g.candidates, probe)
	}
	g.candidates = append(g.candidates, unit(mean))
	for _, candidate := range g.candidates {
		g.likeness = append(g.likeness, times(faces, candidate))
	}
	return g
}

// Probes returns unit vectors for a matcher that asks for about minCosine, the best first. Each is the candidate that
// comes closest to the most people not yet covered. The caller must not change them.
func (g *Guesser) Probes(minCosine float64, count int) (probes [][]float32) {
	people := len(g.likeness[0])
	chances := blas32.General{Rows: len(g.candidates), Cols: people, Stride: people, Data: slices.Concat(g.likeness...)}
	edge := distuv.Normal{Mu: minCosine, Sigma: g.softness}
	const farOut = 6 // deviations; smaller chances would only slow the sums down
	for i, cosine := range chances.Data {
		if chances.Data[i] = 0; float64(cosine) >= edge.Mu-farOut*edge.Sigma {
			chances.Data[i] = float32(edge.CDF(float64(cosine)))
		}
	}
	uncovered := slices.Repeat([]float32{1}, people)
	for range count {
		gains := times(chances, uncovered)
		best := slices.Index(gains, slices.Max(gains))
		probes = append(probes, g.candidates[best])
		covers := chances.Data[best*people:][:people]
		for i, chance := range covers {
			uncovered[i] *= 1 - chance
		}
		clear(covers)
	}
	return probes
}

func vector(values []float32) blas32.Vector {
	return blas32.Vector{N: len(values), Inc: 1, Data: values}
}

func times(m blas32.General, v []float32) []float32 {
	products := make([]float32, m.Rows)
	blas32.Gemv(blas.NoTrans, 1, m, vector(v), 0, vector(products))
	return products
}

// unit returns a copy of length 1, or zeros for zeros.
func unit(v []float32) []float32 {
	scaled := make([]float32, len(v))
	if length := blas32.Nrm2(vector(v)); length > 0 {
		blas32.Axpy(1/length, vector(v), vector(scaled))
	}
	return scaled
}
