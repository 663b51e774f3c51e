package core_test

import (
	"math"
	"math/bits"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/synthetic"
)

func TestBadEmbeddingsNameTheCause(t *testing.T) {
	with := func(i int, value float64) []float32 {
		embedding := slices.Repeat([]float32{0.123}, 37)
		embedding[i] = float32(value)
		return embedding
	}
	for _, scheme := range core.SchemeNames() {
		p := protectorOf(t, 1, scheme, 37)
		for cause, embedding := range map[string][]float32{
			"0 values where 37":    nil,
			"38 values where 37":   make([]float32, 38),
			"all zeros":            slices.Repeat([]float32{float32(math.Copysign(0, -1))}, 37),
			"index 17 is NaN":      with(17, math.NaN()),
			"index 36 is NaN":      with(36, math.NaN()),
			"index 0 is infinite":  with(0, math.Inf(1)),
			"index 35 is infinite": with(35, math.Inf(-1)),
		} {
			_, err := p.Protect(embedding)
			require.ErrorContains(t, err, cause)
			assert.NotContains(t, err.Error(), "0.123")
			_, err = p.Enroll([][]float32{with(0, 1), embedding})
			require.ErrorContains(t, err, cause)
			require.ErrorContains(t, err, "embedding 2 of 2")
		}
		_, err := p.Enroll(nil)
		require.ErrorContains(t, err, "from 1 to 1000")
	}
}

func TestLengthDoesNotMatter(t *testing.T) {
	p, embedding := protectorOf(t, 1, "sign", 299), synthetic.New(1, 299).Stranger()
	for _, factor := range []float32{1e-35, 0.3, 7, 1e38} {
		scaled := slices.Clone(embedding)
		for i := range scaled {
			scaled[i] *= factor
		}
		assert.Greater(t, match(t, protect(t, p, embedding), protect(t, p, scaled)), 0.999)
	}
}

func TestEnrolmentWeighsEachEmbeddingAlike(t *testing.T) {
	p := protectorOf(t, 1, "sign", 3)
	enrolled, err := p.Enroll([][]float32{{1000, 0, 0}, {0, 0.001, 0}})
	require.NoError(t, err)
	assert.InDelta(t, 1, match(t, enrolled, protect(t, p, []float32{1, 1, 0})), 0)
}

func TestOtherKeysAndProfilesShareNothing(t *testing.T) {
	embedding := synthetic.New(1, 128).Stranger()
	template := protect(t, protectorOf(t, 1, "sign", 128), embedding)
	assert.InDelta(t, 0.5, match(t, template, protect(t, protectorOf(t, 2, "sign", 128), embedding)), 0.025)

	renamed, err := core.NewProtector(keyNumber(t, 1), core.Profile{Model: "tess", Dim: 128})
	require.NoError(t, err)
	other := protect(t, renamed, embedding)
	_, err = core.Match(template, other)
	require.ErrorIs(t, err, core.ErrProfileMismatch)
	_, err = core.Match(template, core.Template{})
	require.ErrorContains(t, err, "empty")

	a, _ := template.MarshalBinary()
	b, _ := other.MarshalBinary()
	differing := 0
	for i := len(a) - 1024; i < len(a); i++ {
		differing += bits.OnesCount8(a[i] ^ b[i])
	}
	assert.InDelta(t, 0.5, float64(differing)/8192, 0.025)
}

// Protectors share their working memory, so none may see what another left there.
func TestProtectorsRunSideBySide(t *testing.T) {
	var running sync.WaitGroup
	for i, scheme := range append(core.SchemeNames(), "cosine:k=99,proj=gaussian") {
		dim := 500 - 61*i
		p, embedding := protectorOf(t, 1, scheme, dim), synthetic.New(1, dim).Stranger()
		given, want := slices.Clone(embedding), textOf(t, protect(t, p, embedding))
		for range 3 {
			running.Go(func() {
				for range 50 {
					template, _ := p.Protect(embedding)
					text, _ := template.MarshalText()
					assert.Equal(t, want, string(text))
				}
				assert.Equal(t, given, embedding)
			})
		}
	}
	running.Wait()
}

func TestProtectAllocatesOnce(t *testing.T) {
	p, embedding := protectorOf(t, 1, "sign", 512), synthetic.New(1, 512).Stranger()
	fewest := math.Inf(1)
	// The fewest of several runs, since the race detector makes a pool drop its memory at random.
	for range 20 {
		fewest = min(fewest, testing.AllocsPerRun(1, func() { _, _ = p.Protect(embedding) }))
	}
	assert.LessOrEqual(t, fewest, 1.0)
}
