//go:build goexperiment.simd

package kernel

import (
	"math/bits"
	"simd"
	"simd/archsimd"
)

// release ends a vector kernel. While the upper lanes are in use, one SSE instruction can cost hundreds of cycles.
// The compiler emits those for scalar floats, to zero or copy an array and to shift by a variable, so a kernel
// does none of that between its first vector and its release.
func release() { archsimd.ClearAVXUpperBits() }

// tuned replaces the kernels for which AVX2 has a much better way than package simd.
func tuned(portable kernels) kernels {
	if !archsimd.X86.AVX2() {
		return portable
	}
	// Package simd cannot count bits, and building that from shifts gains little over the scalar instruction.
	// AVX2 can look counts up. AVX-512 can count outright, but far fewer processors have that.
	portable.distance = vectorDistance
	if simd.VectorBitSize() == 256 {
		portable.mix, portable.rotateToBits = avx2Mix, avx2RotateToBits
	}
	return portable
}

// For each nibble, 4 plus and 4 minus its number of ones, so that one difference adds the counts of two nibbles.
var fourPlusOnes, fourMinusOnes = func() (plus, minus [32]uint8) {
	for i := range plus {
		ones := uint8(bits.OnesCount(uint(i % 16)))
		plus[i], minus[i] = 4+ones, 4-ones
	}
	return plus, minus
}()

func vectorDistance(a, b []uint64, planeWords int) int {
	left, right := &a[:planeWords][0], &b[:len(a)][0]
	plus, minus := archsimd.LoadUint8x32Array(&fourPlusOnes), archsimd.LoadUint8x32Array(&fourMinusOnes)
	nibble := archsimd.BroadcastUint64x4(0x0f0f_0f0f_0f0f_0f0f)
	var counts archsimd.Uint64x4
	for i := 0; i < planeWords; i += ChunkWords {
		x, y := differences(at64(left, i), at64(right, i))
		for at := i + planeWords; at < len(a); at += planeWords {
			moreX, moreY := differences(at64(left, at), at64(right, at))
			x, y = x.Or(moreX), y.Or(moreY)
		}
		low := lookUp(plus, x.And(nibble)).Add(lookUp(plus, y.And(nibble)))
		high := lookUp(minus, x.ShiftAllRight(4).And(nibble)).Add(lookUp(minus, y.ShiftAllRight(4).And(nibble)))
		counts = counts.Add(low.SumOf8AbsDiff(high))
	}
	two := counts.GetLo().Add(counts.GetHi())
	differing := two.GetElem(0) + two.GetElem(1)
	release()
	return int(differing)
}

// differences compares one chunk.
func differences(a, b []uint64) (first, second archsimd.Uint64x4) {
	return archsimd.LoadUint64x4(a).Xor(archsimd.LoadUint64x4(b)), archsimd.LoadUint64x4(a[4:]).Xor(archsimd.LoadUint64x4(b[4:]))
}

func lookUp(table archsimd.Uint8x32, nibbles archsimd.Uint64x4) archsimd.Uint8x32 {
	return table.PermuteOrZeroGrouped(nibbles.ReshapeToUint8s().BitsToInt8())
}
