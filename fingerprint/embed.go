package fingerprint

import (
	"errors"
	"fmt"
	"math"
)

// Dim is the length of the vectors that Embed returns.
const Dim = 4096

// fewestPairs is about what 14 minutiae give. Among fewer, one chance agreement is much of a match.
const fewestPairs = 60

// ErrTooSmall is the refusal of a print that strangers would match too often. Another scan usually cures it.
var ErrTooSmall = errors.New("the print is too small to tell its finger from others")

// Embed returns the vector of a print, of length 1, for the server's built-in policy "fingerprint". It needs no model.
// One print gives the same bits on every platform and in every release.
func Embed(p *Print) ([]float32, error) {
	t := tables()
	pairs := t.pairsOf(p.points)
	if count := t.effectiveCount(pairs); count < fewestPairs {
		return nil, fmt.Errorf("%w: its %d minutiae count as %d pairs, and it needs %d; scan more of the finger",
			ErrTooSmall, len(p.points), count, fewestPairs)
	}
	return unitVector(t.spectrum(pairs)), nil
}

// unitVector is the same everywhere: each square is exact in a float64, so fusing it with the sum changes nothing.
func unitVector(values []int64) []float32 {
	vector := make([]float32, len(values))
	var squares float64
	for i, value := range values {
		vector[i] = float32(float64(value))
		squares += float64(vector[i]) * float64(vector[i])
	}
	length := max(math.Sqrt(squares), 1)
	for i, value := range vector {
		vector[i] = float32(float64(value) / length)
	}
	return vector
}
