package fingerprint

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
)

func TestOnlyTheSameTrainedFingerIsClose(t *testing.T) {
	const trained, strangers = 4, 40
	model := mustTrain(t, trainingPrints(t, 3*trained))
	var enrolled, probes [][]float32
	for finger := range trained + strangers {
		enrolled = append(enrolled, model.EmbedUnchecked(mustPrint(t, touch(finger, 4))))
		probes = append(probes, model.EmbedUnchecked(mustPrint(t, touch(finger, 5))))
	}
	passWithoutBallast := 0
	for i, a := range enrolled {
		require.NoError(t, core.CheckEmbedding(a))
		for j, b := range probes {
			if i != j {
				require.Less(t, cosine(a, b), 0.5, "fingers %d and %d", i, j)
				if axes := model.Dim() - ballastDim; cosine(a[:axes], b[:axes]) >= 0.5 {
					passWithoutBallast++
				}
			} else if i < trained {
				require.Greater(t, cosine(a, b), 0.7, "finger %d", i)
			}
		}
	}
	assert.Greater(t, passWithoutBallast, 50, "the ballast is what keeps strangers out")
}

func TestModelRefusesFingersThatWereNotTrained(t *testing.T) {
	const trained = 4
	tiny := mustPrint(t, scattered(1, MinMinutiae, 60, 60))
	model := mustTrain(t, append(trainingPrints(t, 3*trained), tiny))
	_, err := model.Embed(tiny)
	require.NoError(t, err)
	for finger := range 40 {
		p := mustPrint(t, touch(finger, 4))
		if vector, err := model.Embed(p); finger < trained {
			require.NoError(t, err, "finger %d", finger)
			assert.Equal(t, model.EmbedUnchecked(p), vector)
		} else {
			require.ErrorIs(t, err, ErrUnknownFinger, "finger %d", finger)
			assert.Nil(t, vector)
		}
	}
}

func TestTrainLimits(t *testing.T) {
	one := trainingPrints(t, 1)
	for _, count := range []int{0, MinTraining - 1, MaxTraining + 1} {
		_, err := Train(t.Context(), slices.Repeat(one, count), nil)
		require.ErrorContains(t, err, "a model takes 4 to 3800 training prints")
	}
	assert.LessOrEqual(t, newModel(make([]*cylinderCode, MaxTraining), nil).Dim(), core.MaxDim)
}

func TestTrainReportsProgressAndStops(t *testing.T) {
	prints := trainingPrints(t, 9)
	shares := make(chan float64, len(prints))
	_, err := Train(t.Context(), prints, func(done float64) { shares <- done })
	require.NoError(t, err)
	var most float64
	for range len(shares) {
		most = max(most, <-shares)
	}
	assert.InDelta(t, 1, most, 0)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Train(ctx, prints, nil)
	assert.ErrorIs(t, err, context.Canceled)
}
