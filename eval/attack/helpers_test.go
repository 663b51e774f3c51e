package attack

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/sqlstore"
)

func lfw(tb testing.TB) ([]vector, []string) { return realdata.Labeled(tb, "lfw-mobilefacenet-512") }

// generated returns people who, like real ones, have a little in common. Without that, no attack could tell
// an embedding from its opposite.
func generated(dim, people, samples int) (embeddings []vector, identities []string) {
	source := synthetic.New(7, dim)
	common := source.Stranger()
	for who, own := range source.People(people, samples, 0.7) {
		for _, sample := range own {
			embeddings, identities = append(embeddings, plus(sample, 0.45, common)), append(identities, fmt.Sprint(who))
		}
	}
	return embeddings, identities
}

func schemes(tb testing.TB, texts ...string) (parsed []core.Scheme) {
	for _, text := range texts {
		scheme, err := core.ParseScheme(text)
		require.NoError(tb, err)
		parsed = append(parsed, scheme)
	}
	return parsed
}

func store(tb testing.TB) server.Store { return servertest.OpenStore(tb, sqlstore.Memory) }

func targets(tb testing.TB, embeddings []vector, identities []string, options Options, texts ...string) []*target {
	prepared, err := prepare(tb.Context(), embeddings, identities, schemes(tb, texts...), options)
	require.NoError(tb, err)
	return prepared
}

func stolenKey(t *target) *opened { return t.open(t.lock(stolenKeys, 0)) }

// inverted is the iterative attack on its own.
func inverted(t *target) Result {
	stolen := stolenKey(t)
	return t.judge(iterative, each(t.count(), func(v int) vector {
		return t.iterate(t.evidence(stolen, stolen.protect(t.victims[v].enrolled)))
	}))
}

// result finds a result by the label that the table gives it.
func (r *Report) result(tb testing.TB, label string) Result {
	tb.Helper()
	i := slices.IndexFunc(r.Results, func(result Result) bool { return result.label() == label })
	require.GreaterOrEqual(tb, i, 0, label)
	return r.Results[i]
}

// assertLearnsNothing checks an attack, and that its control succeeds.
func assertLearnsNothing(tb testing.TB, r *Report, attack, control string) {
	tb.Helper()
	got := r.result(tb, attack)
	assert.False(tb, got.BeatsBaseline || got.Leaks, "%+v", got)
	assert.Less(tb, got.RecoveredCosine, got.BaselineCosine+0.02+2*got.Margin, attack)
	assert.True(tb, r.result(tb, control).Leaks, "%+v", r.result(tb, control))
}
