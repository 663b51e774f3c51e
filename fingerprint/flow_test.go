//go:build !js

package fingerprint

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/faceveil/faceveil/protocol"
)

// inventedOn returns a print with the ridge flow of the given one, and other minutiae.
func inventedOn(minutiae []Minutia, rng *rand.Rand) (invented []Minutia) {
	for range 50 {
		near := minutiae[rng.IntN(len(minutiae))]
		x, y := near.X+25*rng.NormFloat64(), near.Y+25*rng.NormFloat64()
		var flow complex128 // at twice the angle, as a ridge has no front
		for _, m := range minutiae {
			remoteness := (m.X-x)*(m.X-x) + (m.Y-y)*(m.Y-y) + 100
			flow += cmplx.Rect(1/(remoteness*remoteness), m.Degrees*math.Pi/90)
		}
		degrees := near.Degrees + math.Remainder(cmplx.Phase(flow)*90/math.Pi-near.Degrees, 180)
		invented = append(invented, Minutia{x, y, math.Mod(degrees, 360)})
	}
	return invented
}

// flowGuesses returns ten vectors from someone who makes up for knowing few fingers by inventing thousands with their
// ridge flow. They are the principal axes of those, each both ways round.
func flowGuesses(known []printSet) (guesses [][]float32) {
	const inventions, rounds = 14_000, 12
	all, rng := slices.Concat(known...), rand.New(rand.NewPCG(5, 0))
	vectors := blas32.General{Cols: Dim, Stride: Dim, Data: make([]float32, 0, inventions*Dim)}
	for i := range inventions {
		if vector := guessOf(inventedOn(all[i%len(all)].minutiae(), rng)); vector != nil {
			vectors.Rows, vectors.Data = vectors.Rows+1, append(vectors.Data, vector...)
		}
	}
	dense := func(values []float32) blas32.Vector { return blas32.Vector{N: len(values), Inc: 1, Data: values} }
	for n := range protocol.MaxFailuresInARow / 2 {
		axis, along := dense(slices.Clone(vectors.Data[n*Dim:][:Dim])), dense(make([]float32, vectors.Rows))
		for range rounds {
			blas32.Gemv(blas.NoTrans, 1, vectors, axis, 0, along)
			blas32.Gemv(blas.Trans, 1, vectors, along, 0, axis)
			for _, earlier := range guesses {
				blas32.Axpy(-blas32.Dot(axis, dense(earlier)), dense(earlier), axis)
			}
			blas32.Scal(1/blas32.Nrm2(axis), axis)
		}
		opposite := dense(slices.Clone(axis.Data))
		blas32.Scal(-1, opposite)
		guesses = append(guesses, axis.Data, opposite.Data)
	}
	return guesses
}
