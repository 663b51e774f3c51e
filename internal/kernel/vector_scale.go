//go:build goexperiment.simd && (amd64 || arm64 || wasm)

package kernel

import "simd"

func vectorPeak(x []float32) uint32 {
	var lanes [maxWidth]uint32
	whole := len(x) &^ (maxWidth - 1)
	width := peakOfLanes(&lanes, x[:whole])
	peak := plainPeak(x[whole:])
	for _, lane := range lanes[:width] {
		peak = larger(peak, lane)
	}
	return peak
}

func peakOfLanes(lanes *[maxWidth]uint32, x []float32) (width int) {
	var peaks simd.Uint32s
	magnitude := simd.BroadcastUint32s(1<<31 - 1)
	for i := 0; i < len(x); i += peaks.Len() {
		peaks = peaks.Max(simd.LoadFloat32s(atFloat(&x[0], i)).ToBits().And(magnitude))
	}
	peaks.Store(lanes[:])
	release()
	return peaks.Len()
}

func vectorScale(dst []int32, x []float32, first, second float32) (energy uint64) {
	var lows, highs [maxWidth]uint32
	whole := len(x) &^ (maxWidth - 1)
	for i := range scaleLanes(&lows, &highs, dst, x[:whole], first, second) {
		energy += uint64(lows[i]) + uint64(highs[i])<<16
	}
	return energy + plainScale(dst[whole:], x[whole:], first, second)
}

// scaleLanes sums the halves of each square apart, so that no lane overflows.
func scaleLanes(lows, highs *[maxWidth]uint32, dst []int32, x []float32, first, second float32) (width int) {
	var low, high simd.Uint32s
	firsts, seconds, lowHalf := simd.BroadcastFloat32s(first), simd.BroadcastFloat32s(second), simd.BroadcastUint32s(0xffff)
	dst = dst[:len(x)]
	for i := 0; i < len(x); i += low.Len() {
		q := simd.LoadFloat32s(atFloat(&x[0], i)).Mul(firsts).Mul(seconds).ConvertToInt32()
		q.Store(at32(&dst[0], i))
		square := q.Mul(q).ToBits()
		low, high = low.Add(square.And(lowHalf)), high.Add(square.ShiftAllRight(16))
	}
	low.Store(lows[:])
	high.Store(highs[:])
	release()
	return low.Len()
}

func vectorNarrow(dst []int16, v []int32, gain float32) {
	gains := simd.BroadcastFloat32s(gain * (1 << narrowBits))
	rounding := simd.BroadcastInt32s(1 << (narrowBits - 1))
	half, in, out := len(v)/2, &v[0], &dst[:len(v)][0]
	for i := 0; i < half; i += gains.Len() {
		even := simd.LoadInt32s(at32(in, i)).ConvertToFloat32().Mul(gains).ConvertToInt32().Add(rounding)
		odd := simd.LoadInt32s(at32(in, half+i)).ConvertToFloat32().Mul(gains).ConvertToInt32().Add(rounding)
		interleave(even.ShiftAllRight(narrowBits).ToBits(), odd.ShiftAllRight(narrowBits).ToBits()).Store(at16(out, 2*i))
	}
	release()
}

// interleave keeps the low 16 bits of each lane, taking from even and odd in turn.
func interleave(even, odd simd.Uint32s) simd.Int16s {
	return even.ShiftAllLeft(16).ShiftAllRight(16).Or(odd.ShiftAllLeft(16)).ReshapeToUint16s().BitsToInt16()
}
