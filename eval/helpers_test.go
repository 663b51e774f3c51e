package eval

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/synthetic"
)

func datasetOf(tb testing.TB, people [][][]float32) *Dataset {
	var rows [][]float32
	var identities []string
	for person, samples := range people {
		for _, sample := range samples {
			rows, identities = append(rows, sample), append(identities, fmt.Sprint(person))
		}
	}
	data, err := NewDataset(rows, identities)
	require.NoError(tb, err)
	return data
}

// generated returns people whose genuine and impostor scores overlap.
func generated(tb testing.TB, people, samples int) *Dataset {
	return datasetOf(tb, synthetic.New(1, 64).People(people, samples, 0.45))
}

// realSet returns a set such as "lfw-dlib-128", and skips the test without it.
func realSet(tb testing.TB, name string) *Dataset {
	data, err := NewDataset(realdata.Labeled(tb, name))
	require.NoError(tb, err)
	return data
}

func schemeOf(tb testing.TB, text string) core.Scheme {
	scheme, err := core.ParseScheme(text)
	require.NoError(tb, err)
	return scheme
}
