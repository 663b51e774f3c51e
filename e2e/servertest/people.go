package servertest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/embedfile"
)

// FortyPeople returns ten samples of each, to suit Policy: ORL's if they are at hand, and generated ones otherwise.
func FortyPeople(t *testing.T) [][][]float32 {
	if !realdata.AtHand(t) {
		return synthetic.New(1, Policy.Dim).People(40, 10, 0.7)
	}
	rows, identities, err := embedfile.ReadLabeled(realdata.Path(t, "orl-mobilefacenet-512.npy"), realdata.Path(t, "orl.labels.txt"))
	require.NoError(t, err)
	for i, identity := range identities {
		require.Equal(t, identities[i-i%10], identity, "each person's ten rows are together")
	}
	require.Len(t, rows, 400)
	return slices.Collect(slices.Chunk(rows, 10))
}
