package eval

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/embedfile"
)

// inACone returns people who all resemble one vector, as under a weak model.
func inACone(count int) [][][]float32 {
	people := synthetic.New(1, 64).People(count, 4, 0.6)
	drawTogether(people, 9, 0.6)
	return people
}

func TestCalibrateHoldsCraftedTries(t *testing.T) {
	slow.Skip(t)
	people := inACone(1300)
	known, others := datasetOf(t, people[:300]), datasetOf(t, people[300:])
	for _, name := range []string{"sign", "urp", "euclidean:norm=false"} {
		profile, options := core.Profile{Dim: 64, Scheme: schemeOf(t, name)}, Options{Enroll: 3, Keys: 4, Seed: 1}
		c, err := Calibrate(t.Context(), known, profile.Scheme, 1e-3, options)
		require.NoError(t, err)
		assert.Equal(t, CraftedTries, c.DecidedBy, name)
		assert.LessOrEqual(t, c.Crafted.Share, DefaultMaxCrafted, name)
		assert.Greater(t, c.Crafted.Share, 0.8*DefaultMaxCrafted, name)

		options.Seed = 2
		passed := func(threshold float64) float64 {
			share, err := CraftedShare(t.Context(), known, others, profile, threshold, options)
			require.NoError(t, err)
			return share
		}
		assert.LessOrEqual(t, passed(c.Threshold), 2*DefaultMaxCrafted, name)
		assert.Greater(t, passed(c.FMRAlone.Threshold), 5*DefaultMaxCrafted, name)
	}
}

func TestTheLimitOnCraftedTriesCanChange(t *testing.T) {
	slow.Skip(t)
	data := datasetOf(t, inACone(200))
	calibrate := func(limit float64) (Calibration, error) {
		return Calibrate(t.Context(), data, core.Scheme{}, 1e-3, Options{Enroll: 3, Seed: 1, MaxCrafted: limit})
	}
	looser, err := calibrate(0.05)
	require.NoError(t, err)
	assert.LessOrEqual(t, looser.Crafted.Share, 0.05)
	assert.Greater(t, looser.Crafted.Share, 0.04)
	assert.Contains(t, looser.String(), "Decided by the limit of 5% on crafted tries, which raises rejections from")

	lifted, err := calibrate(1)
	require.NoError(t, err)
	assert.Equal(t, looser.FMRAlone, lifted.Point)
	assert.Equal(t, CraftedRates{looser.Crafted.FMRAlone, looser.Crafted.FMRAlone}, *lifted.Crafted)
	assert.Contains(t, lifted.String(), "and were not limited")

	_, err = calibrate(0.001)
	require.ErrorContains(t, err, "needs at least 2000 people", "a stricter limit must not go unchecked")
	for _, limit := range []float64{-1, 2, math.NaN()} {
		_, err = calibrate(limit)
		require.ErrorContains(t, err, "must be a fraction")
	}
}

func TestAGuesserNeverKnowsTheVictim(t *testing.T) {
	data := generated(t, 53, 2)
	attacked := map[*float32]int{}
	for _, r := range crossGuessing(data, core.Profile{}, Options{Seed: 1}).raids {
		require.Len(t, slices.Concat(r.known, r.victims), 53)
		for _, victim := range r.victims {
			attacked[&victim[0][0]]++
			require.False(t, slices.ContainsFunc(r.known, func(known [][]float32) bool { return &known[0][0] == &victim[0][0] }))
		}
	}
	for _, samples := range data.people {
		assert.Equal(t, 12, attacked[&samples[0][0]])
	}
}

func TestCraftedShareRefuses(t *testing.T) {
	data := generated(t, 2, 2)
	_, err := CraftedShare(t.Context(), data, data, core.Profile{Dim: 128}, 0.7, Options{})
	require.ErrorContains(t, err, "for 128 values")
	_, err = CraftedShare(t.Context(), data, data, core.Profile{Dim: 64}, 0.7, Options{Enroll: 3})
	require.ErrorContains(t, err, "no victim has 3 samples")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = CraftedShare(cancelled, data, data, core.Profile{Dim: 64}, 0.7, Options{})
	require.ErrorIs(t, err, context.Canceled)
}

func documentsCost(t *testing.T, model string, c Calibration) {
	manual.Says(t, "schemes.md", "| %s | %.4f | %.2f | %.1f | %.4f | %.2f |",
		model, c.FMRAlone.Threshold, 100*c.FMRAlone.FNMR, 100*c.Crafted.FMRAlone, c.Threshold, 100*c.FNMR)
}

func TestCostOfCraftedTriesOnLFW(t *testing.T) {
	for model, set := range map[string]string{"MobileFaceNet": "lfw-mobilefacenet-512", "dlib": "lfw-dlib-128"} {
		c, err := Calibrate(t.Context(), wholeSet(t, set), core.Scheme{}, 1e-4, Options{Enroll: 3, Keys: 20, Seed: 1})
		require.NoError(t, err)
		documentsCost(t, model, c)
	}
}

// sfacePeople returns the four embeddings of each of 500 people of LFW, and their identities.
func sfacePeople(t *testing.T) (people [][][]float32, identities []string) {
	rows := realdata.Rows(t, "lfw-photos-sface-128")
	file, err := os.Open(realdata.Path(t, "lfw-photos.tar"))
	require.NoError(t, err)
	defer file.Close()
	for photos := tar.NewReader(file); ; {
		header, err := photos.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		if path.Ext(header.Name) == ".jpg" {
			identities = append(identities, path.Base(path.Dir(header.Name)))
		}
	}
	require.Len(t, identities, len(rows))
	slices.Sort(identities)
	identities = slices.Compact(identities)
	require.Len(t, rows, 4*len(identities))
	return slices.Collect(slices.Chunk(rows, 4)), identities
}

func withLFWGroups(t *testing.T, people [][][]float32, identities []string) *Dataset {
	var labels []string
	for person, samples := range people {
		labels = append(labels, slices.Repeat(identities[person:person+1], len(samples))...)
	}
	data, err := NewDataset(slices.Concat(people...), labels)
	require.NoError(t, err)
	members, err := embedfile.ReadGroups(realdata.Path(t, "lfw.groups.csv"), identities)
	require.NoError(t, err)
	data, err = data.WithGroups(members)
	require.NoError(t, err)
	return data
}

func TestSFaceCalibrationHoldsForOtherPeople(t *testing.T) {
	people, identities := sfacePeople(t)
	const folds, size = 5, 100
	var calibrated, fmrAlone float64
	for fold := range folds {
		low, high := fold*size, (fold+1)*size
		known := withLFWGroups(t, slices.Concat(people[:low], people[high:]), slices.Concat(identities[:low], identities[high:]))
		c, err := Calibrate(t.Context(), known, core.Scheme{}, 1e-4, Options{Enroll: 3, Keys: 20, Seed: 1})
		require.NoError(t, err)
		passed := func(threshold float64) float64 {
			share, err := CraftedShare(t.Context(), known, datasetOf(t, people[low:high]), core.Profile{Dim: 128}, threshold, Options{Enroll: 3, Keys: 8, Seed: 2})
			require.NoError(t, err)
			return share
		}
		calibrated, fmrAlone = calibrated+passed(c.Threshold)/folds, fmrAlone+passed(c.FMRAlone.Threshold)/folds
	}
	assert.LessOrEqual(t, calibrated, 0.02)
	manual.Says(t, "schemes.md", "ten crafted tries pass %.1f%% of the people left out, and %.1f%% with the FMR alone", 100*calibrated, 100*fmrAlone)
}

func TestSFaceCalibrationHoldsForEveryChoiceOfPhotos(t *testing.T) {
	people, identities := sfacePeople(t)
	c, err := Calibrate(t.Context(), withLFWGroups(t, people, identities), core.Scheme{}, 1e-4, Options{Enroll: 3, Keys: 20, Seed: 1})
	require.NoError(t, err)
	documentsCost(t, "SFace", c)

	const choices = 4
	rejected, matched := 0.0, map[string]float64{}
	for range choices {
		for i, samples := range people {
			people[i] = slices.Concat(samples[1:], samples[:1])
		}
		data := withLFWGroups(t, people, identities)
		options, plan, err := prepare(data, Options{Enroll: 3, Keys: 5, Seed: 2})
		require.NoError(t, err)
		m, err := newMatcher(data, core.Scheme{})
		require.NoError(t, err)
		rates, err := plan.protectedRates(t.Context(), m, options, func(measurement) {})
		require.NoError(t, err)
		rejected += rates.AtThreshold(c.Threshold).FNMR / choices
		scores, err := plan.protectedGroupScores(t.Context(), data, m, c.Threshold, options)
		require.NoError(t, err)
		for _, group := range scores.at(c.Point).Groups {
			if group.FMR != nil {
				matched[group.Name] += group.FMR.Rate / choices
			}
		}
	}
	t.Logf("rejected %.2f%%, FMR among women %.1e and among men %.1e", 100*rejected, matched["sex=female"], matched["sex=male"])
	assert.LessOrEqual(t, rejected, 0.015)
	for _, group := range []string{"sex=female", "sex=male"} {
		require.Contains(t, matched, group)
		assert.LessOrEqual(t, matched[group], 1e-4, group)
	}
}
