package eval

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDigestFollowsValuesAndPeopleButNotNames(t *testing.T) {
	digest := func(last float32, identities ...string) string {
		data, err := NewDataset([][]float32{{1, 2}, {3, 4}, {5, last}}, identities)
		require.NoError(t, err)
		return data.Digest()
	}
	assert.Equal(t, digest(6, "a", "a", "b"), digest(6, "x", "x", "y"))
	all := []string{digest(6, "a", "a", "b"), digest(7, "a", "a", "b"), digest(6, "a", "b", "b")}
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(all))), 3)
}

func TestFileNamesCannotSteerAPageOrAPolicysNote(t *testing.T) {
	const name, shown = "a\x1b\n\xff\u202e.npy", "a\uFFFD\uFFFD\uFFFD\uFFFD.npy"
	assert.Equal(t, "Input: "+shown+", digest 0.", Input{Embeddings: name, Digest: "0"}.String())
	assert.Contains(t, (&Policy{Name: name}).String(), shown)
}
