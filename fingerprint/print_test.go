package fingerprint

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func mapped(minutiae []Minutia, change func(Minutia) Minutia) []Minutia {
	changed := make([]Minutia, len(minutiae))
	for i, m := range minutiae {
		changed[i] = change(m)
	}
	return changed
}

func scaled(minutiae []Minutia, factor float64) []Minutia {
	return mapped(minutiae, func(m Minutia) Minutia { return Minutia{m.X * factor, m.Y * factor, m.Degrees} })
}

func TestOrderOriginAndRepeatsMakeNoDifference(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for finger := range 20 {
		minutiae := touch(finger, 1)
		right, down := float64(rng.IntN(2000)-1000), float64(rng.IntN(2000)-1000)
		moved := mapped(minutiae, func(m Minutia) Minutia { return Minutia{m.X + right, m.Y + down, m.Degrees - 360} })
		moved = append(moved, moved[:5]...)
		rng.Shuffle(len(moved), func(i, j int) { moved[i], moved[j] = moved[j], moved[i] })
		assert.Equal(t, mustPrint(t, minutiae), mustPrint(t, moved))
	}
}

func TestTurnedPrintStillMatches(t *testing.T) {
	upright := mustPrint(t, touch(1, 1))
	for _, degrees := range []float64{-80, -30, 0, 7, 45, 80} {
		assert.Greater(t, Similarity(upright, mustPrint(t, turned(touch(1, 1), degrees))), 0.5, "%v degrees", degrees)
	}
	assert.Less(t, Similarity(upright, mustPrint(t, touch(2, 1))), 0.03)
}

func TestNewPrintRefuses(t *testing.T) {
	good := touch(1, 1)
	with := func(m Minutia) []Minutia { return append([]Minutia{good[0], m}, good[1:]...) }
	for want, minutiae := range map[string][]Minutia{
		"too few minutiae: 0":              nil,
		"too few minutiae: 5":              good[:5],
		"too few minutiae: 1":              slices.Repeat(good[:1], 40),
		"too many minutiae":                slices.Repeat(good, 6),
		"minutia 2: the position":          with(Minutia{X: math.NaN()}),
		"minutia 2: the angle":             with(Minutia{Degrees: math.Inf(1)}),
		"within ±360 degrees":              with(Minutia{Degrees: 2742}),
		"give positions in pixels":         scaled(good, 0.0508),
		"outside 40 to 4000":               scaled(good, 50),
		"too few minutiae have neighbours": scaled(good, 8),
	} {
		_, err := NewPrint(minutiae)
		assert.ErrorContains(t, err, want)
	}
}

func TestExtremePrintsScoreWithinRange(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	var crowded, line, corners []Minutia
	for i := range MaxMinutiae {
		crowded = append(crowded, Minutia{50 * rng.Float64(), 50 * rng.Float64(), 360 * rng.Float64()})
		line = append(line, Minutia{float64(3 * i), 0, 0})
		corners = append(corners, Minutia{float64(i%2*3900 + rng.IntN(101)), float64(i/2%2*3900 + rng.IntN(101)), float64(i)})
	}
	prints := []*Print{mustPrint(t, crowded), mustPrint(t, line), mustPrint(t, corners), mustPrint(t, touch(1, 1))}
	for _, a := range prints {
		for _, b := range prints {
			assert.InDelta(t, 0.5, Similarity(a, b), 0.5)
		}
	}
}

func TestDescriptorsStayOutOfLogs(t *testing.T) {
	prints := trainingPrints(t, MinTraining)
	model := mustTrain(t, prints)
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%x", "%d"} {
		require.Equal(t, "fingerprint.Print(redacted)", fmt.Sprintf(verb, prints[0]))
		require.Equal(t, "fingerprint.Model(redacted)", fmt.Sprintf(verb, model))
		type private struct {
			print        Print
			model        Model
			printPointer *Print
			modelPointer *Model
		}
		assert.Less(t, len(fmt.Sprintf(verb, private{*prints[0], *model, prints[0], model})), 500, "only types and addresses")
	}
}

func TestZeroValuesMatchNothing(t *testing.T) {
	prints := trainingPrints(t, MinTraining)
	assert.Zero(t, Similarity(&Print{}, prints[0]))
	_, err := new(Model).Embed(prints[0])
	require.ErrorIs(t, err, ErrUnknownFinger)
	_, err = mustTrain(t, prints).Embed(&Print{})
	require.ErrorIs(t, err, ErrUnknownFinger)
}
