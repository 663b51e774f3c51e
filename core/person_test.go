//go:build !js

package core_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/realdata"
)

func TestOnePersonIsOneChain(t *testing.T) {
	check := func(degrees ...float64) error {
		embeddings := mapped(degrees, func(angle float64) []float32 {
			sin, cos := math.Sincos(angle * math.Pi / 180)
			return []float32{float32((1 + angle) * cos), float32((1 + angle) * sin)}
		})
		return core.CheckOnePerson(embeddings, 0.5)
	}
	require.NoError(t, check(0))
	require.NoError(t, check(0, 110, 55), "the third links the others")
	require.ErrorContains(t, check(0, 65), "row 1 and row 2 are")
	require.ErrorContains(t, check(0, 100, 10, 110), "rows 1, 3 and rows 2, 4 are")
	require.ErrorContains(t, check(append(make([]float64, 999), 90)...), "9, 10, ... and row 1000 are")
	require.ErrorContains(t, core.CheckOnePerson([][]float32{{1, 2}, {1, 2, 3}}, 0.5), "embedding 2 of 2")
	require.NoError(t, core.CheckOnePerson([][]float32{{1, 0}, {-1, 1}}, 0))
}

func TestLinkCosineIsAlikeUnderEveryScheme(t *testing.T) {
	for _, name := range []string{"sign", "cosine", "euclidean"} {
		scheme, err := core.ParseScheme(name)
		require.NoError(t, err)
		profile := core.Profile{Dim: 128, Scheme: scheme}
		for cosine, want := range map[float64]float64{0.5: 0.375, 0.947: 0.909} {
			minScore, err := profile.ScoreForCosine(cosine)
			require.NoError(t, err)
			assert.InDelta(t, want, profile.LinkCosine(minScore), 0.015, name)
		}
	}
}

// docs/http-api.md quotes these bounds.
func TestMixedSetsOfLFWAreRefused(t *testing.T) {
	for set, threshold := range map[string]float64{"lfw-dlib-128": 0.947, "lfw-mobilefacenet-512": 0.46} {
		rows, identities := realdata.Labeled(t, set)
		byName := map[string][][]float32{}
		for i, identity := range identities {
			byName[identity] = append(byName[identity], rows[i])
		}
		maps.DeleteFunc(byName, func(_ string, samples [][]float32) bool { return len(samples) < 3 })
		names := slices.Sorted(maps.Keys(byName))
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })

		profile := core.Profile{Dim: len(rows[0])}
		minScore, err := profile.ScoreForCosine(threshold)
		require.NoError(t, err)
		link := profile.LinkCosine(minScore)
		refused := func(own, others int) (share float64) {
			for i, name := range names {
				samples := slices.Concat(byName[name][:own], byName[names[(i+1)%len(names)]][:others])
				if core.CheckOnePerson(samples, link) != nil {
					share += 1 / float64(len(names))
				}
			}
			t.Logf("%s, %d and %d samples: %.1f%% refused", set, own, others, 100*share)
			return share
		}
		assert.LessOrEqual(t, refused(3, 0), 0.03, set)
		assert.GreaterOrEqual(t, refused(2, 1), 0.98, set)
		assert.GreaterOrEqual(t, refused(3, 3), 0.95, set)
	}
}
