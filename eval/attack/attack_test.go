package attack

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/eval"
)

var defaults struct {
	sync.Once
	report *Report
}

// defaultsAttacked is one whole run against the default scheme, on generated people.
func defaultsAttacked(t *testing.T) *Report {
	slow.Skip(t)
	defaults.Do(func() {
		embeddings, identities := generated(64, 300, 12)
		var err error
		defaults.report, err = Run(t.Context(), embeddings, identities, schemes(t, "sign"), Options{Seed: 1, FMR: 1e-3, Store: store(t)})
		require.NoError(t, err)
	})
	require.NotNil(t, defaults.report)
	return defaults.report
}

func TestATemplateAloneGivesNothing(t *testing.T) {
	assertLearnsNothing(t, defaultsAttacked(t), "template-alone", "iterative")
}

func TestSignInsGiveNoFace(t *testing.T) {
	r := defaultsAttacked(t)
	for _, count := range []string{" ×2", " ×10", " ×30", " ×100"} {
		assertLearnsNothing(t, r, "sign-ins"+count, "public-projections"+count)
	}
	assertLearnsNothing(t, r, "statistics ×100", "known-inputs")
}

func TestASealedRecordGivesNothing(t *testing.T) {
	r := defaultsAttacked(t)
	assertLearnsNothing(t, r, "sealed-record", "unsealed-record")
	assert.Greater(t, r.result(t, "unsealed-record").RecoveredCosine, 0.99)
}

func TestCredentialsLinkOnlyThroughKeysOrProjections(t *testing.T) {
	links := defaultsAttacked(t).Links
	require.Len(t, links, 7)
	for _, link := range links {
		isControl := slices.Contains(link.Knows, "key") || slices.Contains(link.Knows, "projections")
		assert.Equal(t, isControl, link.Leaks, "%+v", link)
	}
}

func TestVerdictsSharpenAPassingSample(t *testing.T) {
	got := defaultsAttacked(t).result(t, "verdicts")
	assert.True(t, got.BeatsBaseline)
	assert.Greater(t, got.RecoveredCosine, 0.95)
}

func TestCraftedProbesPassMoreThanTheMean(t *testing.T) {
	r := defaultsAttacked(t)
	ten, hundred := r.result(t, "crafted-probes ×10"), r.result(t, "crafted-probes ×100")
	assert.Greater(t, ten.SuccessRate, ten.BaselineSuccessRate)
	assert.Greater(t, hundred.SuccessRate, max(ten.SuccessRate, 100*r.FMR))
}

func TestThePapersOwnAttacks(t *testing.T) {
	r := defaultsAttacked(t)
	assert.Greater(t, r.result(t, "similarity").RecoveredCosine, 0.9)
	assert.Greater(t, r.result(t, "record-multiplicity").RecoveredCosine, r.result(t, "iterative").RecoveredCosine)
	for _, claim := range r.Claims {
		assert.Greater(t, claim.ClaimedBits, 300.0, "%+v", claim)
		assert.Equal(t, claim.Analysis != "brute force", claim.Passes > 0, "%+v", claim)
	}
}

func TestFormulasGiveThePapersFigures(t *testing.T) {
	at := func(text string, dim int, minScore float64) formulas {
		profile, spec, err := resolve(schemes(t, text)[0], dim)
		require.NoError(t, err)
		return approaches[spec.Name()].formulas(&target{profile: profile, spec: spec, layout: spec.Layout(), minScore: minScore})
	}
	jiang, jin := at("euclidean", 512, 0.836), at("urp", 299, 0.11)
	for want, got := range map[float64]formula{
		5000: at("cosine", 512, 0.5).inversion, 7925: jiang.bruteForce, 2605: jiang.embeddings, 4180: jiang.falseAccept,
		3588: jin.inversion, 4200: jin.bruteForce, 462: jin.falseAccept, 252: jin.birthday,
	} {
		assert.InDelta(t, want, got.log2, 0.6, got.text)
	}
}

func TestOutputs(t *testing.T) {
	r := defaultsAttacked(t)
	var text, page bytes.Buffer
	require.NoError(t, r.WriteText(&text))
	require.NoError(t, r.WriteHTML(&page))
	assert.True(t, strings.HasPrefix(text.String(), "Verdict: too easy to guess.\n"), text.String())
	assert.Less(t, strings.Index(page.String(), "Verdict: "), strings.Index(page.String(), "Input: "))
	assert.Equal(t, 2, strings.Count(page.String(), "<svg"))
	for _, attack := range Attacks() {
		assert.Contains(t, text.String(), "\n"+attack.Name+" ")
		assert.Subset(t, []string{"key", "template", "record", "probes", "projections"}, attack.Knows)
	}
}

func TestTheAttackedTemplatesAreCores(t *testing.T) {
	embeddings, identities := generated(32, MinPeople, 2)
	for _, target := range targets(t, embeddings, identities, Options{}, core.SchemeNames()...) {
		key := eval.Key(1, 1)
		protector, err := core.NewProtector(key, target.profile)
		require.NoError(t, err)
		made, err := protector.Protect(embeddings[0])
		require.NoError(t, err)
		binary, err := made.MarshalBinary()
		require.NoError(t, err)
		payload := target.layout.AppendPayload(nil, target.lockOf(key.Bytes(), key.Bytes()).protect(embeddings[0]))
		assert.True(t, bytes.HasSuffix(binary, payload), target.profile.String())
	}
}

func TestAttackerAndVictimsAreDifferentPeople(t *testing.T) {
	embeddings, identities := generated(16, 31, 3)
	p := targets(t, embeddings, identities, Options{}, "sign")[0].population
	require.Len(t, p.victims, 16)
	require.Len(t, p.known, 15)
	for _, victim := range p.victims {
		for _, known := range p.known {
			assert.NotSubset(t, known.samples, victim.samples[:1])
		}
	}
}

func TestOddInputsGiveRepeatableNumbers(t *testing.T) {
	slow.Skip(t)
	scaled := func(factor float64) func(int, vector) vector {
		return func(_ int, row vector) vector { return withLength(row, factor) }
	}
	for name, c := range map[string]struct {
		dim    int
		scheme string
		change func(row int, embedding vector) vector
	}{
		"two values":       {2, "urp:l=8", scaled(1)},
		"huge":             {9, "sign:k=1", scaled(1e35)},
		"tiny":             {9, "grp:l=4,q=3", scaled(1e-35)},
		"lengths":          {9, "euclidean:k=64,c=0.01,norm=false", scaled(7)},
		"everyone the one": {3, "cosine:k=32", func(int, vector) vector { return vector{1, 2, 3} }},
		"mean of zero":     {2, "biohash", func(row int, _ vector) vector { return vector{float32(1 - row%2*2), 0} }},
	} {
		embeddings, identities := generated(c.dim, MinPeople, 2)
		for row := range embeddings {
			embeddings[row] = c.change(row, embeddings[row])
		}
		var encoded [2]string
		for n := range encoded {
			r, err := Run(t.Context(), embeddings, identities, schemes(t, c.scheme), Options{Seed: 3})
			require.NoError(t, err, name)
			text, err := json.Marshal(r) // fails on NaN
			require.NoError(t, err, name)
			require.NoError(t, r.WriteHTML(new(bytes.Buffer)), name)
			encoded[n] = string(text)
		}
		assert.Equal(t, encoded[0], encoded[1], name)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	embeddings, identities := generated(300, MinPeople, 2)
	refusal := func(rows int, options Options, texts ...string) error {
		_, err := Run(t.Context(), embeddings[:rows], identities[:rows], schemes(t, texts...), options)
		return err
	}
	require.ErrorContains(t, refusal(38, Options{}, "sign"), "name 19 people")
	require.ErrorContains(t, refusal(0, Options{}, "sign"), "fewer than two people")
	require.ErrorContains(t, refusal(40, Options{}), "no scheme")
	require.ErrorContains(t, refusal(40, Options{Victims: 3}, "sign"), "victims must be from 10")
	require.ErrorContains(t, refusal(40, Options{FMR: 2}, "sign"), "FMR must be a fraction")
	require.ErrorContains(t, refusal(40, Options{}, "sign:k=500000"), "too large to attack")
	embeddings[7] = withLength(embeddings[7], 5000)
	require.ErrorContains(t, refusal(40, Options{}, "euclidean:norm=false"), "raise c")

	ctx, cancel := context.WithCancel(t.Context())
	_, err := Run(ctx, embeddings, identities, schemes(t, "biohash"), Options{Progress: func(float64) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
}
