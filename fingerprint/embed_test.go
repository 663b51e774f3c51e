package fingerprint

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
)

// referenceVector is the method in floating point, as a sum over ordered pairs.
func referenceVector(minutiae []Minutia) (vector []float32) {
	at := func(m Minutia) complex128 { return complex(m.X, -m.Y) }
	bell := func(offset complex128, sigma float64) float64 {
		return math.Exp(-math.Pow(cmplx.Abs(offset)/sigma, 2) / 2)
	}
	var middle complex128
	for _, m := range minutiae {
		middle += at(m) / complex(float64(len(minutiae)), 0)
	}
	trust := make([]float64, len(minutiae))
	for i, m := range minutiae {
		crowd := 0.0
		for _, other := range minutiae {
			crowd += bell(at(m)-at(other), 13)
		}
		trust[i] = bell(at(m)-middle, 168) / crowd
	}
	for _, h := range harmonics() {
		sums := make([]complex128, h.lastWave+1)
		for i, a := range minutiae {
			for j, b := range minutiae {
				distance, bearing := cmplx.Polar(at(b) - at(a))
				if distance < 10 || distance >= 170 {
					continue
				}
				first, second := a.Degrees*math.Pi/180, b.Degrees*math.Pi/180
				weight := trust[i] * trust[j] * (1 + math.Pow(math.Sin(first-second), 2))
				phase := float64(h.mean+h.spread)/2*first + float64(h.mean-h.spread)/2*second +
					float64(h.bearing)*bearing - float64(h.bearing&1)*math.Pi/2
				for r := h.firstWave; r <= h.lastWave; r++ {
					sums[r] += cmplx.Rect(weight*wave(int(r), distance), phase)
				}
			}
		}
		for _, sum := range sums[h.firstWave:] {
			vector = append(vector, float32(real(sum)), float32(imag(sum)))
		}
	}
	return vector
}

func TestEmbedFollowsTheReference(t *testing.T) {
	minutiae := touch(1, 1)[:28]
	vector, want := withoutBallast(mustPrint(t, minutiae)), referenceVector(minutiae)
	require.Len(t, vector, Dim)
	require.Len(t, want, Dim)
	assert.Greater(t, cosine(want, vector), 0.99)
	assert.NotContains(t, vector, float32(0), "no value is wasted")
}

func TestBallastShrinksTheCosinesOfSmallPrintsOnly(t *testing.T) {
	var small, ample int
	for count := 18; count <= 50; count += 2 {
		p := mustPrint(t, scattered(1, count, 160, 160))
		vector, err := Embed(p)
		require.NoError(t, err)
		if pairs := pairsIn(p); pairs < amplePairs {
			small++
			assert.InDelta(t, math.Sqrt(float64(pairs)/amplePairs), cosine(vector, withoutBallast(p)), 0.02)
		} else {
			ample++
			assert.Equal(t, withoutBallast(p), vector)
		}
	}
	assert.Greater(t, min(small, ample), 2)
}

func TestSmallPrintsShareNoBallast(t *testing.T) {
	for seed := range uint64(10) {
		a, b := scattered(seed, 18, 140, 140), scattered(seed+10, 18, 140, 140)
		assert.InDelta(t, 0, cosine(mustEmbed(t, a), mustEmbed(t, b)), 0.15)
	}
}

func TestPhasorsKeepBothParts(t *testing.T) {
	const most = (enoughPairs + MaxMinutiae) * 2 << factorBits
	for _, z := range [][2]int32{{512, 512}, {-512, 512}, {512, -512}, {-512, -512}, {-1, 0}, {0, -1}} {
		re, im := (newPhasor(z[0], z[1]) * most).parts()
		assert.Equal(t, []int64{int64(z[0]) * most, int64(z[1]) * most}, []int64{re, im})
	}
}

func TestEmbedAllowsForATurnOfTheFinger(t *testing.T) {
	upright := mustEmbed(t, touch(1, 1))
	for _, degrees := range []float64{-30, -5, 15, 30} {
		assert.Greater(t, cosine(upright, mustEmbed(t, turned(touch(1, 1), degrees))), 0.6, "%v degrees", degrees)
	}
}

func TestEmbedRefusesSmallPrints(t *testing.T) {
	var piles []Minutia
	for i, m := range scattered(1, 60, 4, 4) {
		piles = append(piles, Minutia{m.X + float64(i%2*200), m.Y, m.Degrees})
	}
	for name, minutiae := range map[string][]Minutia{
		"few":                   scattered(1, 11, 120, 120),
		"many, but far apart":   scaled(touch(1, 1), 2.9),
		"many, but in a smudge": scattered(1, MaxMinutiae, 45, 45),
		"few, and two piles":    slices.Concat(piles, scattered(2, 6, 200, 100)),
	} {
		_, err := Embed(mustPrint(t, minutiae))
		require.ErrorIs(t, err, ErrTooSmall, name)
	}
	_, err := Embed(&Print{})
	require.ErrorIs(t, err, ErrTooSmall)
	require.NoError(t, core.CheckEmbedding(mustEmbed(t, scattered(1, 18, 160, 160))))
}
