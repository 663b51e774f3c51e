// Package synthetic makes embeddings of people who do not exist, for tests and benchmarks.
package synthetic

import (
	"math"
	"math/rand/v2"
)

// Source is a repeatable supply of embeddings of one dimension.
type Source struct {
	dim int
	rng *rand.Rand
}

// New returns the source for a seed.
func New(seed uint64, dim int) *Source {
	return &Source{dim: dim, rng: rand.New(rand.NewPCG(seed, uint64(dim)))}
}

// Stranger returns a unit vector in a uniformly random direction.
func (s *Source) Stranger() []float32 {
	v := make([]float32, s.dim)
	for i := range v {
		v[i] = float32(s.rng.NormFloat64())
	}
	return combine(1/math.Sqrt(dot(v, v)), v, 0, v)
}

// Near returns a random unit vector at the given cosine to v.
func (s *Source) Near(v []float32, cosine float64) []float32 {
	unit := combine(1/math.Sqrt(dot(v, v)), v, 0, v)
	across := s.Stranger()
	across = combine(1, across, -dot(across, unit), unit)
	return combine(cosine, unit, math.Sqrt((1-cosine*cosine)/dot(across, across)), across)
}

// People returns samples[person][sample]. Two samples of one person have about the given cosine.
func (s *Source) People(people, samples int, cosine float64) [][][]float32 {
	all := make([][][]float32, people)
	for person := range all {
		centre := s.Stranger()
		for range samples {
			all[person] = append(all[person], s.Near(centre, math.Sqrt(cosine)))
		}
	}
	return all
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func combine(weightA float64, a []float32, weightB float64, b []float32) []float32 {
	sum := make([]float32, len(a))
	for i := range sum {
		sum[i] = float32(weightA*float64(a[i]) + weightB*float64(b[i]))
	}
	return sum
}
