package eval

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/e2e/synthetic"
)

func TestCalibrationHoldsForOtherPeopleAndKeys(t *testing.T) {
	slow.Skip(t)
	const fmr = 1e-3
	people := synthetic.New(3, 64).People(800, 5, 0.4)
	for _, name := range []string{"sign", "grp", "urp"} {
		scheme := schemeOf(t, name)
		c, err := Calibrate(t.Context(), datasetOf(t, people[:400]), scheme, fmr, Options{Enroll: 3, Keys: 2, Seed: 1})
		require.NoError(t, err)
		assert.LessOrEqual(t, c.FMR, fmr)
		assert.EqualValues(t, 400*399*5, c.ImpostorPairs)

		others, err := Protected(t.Context(), datasetOf(t, people[400:]), scheme, Options{Enroll: 3, Keys: 2, Seed: 2})
		require.NoError(t, err)
		assert.InEpsilon(t, c.FMR, others.AtThreshold(c.Threshold).FMR, 0.2, name)
		assert.InDelta(t, c.FNMR, others.AtThreshold(c.Threshold).FNMR, 0.06, name)
	}
}

func TestCalibrateRefuses(t *testing.T) {
	data := generated(t, 40, 4)
	_, err := Calibrate(t.Context(), data, core.Scheme{}, 1e-4, Options{Keys: 100})
	require.ErrorContains(t, err, "needs at least 100000 impostor pairs, and there are 12480, which support 0.00081")
	for _, fmr := range []float64{0, 1, -1, math.NaN()} {
		_, err = Calibrate(t.Context(), data, core.Scheme{}, fmr, Options{})
		require.ErrorContains(t, err, "fraction")
	}
	_, err = Calibrate(t.Context(), data, core.Scheme{}, 0.01, Options{Token: PerUserToken})
	require.ErrorContains(t, err, "stolen token")

	people := synthetic.New(1, 64).People(400, 4, 0.45)
	for person := range people[2:] {
		people[2+person] = people[2+person][:2]
	}
	_, err = Calibrate(t.Context(), datasetOf(t, people), core.Scheme{}, 0.01, Options{Enroll: 3})
	require.ErrorContains(t, err, "only 2 have 3 or more samples", "although their 1,600 pairs would do")
}
