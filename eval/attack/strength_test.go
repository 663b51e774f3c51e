package attack

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/server"
)

func TestKeyAndTemplateGiveTheFace(t *testing.T) {
	slow.Skip(t)
	embeddings, identities := generated(64, 200, 4)
	for scheme, least := range map[string]float64{
		"sign": 0.99, "cosine": 0.99, "euclidean": 0.99, "grp": 0.98, "urp": 0.95, "urp:p=3": 0.95, "abh": 0.99,
		"biohash":              0.7, // one bit for each value cannot give much above sqrt(2/π)
		"cosine:proj=gaussian": 0.99, "cosine:d=4": 0.99, "euclidean:norm=false,c=2,m=2": 0.99,
	} {
		got := inverted(targets(t, embeddings, identities, Options{Victims: MinVictims, FMR: 1e-3}, scheme)[0])
		assert.Greater(t, got.RecoveredCosine, least, scheme)
		assert.True(t, got.SuccessRate == 1 || scheme == "biohash", scheme)
		assert.True(t, got.BeatsBaseline && got.Leaks, scheme)
	}
}

func TestPublicProjectionsGiveTheFace(t *testing.T) {
	slow.Skip(t)
	embeddings, identities := generated(64, 200, 13)
	target, found := targets(t, embeddings, identities, Options{Victims: MinVictims}, "cosine")[0], new(Report)
	target.attackSignIns(found, stolenKey(target), target.open(target.lock(guessedKeys, 0)))
	assert.Greater(t, found.result(t, "public-projections ×10").RecoveredCosine, 0.9)
	assertLearnsNothing(t, found, "sign-ins ×100", "public-projections ×100")
}

func TestTheShuffleHidesTheHadamardStructure(t *testing.T) {
	slow.Skip(t)
	embeddings, identities := generated(300, MinPeople, maxSignIns+enrolSamples)
	found := new(Report)
	targets(t, embeddings, identities, Options{}, "sign")[0].attackStructure(found)
	require.Len(t, found.Structure, 2)
	assert.Less(t, found.Structure[0].MaskShare, 0.53)
	assert.Greater(t, found.Structure[1].MaskShare, 0.7, "with the order known")
}

// A server must learn scores, and they are a trait of the person wherever some faces vary more than others.
func TestSpreadLinksPeopleWhoVaryUnequally(t *testing.T) {
	source := synthetic.New(1, 64)
	var embeddings []vector
	var identities []string
	for who := range 40 {
		for _, sample := range source.People(1, 16, 0.5+0.01*float64(who))[0] {
			embeddings, identities = append(embeddings, sample), append(identities, string(rune('A'+who)))
		}
	}
	target, found := targets(t, embeddings, identities, Options{}, "sign:k=2048")[0], new(Report)
	target.attackLinks(found, stolenKey(target))
	require.Equal(t, linkBySpread.Name, found.Links[3].Attack)
	assert.True(t, found.Links[3].Leaks, "%+v", found.Links[3])
}

func TestInterrogationStopsAtTheCap(t *testing.T) {
	p := &prior{axes: matrix{{1, 0}, {0, 1}}, mean: vector{0, 0}, variance: vector{0.5, 0.5}, length: 1}
	asked := 0
	p.given(vector{1, 0}, 0.7).interrogate(0.4, 0.01, 7, rand.New(rand.NewPCG(1, 1)), func(vector) bool {
		asked++
		return asked%3 != 0
	})
	assert.Equal(t, 3*7, asked)
}

func TestThePermutationTestIsFairAndSensitive(t *testing.T) {
	const n, trials = 32, 200
	rng := rand.New(rand.NewPCG(1, 2))
	likeness := func(leak float32) (m matrix) {
		for i := range n {
			m = append(m, randomVector(rng, n))
			m[i][i] += leak
		}
		return m
	}
	var alarms []bool
	for range trials {
		alarms = append(alarms, pairingPValue(likeness(0), rng) <= 0.1)
	}
	assert.InDelta(t, 0.1, share(alarms), 0.06)
	assert.LessOrEqual(t, pairingPValue(likeness(1.2), rng), Significance)
	assert.InDelta(t, 1, pairingPValue(matrix{{1, 2}, {1, 2}}, rng), 0, "one guess for everyone")
}

func TestAttacksOnLFW(t *testing.T) {
	embeddings, identities := lfw(t)
	all := targets(t, embeddings, identities, Options{Seed: 1, Store: store(t)}, "sign", "cosine", "euclidean", "grp")
	var recovered []any
	for n, least := range []float64{0.95, 0.95, 0.95, 0.8} {
		recovered = append(recovered, inverted(all[n]).RecoveredCosine)
		assert.Greater(t, recovered[n], least, all[n].profile.String())
	}
	manual.Says(t, "evaluation.md", "also fits the population | %.2f | %.2f | %.2f | %.2f |", recovered...)

	jiang, found := all[1], new(Report)
	jiang.attackSignIns(found, stolenKey(jiang), jiang.open(jiang.lock(guessedKeys, 0)))
	jiangsPublic := found.result(t, "public-projections ×10").RecoveredCosine
	assert.Greater(t, jiangsPublic, 0.8)

	sign, found := all[0], new(Report)
	stolen, guessed := stolenKey(sign), sign.open(sign.lock(guessedKeys, 0))
	sign.attackStolen(found, stolen, guessed)
	sign.attackSignIns(found, stolen, guessed)
	sign.attackStatistics(found)
	require.NoError(t, sign.attackRecords(t.Context(), found, server.GenerateSecret()))
	assertLearnsNothing(t, found, "template-alone", "iterative")
	assertLearnsNothing(t, found, "sign-ins ×100", "public-projections ×100")
	assertLearnsNothing(t, found, "statistics ×100", "known-inputs")
	assertLearnsNothing(t, found, "sealed-record", "unsealed-record")
	manual.Says(t, "evaluation.md", "no token | %.2f | %.2f |", found.result(t, "public-projections ×10").RecoveredCosine, jiangsPublic)

	targets(t, embeddings, identities, Options{Seed: 1, Victims: 200}, "sign")[0].attackStructure(found)
	assert.Less(t, found.Structure[0].MaskShare, 0.53)
	assert.Greater(t, found.Structure[1].MaskShare, 0.7)
	manual.Says(t, "evaluation.md", "| %.1f%% of mask pairs right | Order of positions known: %.0f%% |",
		100*found.Structure[0].MaskShare, 100*found.Structure[1].MaskShare)
}
