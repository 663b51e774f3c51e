package fingerprint

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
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

func mustRead(tb testing.TB, file []byte) []*Print {
	tb.Helper()
	prints, err := Read(bytes.NewReader(file))
	require.NoError(tb, err)
	return prints
}

func mustEmbed(tb testing.TB, minutiae []Minutia) []float32 {
	tb.Helper()
	vector, err := Embed(mustPrint(tb, minutiae))
	require.NoError(tb, err)
	return vector
}

func testFile(tb testing.TB, name string) []byte {
	tb.Helper()
	file, err := os.ReadFile("testdata/" + name)
	require.NoError(tb, err)
	return file
}

func turned(minutiae []Minutia, degrees float64) []Minutia {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return mapped(minutiae, func(m Minutia) Minutia {
		return Minutia{cos*m.X + sin*m.Y, cos*m.Y - sin*m.X, math.Mod(m.Degrees+degrees, 360)}
	})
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

// printOf is what someone can make of a training print who has the model file.
func printOf(code *cylinderCode) *Print {
	i := &impression{code: *code}
	i.described.Do(func() {})
	return &Print{hide(i)}
}

// scattered returns minutiae at random, as no finger has them.
func scattered(seed uint64, count, width, height int) (minutiae []Minutia) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for range count {
		minutiae = append(minutiae, Minutia{float64(rng.IntN(width)), float64(rng.IntN(height)), float64(rng.IntN(360))})
	}
	return minutiae
}

func pairsIn(p *Print) int64 { return tables().effectiveCount(tables().pairsOf(p.points())) }

func withoutBallast(p *Print) []float32 {
	return unitVector(tables().spectrum(tables().pairsOf(p.points())))
}
