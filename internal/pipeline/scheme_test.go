package pipeline

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachSchemeHasItsFile(t *testing.T) {
	files, err := filepath.Glob("scheme_*.go")
	require.NoError(t, err)
	var want []string
	for _, name := range Names() {
		want = append(want, "scheme_"+name+".go")
	}
	assert.ElementsMatch(t, want, slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }))
}

func TestParametersSurviveTheirText(t *testing.T) {
	for _, scheme := range schemes {
		described := scheme.describe()
		require.LessOrEqual(t, len(described.parameters), maxParameters, described.name)
		for _, p := range described.parameters {
			values := []int{p.least, p.least + 1, p.most - 1, p.most}
			if p.words != nil {
				values = []int{0, len(p.words) - 1}
			} else {
				assert.Positive(t, p.least, "zero stands for the preset of %s in %s", p.name, described.name)
			}
			for _, value := range values {
				spec, err := ParseSpec(described.name + ":" + p.name + "=" + p.format(value))
				require.NoError(t, err)
				assert.Equal(t, value, spec.Get(p.name), spec.String())
			}
		}
	}
}

func TestWhatServersAcceptAndWhoseScoresAreKnown(t *testing.T) {
	var servable, known []string
	for _, name := range Names() {
		spec := specOf(t, name, 128)
		if spec.Servable() {
			servable = append(servable, name)
		}
		if _, ok := spec.MeanScore(0.5); ok {
			known = append(known, name)
		}
	}
	assert.Equal(t, []string{"sign", "cosine", "euclidean", "grp", "urp"}, servable)
	assert.Equal(t, []string{"sign", "cosine", "euclidean", "grp", "biohash"}, known)
}

// The preset multiplies pairs, which tie often in an embedding of few distinct values.
func TestLargestProductTakesTheFirstOfEquals(t *testing.T) {
	quantiser := largestProduct{entries: []uint16{0, 1, 2, 2, 1, 1, 3, 3}, window: 4, order: 2}
	symbols := make([]int16, 1)
	require.NoError(t, quantiser.quantise(symbols, nil, &fixed{values: []int32{1, 3, -3, 2}}))
	assert.EqualValues(t, 1, symbols[0])
}
