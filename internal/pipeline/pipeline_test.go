package pipeline

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/internal/kernel"
)

func specOf(t *testing.T, text string, dim int) Spec {
	spec, err := ParseSpec(text)
	require.NoError(t, err)
	spec, err = spec.Resolve(dim)
	require.NoError(t, err)
	return spec
}

func packed(layout *Layout, symbols []int16) []uint64 {
	words := make([]uint64, layout.planes()*layout.planeWords())
	for plane := range layout.planes() {
		layout.packPlane(words[plane*layout.planeWords():], symbols, uint(plane))
	}
	return words
}

func TestJiangFigure3(t *testing.T) {
	layout := specOf(t, "cosine:k=9,d=3,m=3", 2).Layout()
	projections := make([]int16, 2*kernel.Lanes)
	for i, bit := range []int16{0, 1, 0, 1, 1, 0, 1, 0, 1} {
		projections[layout.Projection(i/3, i%3)] = -bit
	}
	symbols := make([]int16, kernel.Lanes)
	require.NoError(t, signBits{&layout}.quantise(symbols, projections, nil))
	assert.Equal(t, []int16{2, 6, 5}, symbols[:3])

	token := mask{a: make([]int16, kernel.Lanes), b: make([]int16, kernel.Lanes)}
	copy(token.a, []int16{2, 5, 7})
	copy(token.b, []int16{3, 1, 6})
	left := (&Transform{layout: layout, mask: token}).maskAndPack(new(workspace), symbols, 0)
	assert.Equal(t, packed(&layout, []int16{1, 1, 2}), left)
	assert.InDelta(t, 1.0/3, layout.Score(left, packed(&layout, []int16{0, 0, 2})), 0)
}

func TestGroupScoreCountsGroups(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		groups, size, depth := 1+rng.IntN(3), 4+rng.IntN(160), 1+rng.IntN(3)
		layout := specOf(t, fmt.Sprintf("abh:s=%d,u=%d,b=%d,t=%d", groups, size, depth, size/2), 2).Layout()
		a, b, equal := make([]int16, layout.Symbols), make([]int16, layout.Symbols), make([]int, groups)
		for i := range a {
			a[i] = int16(rng.IntN(layout.Modulus))
			if b[i] = a[i]; rng.IntN(2) == 0 {
				b[i] ^= 1 << rng.IntN(depth)
			} else {
				equal[i/size]++
			}
		}
		passed := 0
		for _, count := range equal {
			if count > size/2 {
				passed++
			}
		}
		assert.InDelta(t, float64(passed)/float64(groups), layout.Score(packed(&layout, a), packed(&layout, b)), 0)
	}
}

func TestMaskIsAUniformPermutation(t *testing.T) {
	for m, units := range map[int][]int16{3: {1, 2}, 12: {1, 5, 7, 11}, 16: {1, 3, 5, 7, 9, 11, 13, 15}} {
		const symbols = 64_000
		drawn := newMask(newStream("mask", []byte("key"), "profile"), &Layout{Symbols: symbols, Modulus: m})
		counts := map[[2]int16]int{}
		for i := range symbols {
			counts[[2]int16{drawn.a[i], drawn.b[i]}]++
		}
		want := float64(symbols) / float64(m*len(units))
		require.Len(t, counts, m*len(units))
		for pair, count := range counts {
			assert.Contains(t, units, pair[0])
			assert.InDelta(t, want, count, 4.5*math.Sqrt(want))
		}
	}
}

func TestShuffleSendsABitAnywhere(t *testing.T) {
	const keys = 20_000
	for _, symbols := range []int{128, 300, 5000, 8192} {
		var byWord [128]float64
		var byBit [64]float64
		for key := range keys {
			order := newShuffle(newStream("projection", []byte{byte(key), byte(key >> 8)}, ""), symbols)
			plane := make([]uint64, roundUp(symbols, kernel.ChunkSize)/64)
			plane[1] = 1 << 5
			order.apply(plane, new(workspace))
			word := slices.IndexFunc(plane, func(w uint64) bool { return w != 0 })
			byWord[word]++
			byBit[bits.TrailingZeros64(plane[word])]++
		}
		words := symbols / 128 * 2
		for _, count := range byWord[:words] {
			// Where the half is no power of two, its words are reached by one path or by two.
			assert.InEpsilon(t, float64(keys/words), count, 0.6, "%d symbols", symbols)
		}
		for _, count := range byBit {
			assert.InEpsilon(t, keys/64.0, count, 0.25, "%d symbols", symbols)
		}
	}
}

func TestBioHashProjectionsAreOrthonormal(t *testing.T) {
	const dim = 128
	for _, text := range []string{"biohash", "biohash:proj=gaussian"} {
		transform := New(specOf(t, text, dim), dim, "profile", []byte("key"), nil)
		var rows [dim][dim]float64
		for j := range dim {
			basis := make([]float32, dim)
			basis[j] = 1
			w := new(workspace)
			require.NoError(t, transform.load(w, basis))
			projections := transform.project(w)
			for i := range rows {
				rows[i][j] = float64(projections[i]) / Unit / math.Sqrt(dim)
			}
		}
		for i := range rows {
			assert.InDelta(t, 1, dot(rows[i][:], rows[i][:]), 0.03)
			for j := range i {
				assert.InDelta(t, 0, dot(rows[i][:], rows[j][:]), 0.03)
			}
		}
	}
}
