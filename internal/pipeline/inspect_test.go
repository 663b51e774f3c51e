package pipeline

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/internal/kernel"
)

// inspectedSymbol computes a symbol from nothing but what the inspector shows.
func inspectedSymbol(spec Spec, in *Inspector, offsets []float64, x, projections []float32, i int) (symbol int) {
	var values []float64
	for n := range in.layout.Depth {
		values = append(values, float64(projections[in.layout.Projection(i, n)]))
	}
	switch quantiser := in.quantiser.(type) {
	case *cells:
		return int(math.Floor(values[0]*1000/float64(spec.Get("c"))+offsets[i])) % in.layout.Modulus
	case *largestProduct:
		for pair := range slices.Chunk(in.Factors()[2*quantiser.window*i:][:2*quantiser.window], 2) {
			values = append(values, float64(x[pair[0]]*x[pair[1]]))
		}
		return slices.Index(values, slices.Max(values))
	case largest:
		return slices.Index(values, slices.Max(values))
	}
	for _, value := range values {
		if symbol *= 2; value < 0 {
			symbol++
		}
	}
	return symbol % in.layout.Modulus
}

func TestInspectorExplainsEverySymbol(t *testing.T) {
	const dim = 100
	x, rng := make([]float32, dim), rand.New(rand.NewPCG(1, 2))
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	for _, text := range append(Names(), "sign:k=77", "sign:k=700,proj=gaussian", "cosine:d=5,m=12", "euclidean:c=0.5,m=2") {
		spec := specOf(t, text, dim)
		in := Inspect(New(spec, dim, text, []byte("projections"), []byte("mask")))
		words, err := in.Apply(x)
		require.NoError(t, err)
		projections, err := in.Projections(x)
		require.NoError(t, err)
		var offsets []float64
		if _, hasCells := in.quantiser.(*cells); hasCells {
			offsets = in.Offsets()
		}
		wrong := 0
		for i, symbol := range in.Unmask(words) {
			if int(symbol) != inspectedSymbol(spec, in, offsets, x, projections, i) {
				wrong++
			}
		}
		assert.LessOrEqual(t, wrong, 1, "%s: rounding can move one symbol at most", text)
		assert.Equal(t, words, in.layout.Pack(in.layout.Unpack(words)), text)
		assert.Equal(t, words, in.layout.ForcePayload(in.layout.AppendPayload(nil, words)), text)
	}
}

func TestUnshuffledOrderIsTheKernels(t *testing.T) {
	layout := Layout{Symbols: 2*kernel.ChunkSize + 3, Modulus: 2}
	order := layout.UnshuffledOrder()
	for position := range 2 * kernel.ChunkSize {
		require.Equal(t, position-position%512+32*(position%16)+position%512/16, order[position])
	}
	assert.Equal(t, []int{1024, 1025, 1026}, order[1024:])
}
