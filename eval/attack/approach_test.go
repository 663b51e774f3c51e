package attack

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
)

func TestEverySchemeHasAnApproach(t *testing.T) {
	assert.ElementsMatch(t, core.SchemeNames(), slices.Collect(maps.Keys(approaches)))
	for name, a := range approaches {
		assert.True(t, a.channel != nil && a.reads != nil && a.formulas != nil, name)
	}
}

func TestASchemeWithoutAnApproachIsRefused(t *testing.T) {
	all := maps.Clone(approaches)
	t.Cleanup(func() { approaches = all })
	delete(approaches, "grp")
	embeddings, identities := generated(16, MinPeople, 4)
	_, err := Run(t.Context(), embeddings, identities, schemes(t, "sign", "grp"), Options{})
	require.ErrorContains(t, err, "no attack is written for scheme grp")
}
