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

func TestCalibrateKnowsWhatEnrollingCosts(t *testing.T) {
	people := synthetic.New(1, 16).People(220, 4, 0.8)
	for person := range people[5:] {
		people[5+person] = people[5+person][:2+min(1, person%4)]
	}
	data := inGroups(t, people, map[string][2]int{"a": {0, 20}, "b": {20, 23}})
	calibrate := func(fmr float64, options Options) (Calibration, error) {
		return Calibrate(t.Context(), data, schemeOf(t, "sign:k=256"), fmr, options)
	}
	c, err := calibrate(0.008, Options{Enroll: 3})
	require.NoError(t, err)
	assert.Equal(t, []string{"too few people to check crafted tries", "too few pairs in 1 of the groups", "genuine pairs for only 5 of the people"}, c.CostOfEnrolling)

	var short EnrollmentError
	for fmr, enough := range map[float64]int{8e-5: 2, 6e-5: 1, 1e-6: 0} {
		_, err = calibrate(fmr, Options{Enroll: 3})
		require.ErrorAs(t, err, &short)
		assert.Equal(t, enough, short.Enough, fmr)
	}
	_, err = calibrate(0.01, Options{Enroll: 3, MaxCrafted: 0.01})
	require.ErrorAs(t, err, &short)
	assert.Equal(t, 2, short.Enough)
	_, err = calibrate(1e-6, Options{})
	require.ErrorContains(t, err, "impostor pairs")
	assert.NotErrorAs(t, err, &short)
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
