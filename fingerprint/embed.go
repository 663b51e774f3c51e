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
// Its errors are ErrTooSmall and ErrHuddled. One print gives the same bits on every platform and in every release.
func Embed(p *Print) ([]float32, error) {
	vector, pairs := embedAnySize(p)
	if pairs < fewestPairs {
		return nil, fmt.Errorf("%w: its %d minutiae count as %d pairs, and it needs %d; scan more of the finger",
			ErrTooSmall, len(p.points()), pairs, fewestPairs)
	}
	if err := checkUnits(p.points()); err != nil {
		return nil, err
	}
	return vector, nil
}

// embedAnySize also returns how many pairs the print counts as.
func embedAnySize(p *Print) (vector []float32, count int64) {
	t := tables()
	pairs := t.pairsOf(p.points())
	values, count := t.spectrum(pairs), t.effectiveCount(pairs)
	addBallast(values, p.points(), count)
	return unitVector(values), count
}

func unitVector(values []int64) []float32 {
	vector, length := make([]float32, len(values)), max(lengthOf(values), 1)
	for i, value := range values {
		vector[i] = float32(shortened(value) / length)
	}
	return vector
}

// lengthOf is the same everywhere: each square is exact in a float64, so fusing it with the sum changes nothing.
func lengthOf(values []int64) float64 {
	var squares float64
	for _, value := range values {
		squares += shortened(value) * shortened(value)
	}
	return math.Sqrt(squares)
}

// shortened keeps the 24 bits of a float32.
func shortened(value int64) float64 { return float64(float32(float64(value))) }
