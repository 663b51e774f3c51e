package pipeline

import (
	"math"
	"strconv"

	"github.com/faceveil/faceveil/internal/kernel"
)

// biohash keeps the sign of each of k orthonormal projections. It is both papers' baseline.
var biohash = biohashScheme{description{
	name:       "biohash",
	parameters: []parameter{{name: "k", least: 1, most: MaxDim}, projChoice},
}}

type biohashScheme struct{ description }

func (*biohashScheme) resolve(s *Spec, dim int) string {
	const maxGramSchmidt = 1 << 30
	s.preset("k", dim)
	switch k := s.Get("k"); {
	case k > dim:
		return "k must not exceed the dimension"
	case s.Gaussian() && int64(k*k)*int64(dim) > maxGramSchmidt:
		return "k*k*dimension must not exceed " + strconv.Itoa(maxGramSchmidt) + "; use proj=hadamard"
	}
	return ""
}

func (*biohashScheme) layout(s Spec) Layout { return sign.layout(s) }

func (*biohashScheme) draw(t *Transform, random *stream, s Spec) {
	if s.Gaussian() {
		t.drawGaussian(random).orthonormalise(t.layout.Symbols, t.dim)
		return
	}
	t.padded = max(ceilPowerOfTwo(t.dim), 128)
	t.projector = newRotation(random, t.padded)
}

func (*biohashScheme) meanScore(s Spec, cosine float64) (float64, bool) {
	return sign.meanScore(s, cosine)
}

// weight returns the weight of a column in a projection, whose row Narrow's interleaving decides.
func (g *gaussian) weight(projection, column int) *byte {
	row := projection/2 + projection%2*g.rows/2
	return &g.weights[4*(column/4*g.rows+row)+column%4]
}

// orthonormalise runs Gram-Schmidt on the first k projections, and rounds them to bytes again.
// Every product is converted before it is added, which stops a compiler from fusing the two.
func (g *gaussian) orthonormalise(k, dim int) {
	g.spread = 28 // leaves room in a byte for 4.5 standard deviations
	basis := make([][]float64, 0, k)
	for projection := range k {
		v := make([]float64, dim)
		for j := range v {
			v[j] = float64(*g.weight(projection, j)) - kernel.WeightBias
		}
		for _, unit := range basis {
			along := dot(v, unit)
			for j, u := range unit {
				v[j] -= float64(along * u)
			}
		}
		norm := math.Sqrt(dot(v, v))
		for j := range v {
			if norm > 0 {
				v[j] /= norm
			}
			rounded := math.Round(float64(v[j] * (g.spread * math.Sqrt(float64(dim)))))
			*g.weight(projection, j) = byte(kernel.WeightBias + max(-127, min(127, rounded)))
		}
		basis = append(basis, v)
	}
}

func dot(a, b []float64) (sum float64) {
	for i, value := range a {
		sum += float64(value * b[i])
	}
	return sum
}
