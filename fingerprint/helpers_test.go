package fingerprint

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/synthetic"
)

func touch(finger, impression int) []Minutia {
	var minutiae []Minutia
	for _, m := range synthetic.Touch(finger, impression) {
		minutiae = append(minutiae, Minutia(m))
	}
	return minutiae
}

func mustPrint(tb testing.TB, minutiae []Minutia) *Print {
	tb.Helper()
	p, err := NewPrint(minutiae)
	require.NoError(tb, err)
	return p
}

// trainingPrints returns impressions 1 to 3 of fingers 0 and up.
func trainingPrints(tb testing.TB, count int) []*Print {
	tb.Helper()
	prints := make([]*Print, count)
	for i := range prints {
		prints[i] = mustPrint(tb, touch(i/3, 1+i%3))
	}
	return prints
}

func mustTrain(tb testing.TB, prints []*Print) *Model {
	tb.Helper()
	model, err := Train(tb.Context(), prints, nil)
	require.NoError(tb, err)
	return model
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}
