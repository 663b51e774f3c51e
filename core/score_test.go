package core_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/internal/pipeline"
)

func cosineOf(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}

func scoresOverKeys(t *testing.T, scheme string, keys int, a, b []float32) []float64 {
	scores := make([]float64, keys)
	for key := range scores {
		p := protectorOf(t, key, scheme, len(a))
		scores[key] = match(t, protect(t, p, a), protect(t, p, b))
	}
	return scores
}

// Structured inputs are where a Hadamard transform with too little mixing goes wrong.
func TestSignScoreFollowsTheAngle(t *testing.T) {
	slow.Skip(t)
	for _, dim := range []int{2, 3, 17, 128, 299, 512, 1024, 4095} {
		source := synthetic.New(1, dim)
		sparse := func(values ...float32) []float32 { return append(values, make([]float32, dim-len(values))...) }
		positive := func() []float32 {
			v := source.Stranger()
			for i := range v {
				v[i] = max(v[i], -v[i])
			}
			return v
		}
		constant, random := slices.Repeat([]float32{1}, dim), source.Stranger()
		for name, pair := range map[string][2][]float32{
			"one-hot and one-hot":   {sparse(1), sparse(0, 1)},
			"one-hot and two-hot":   {sparse(1), sparse(1, 1)},
			"one-hot and constant":  {sparse(1), constant},
			"constant and near":     {constant, source.Near(constant, 0.8)},
			"constant and positive": {constant, positive()},
			"positive":              {positive(), positive()},
			"near":                  {random, source.Near(random, 0.94)},
			"far":                   {random, source.Near(random, 0.42)},
			"opposed":               {random, source.Near(random, -0.7)},
		} {
			mean, deviation := stat.MeanStdDev(scoresOverKeys(t, "sign", 200, pair[0], pair[1]), nil)
			want := 1 - math.Acos(cosineOf(pair[0], pair[1]))/math.Pi
			assert.InDelta(t, want, mean, 0.0015, "%s at %d", name, dim)
			independent := math.Sqrt(want * (1 - want) / 8192)
			assert.Less(t, deviation, 1.4*independent, "%s at %d", name, dim)
		}
	}
}

func TestMeanScoreAgreesWithEachScheme(t *testing.T) {
	slow.Skip(t)
	source := synthetic.New(2, 100)
	for _, scheme := range []string{
		"sign", "cosine", "cosine:d=5,m=7", "cosine:d=3,m=2", "euclidean", "euclidean:c=0.3,m=5", "euclidean:c=4,m=2",
		"grp:l=3000", "grp:l=3000,q=2", "grp:l=2000,q=50",
	} {
		for _, projection := range []string{"hadamard", "gaussian"} {
			spec, err := pipeline.ParseSpec(scheme)
			require.NoError(t, err)
			spec, err = spec.With("proj", projection)
			require.NoError(t, err)
			t.Run(spec.String(), func(t *testing.T) {
				for _, cosine := range []float64{0, 0.42, 0.94} {
					a := source.Stranger()
					want, known := spec.MeanScore(cosine)
					require.True(t, known)
					mean := stat.Mean(scoresOverKeys(t, spec.String(), 12, a, source.Near(a, cosine)), nil)
					assert.InDelta(t, want, mean, 0.01, fmt.Sprint("cosine ", cosine))
				}
			})
		}
	}
}
