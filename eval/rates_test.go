package eval

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/synthetic"
)

func TestRatesOfKnownScores(t *testing.T) {
	rates := FromScores([]float64{3, 5, 6, 7}, []float64{0, 1, 2, 4})
	assert.InDelta(t, 0.25, rates.EER, 1e-12)
	assert.Equal(t, Point{3, 0.25, 0}, rates.At(0.3))
	assert.Equal(t, Point{5, 0, 0.25}, rates.At(0.1))
	assert.Equal(t, Point{3.5, 0.25, 0.25}, rates.AtThreshold(3.5))
	assert.Equal(t, Point{9, 0, 1}, rates.AtThreshold(9))
	assert.InDelta(t, 5.25, rates.Genuine.Mean, 1e-12)
	assert.InDelta(t, 2.1875, rates.Genuine.Variance, 1e-12)

	assert.Zero(t, FromScores([]float64{2}, []float64{1}).EER)
	assert.InDelta(t, 0.5, FromScores([]float64{1, 1}, []float64{1}).EER, 1e-12)
	assert.InDelta(t, 1, FromScores([]float64{1}, []float64{2}).EER, 1e-12)
}

// everyPair spells out the protocols, with no tiles and no histograms.
func everyPair(people [][][]float32, o Options, score func(reference [][]float32, probe []float32) float64) Rates {
	var genuine, impostor []float64
	for a, own := range people {
		for i := 0; i+o.Enroll <= len(own) && (i == 0 || o.Enroll == 1); i++ {
			reference := own[i : i+o.Enroll]
			for _, probe := range own[i+o.Enroll:] {
				genuine = append(genuine, score(reference, probe))
			}
			for b, other := range people {
				for j, probe := range other {
					if (b > a || b < a && o.Enroll > 1) && (o.Protocol == AllPairs || i+j == 0) {
						impostor = append(impostor, score(reference, probe))
					}
				}
			}
		}
	}
	return FromScores(genuine, impostor)
}

// unevenPeople have from one to six samples of different lengths, more than fill a batch.
func unevenPeople() [][][]float32 {
	random := rand.New(rand.NewPCG(1, 2))
	people := synthetic.New(2, 37).People(60, 6, 0.45)
	for person := range people {
		people[person] = people[person][:1+random.IntN(6)]
		for _, sample := range people[person] {
			scale := 5 + random.Float32()
			for i := range sample {
				sample[i] *= scale
			}
		}
	}
	return people
}

func product(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func TestProtocolsAgreeWithPlainLoops(t *testing.T) {
	people := unevenPeople()
	data, scheme := datasetOf(t, people), schemeOf(t, "cosine:k=1000")
	protector, err := core.NewProtector(Key(7, 0), core.Profile{Dim: 37, Scheme: scheme})
	require.NoError(t, err)
	for _, o := range []Options{{Protocol: AllPairs, Enroll: 1}, {Protocol: FVC, Enroll: 1}, {Protocol: AllPairs, Enroll: 3}, {Protocol: FVC, Enroll: 2}} {
		t.Run(fmt.Sprint(o.Protocol, o.Enroll), func(t *testing.T) {
			o.Seed = 7
			protected, err := Protected(t.Context(), data, scheme, o)
			require.NoError(t, err)
			assert.Equal(t, everyPair(people, o, func(reference [][]float32, probe []float32) float64 {
				a, _ := protector.Enroll(reference)
				b, _ := protector.Protect(probe)
				score, err := core.Match(a, b)
				require.NoError(t, err)
				return score
			}), protected)

			plain, err := Plain(t.Context(), data, o)
			require.NoError(t, err)
			assertClose(t, everyPair(people, o, func(reference [][]float32, probe []float32) float64 {
				mean, _ := core.Average(reference)
				return product(mean, probe) / math.Sqrt(product(mean, mean)*product(probe, probe))
			}), plain)
		})
	}
}

func assertClose(t *testing.T, want, got Rates) {
	t.Helper()
	assert.Equal(t, want.Genuine.Count, got.Genuine.Count)
	assert.Equal(t, want.Impostor.Count, got.Impostor.Count)
	assert.InDelta(t, want.EER, got.EER, 1e-3)
	assert.InDelta(t, want.Genuine.Mean, got.Genuine.Mean, 1e-3)
	assert.InDelta(t, want.Impostor.Mean, got.Impostor.Mean, 1e-3)
	assert.InDelta(t, want.At(0.01).Threshold, got.At(0.01).Threshold, 1e-3)
}

func TestEuclideanKeepsLengths(t *testing.T) {
	people := unevenPeople()
	o, plan, err := prepare(datasetOf(t, people), Options{})
	require.NoError(t, err)
	_, euclidean, err := plan.plainRates(t.Context(), o.Progress)
	require.NoError(t, err)
	assertClose(t, everyPair(people, o, func(a [][]float32, b []float32) float64 {
		return -math.Sqrt(product(a[0], a[0]) + product(b, b) - 2*product(a[0], b))
	}), euclidean.Rates)
}

func TestEqualAndOppositeEmbeddings(t *testing.T) {
	v, opposite := []float32{1e30, 2e30, 3e30}, []float32{-1e-30, -2e-30, -3e-30}
	rates, err := Plain(t.Context(), datasetOf(t, [][][]float32{{v, v}, {opposite}}), Options{})
	require.NoError(t, err)
	assert.InDelta(t, 1, rates.Genuine.Mean, 1e-6)
	assert.InDelta(t, -1, rates.Impostor.Mean, 1e-6)
}

func TestFVCPairCountsAreThePapers(t *testing.T) {
	rates, err := Plain(t.Context(), generated(t, 100, 5), Options{Protocol: FVC})
	require.NoError(t, err)
	assert.EqualValues(t, 1000, rates.Genuine.Count)
	assert.EqualValues(t, 4950, rates.Impostor.Count)
}

func TestOwnKeysPushImpostorsToChance(t *testing.T) {
	data := generated(t, 40, 4)
	stolen, err := Protected(t.Context(), data, core.Scheme{}, Options{})
	require.NoError(t, err)
	own, err := Protected(t.Context(), data, core.Scheme{}, Options{Token: PerUserToken})
	require.NoError(t, err)
	assert.Positive(t, stolen.EER)
	assert.Zero(t, own.EER)
	assert.InEpsilon(t, 0.25/8192, own.Impostor.Variance, 0.1)
}

func TestRefusals(t *testing.T) {
	v := []float32{1, 2}
	for cause, identities := range map[string][]string{"1 identities for 2": {"a"}, "fewer than two people": {"a", "a"}, "no genuine pair": {"a", "b"}} {
		_, err := NewDataset([][]float32{v, v}, identities)
		require.ErrorContains(t, err, cause)
	}
	data := generated(t, 3, 3)
	for cause, o := range map[string]Options{"protocol": {Protocol: "x"}, "token": {Token: "x"}, "keys": {Keys: -1}, "no genuine pair": {Enroll: 3}} {
		_, err := Plain(t.Context(), data, o)
		require.ErrorContains(t, err, cause)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Run(ctx, data, nil, nil, Options{})
	require.ErrorIs(t, err, context.Canceled)
}
