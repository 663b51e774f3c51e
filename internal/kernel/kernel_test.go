package kernel

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func random[T int16 | int32 | uint64 | byte](rng *rand.Rand, n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(rng.Uint64())
	}
	return values
}

func below(rng *rand.Rand, n, limit int) []int16 {
	values := make([]int16, n)
	for i := range values {
		values[i] = int16(rng.IntN(limit))
	}
	return values
}

// eachTwin checks the plain kernels and the ones in use against one formula, so they equal each other too.
func eachTwin(t *testing.T, check func(t *testing.T, k kernels, rng *rand.Rand)) {
	for _, k := range []kernels{plainKernels(), active} {
		t.Run(k.name, func(t *testing.T) { check(t, k, rand.New(rand.NewPCG(1, 2))) })
	}
}

func hadamardEntry(i, j int) int32 { return 1 - 2*int32(bits.OnesCount(uint(i&j))%2) }

func TestPeakAndScale(t *testing.T) {
	eachTwin(t, func(t *testing.T, k kernels, rng *rand.Rand) {
		for _, n := range []int{1, 2, 3, 15, 16, 17, 127, 299, 4095, 4096} {
			x, want := make([]float32, n), make([]int32, n)
			var peak float32
			var energy uint64
			for i := range x {
				x[i] = 2*rng.Float32() - 1
				if n == 4096 {
					x[i] = 0.99999
				}
				peak = max(peak, x[i], -x[i])
				want[i] = int32(float64(x[i]) * (1 << 15))
				energy += uint64(want[i]) * uint64(want[i])
			}
			got := make([]int32, n)
			require.Equal(t, math.Float32bits(peak), k.peak(x))
			require.Equal(t, energy, k.scale(got, x, 1<<7, 1<<8))
			require.Equal(t, want, got)

			x[rng.IntN(n)] = float32(math.NaN())
			require.Greater(t, k.peak(x), math.Float32bits(float32(math.Inf(1))))
		}
	})
}

func TestMix(t *testing.T) {
	eachTwin(t, func(t *testing.T, k kernels, rng *rand.Rand) {
		for n := 128; n <= 4096; n *= 2 {
			v, signs := random[int32](rng, n), random[int32](rng, n)
			for j := range v {
				v[j], signs[j] = v[j]%(MaxMixNorm/64), signs[j]>>31|1
			}
			checkMix(t, k, rng, v, signs)
		}
		// These give the largest sums that are allowed. Over more than 256 values, they wrap.
		const n = 1024
		for count := 256; count <= n; count *= 2 {
			for _, sign := range []int32{1, -1} {
				v := make([]int32, n)
				for j := range count {
					v[j] = int32(MaxMixNorm/math.Sqrt(float64(count))) - 1
				}
				checkMix(t, k, rng, v, slices.Repeat([]int32{sign}, n))
			}
		}
	})
}

func checkMix(t *testing.T, k kernels, rng *rand.Rand, v, signs []int32) {
	t.Helper()
	want := make([]int32, len(v))
	for j := range v {
		for i := range want {
			want[i] += hadamardEntry(i, j) * signs[j] * v[j]
		}
	}
	k.mix(v, signs, random[int32](rng, MixSpare(len(v))))
	require.Equal(t, want, v, "n=%d", len(v))
}

func TestNarrow(t *testing.T) {
	eachTwin(t, func(t *testing.T, k kernels, rng *rand.Rand) {
		for _, n := range []int{32, 96, 4096} {
			v, gain := random[int32](rng, n), rng.Float32()/4096
			want, got := make([]int16, n), make([]int16, n)
			for i := range want {
				scaled := float32(float32(v[i/2+i%2*n/2]) * gain)
				want[i] = int16(int64(math.Floor((math.Trunc(float64(scaled)*256) + 128) / 256)))
			}
			k.narrow(got, v, gain)
			require.Equal(t, want, got)
		}
	})
}

func TestRotate(t *testing.T) {
	eachTwin(t, func(t *testing.T, k kernels, rng *rand.Rand) {
		const most = MaxBlockSum/BlockSize - 1
		for stride := 1; stride <= 16; stride *= 2 {
			z := make([]int16, BlockSize*stride+Lanes)
			for i := range z {
				z[i] = int16(rng.IntN(most) - most/2)
			}
			// With these, many sums wrap.
			copy(z[len(z)/2:], []int16{math.MinInt16, math.MaxInt16, math.MinInt16, 0, math.MaxInt16, math.MinInt16})
			checkRotate(t, k, z, stride, BatchBits(random[uint64](rng, BatchSize/64)))
		}
		// These give the largest sums that are allowed, in the first row and in the second.
		for _, value := range []int16{most, -most} {
			for _, word := range []uint64{0, 0x5555_5555_5555_5555} {
				checkRotate(t, k, slices.Repeat([]int16{value}, BlockSize+Lanes), 1, BatchBits(slices.Repeat([]uint64{word}, BatchSize/64)))
			}
		}
	})
}

func checkRotate(t *testing.T, k kernels, z []int16, stride int, signs BatchBits) {
	t.Helper()
	var want, got Batch
	for position := range BatchSize {
		row, lane := source(position)/Lanes, source(position)%Lanes
		input := z[row*stride+lane] * (1 - 2*int16(signs[position/64]>>(position%64)&1))
		for i := range BlockSize {
			want[i*Lanes+lane] += int16(hadamardEntry(i, row)) * input
		}
	}
	prepared := k.prepareSigns(&signs)
	k.rotate(&got, z, stride, prepared)
	require.Equal(t, want, got, "stride=%d", stride)

	// What dst and spare held before must not matter.
	wantBits, gotBits := BatchBits{}, signs
	for position := range BatchSize {
		wantBits[position/64] |= uint64(want[source(position)]>>15&1) << (position % 64)
	}
	k.rotateToBits(&gotBits, z, stride, prepared, &got)
	require.Equal(t, wantBits, gotBits, "stride=%d", stride)
}

func TestDense(t *testing.T) {
	eachTwin(t, func(t *testing.T, k kernels, rng *rand.Rand) {
		const rows, columns = 96, 300
		weights, q, want := random[byte](rng, rows*columns), random[int32](rng, columns), make([]int32, rows)
		for i := range rows {
			for j := range columns {
				want[i] += (int32(weights[4*(j/4*rows+i)+j%4]) - WeightBias) * q[j]
			}
		}
		got := random[int32](rng, rows)
		k.dense(got, weights, q)
		require.Equal(t, want, got)
	})
}

func TestAppendSigns(t *testing.T) {
	eachTwin(t, func(t *testing.T, k kernels, rng *rand.Rand) {
		symbols, values := below(rng, 96, 2048), random[int16](rng, 101)
		values[0], values[1] = 0, -1
		want := slices.Clone(symbols)
		for i := range want {
			if want[i] *= 2; values[i] < 0 {
				want[i]++
			}
		}
		k.appendSigns(symbols, values)
		require.Equal(t, want, symbols)
	})
}

func TestCells(t *testing.T) {
	eachTwin(t, func(t *testing.T, k kernels, rng *rand.Rand) {
		for _, gain := range []int32{0, 1, 0xffff, 1 << 20, 1<<30 - 1, 1 << 30, rng.Int32N(1 << 30)} {
			values, low, high := random[int16](rng, 1024), random[int16](rng, 1024), random[int16](rng, 1024)
			copy(values, []int16{math.MaxInt16, math.MaxInt16, math.MinInt16, math.MinInt16, -1, -1})
			copy(low, []int16{-1, -1, 0, 0, 0, -1})
			copy(high, low[:6])
			got, want := make([]int16, len(values)), make([]int16, len(values))
			for i, value := range values {
				offset := float64(uint16(high[i]))*(1<<16) + float64(uint16(low[i]))
				want[i] = int16(math.Floor((float64(value)*float64(gain)+offset)/(1<<32))) + CellBias
			}
			k.cells(got, values, low, high, gain)
			require.Equal(t, want, got, "gain=%d", gain)
		}
	})
}

func TestMask(t *testing.T) {
	eachTwin(t, func(t *testing.T, k kernels, rng *rand.Rand) {
		for m := 2; m <= 4096; m++ {
			u, a, b := below(rng, 64, 1<<15), below(rng, 64, m), below(rng, 64, m)
			// The remainders next to a multiple of m are where a rounded quotient goes wrong.
			top := int16(math.MaxInt16 / m * m)
			copy(u, []int16{top, top, top - 1, math.MaxInt16})
			copy(a, slices.Repeat([]int16{int16(m - 1)}, 4))
			copy(b, []int16{0, int16(m - 1), int16(m - 1), int16(m - 1)})
			want := make([]int16, len(u))
			for i := range want {
				want[i] = int16((int(a[i])*int(u[i]) + int(b[i])) % m)
			}
			k.mask(u, a, b, m)
			require.Equal(t, want, u, "m=%d", m)
		}
	})
}

func TestGather(t *testing.T) {
	eachTwin(t, func(t *testing.T, k kernels, rng *rand.Rand) {
		values := random[int16](rng, 3*ChunkSize)
		for bit := range uint(16) {
			want, got := make([]uint64, 3*ChunkWords), random[uint64](rng, 3*ChunkWords)
			for position := range values {
				want[position/64] |= uint64(values[source(position)]>>bit&1) << (position % 64)
			}
			k.gather(got, values, bit)
			require.Equal(t, want, got)
		}
	})
}

func TestSwap(t *testing.T) {
	eachTwin(t, func(t *testing.T, k kernels, rng *rand.Rand) {
		for _, rounds := range []int{1, SwapRounds} {
			a, b, choices := random[uint64](rng, 24), random[uint64](rng, 25), random[uint64](rng, 24*rounds)
			wantA, wantB := slices.Clone(a), slices.Clone(b)
			for at, chosen := range choices {
				round, i := at/24, at%24
				x, y := wantA[i], bits.RotateLeft64(wantB[i], 1<<round/2)
				wantA[i], wantB[i] = x&^chosen|y&chosen, y&^chosen|x&chosen
			}
			k.swap(a, b, choices)
			require.Equal(t, wantA, a)
			require.Equal(t, wantB, b)
		}
	})
}

func TestDistance(t *testing.T) {
	eachTwin(t, func(t *testing.T, k kernels, rng *rand.Rand) {
		for _, planeWords := range []int{8, 24, 128, 136, 8192} {
			for planes := 1; planes <= 12; planes++ {
				a, b := random[uint64](rng, planes*planeWords), random[uint64](rng, planes*planeWords)
				want := 0
				for i := range planeWords {
					var differs uint64
					for plane := range planes {
						differs |= a[plane*planeWords+i] ^ b[plane*planeWords+i]
					}
					want += bits.OnesCount64(differs)
				}
				require.Equal(t, want, k.distance(a, b, planeWords))
				require.Zero(t, k.distance(a, a, planeWords))
			}
			ones := slices.Repeat([]uint64{math.MaxUint64}, planeWords)
			require.Equal(t, 64*planeWords, k.distance(ones, make([]uint64, planeWords), planeWords))
		}
	})
}

// source returns the place, among the values, of the bit that Gather writes at a position.
func source(position int) int {
	within := position % ChunkSize
	return position - within + within%16*Lanes + within/16
}
