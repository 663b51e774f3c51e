//go:build goexperiment.simd && (amd64 || arm64 || wasm)

package kernel

import "simd"

func vectorDense(dst []int32, weights []byte, q []int32) {
	var total int32
	for _, value := range q {
		total += value
	}
	for row := range dst {
		dst[row] = -WeightBias * total
	}
	for ; len(q) > 0; q, weights = q[4:], weights[4*len(dst):] {
		// A shift leaves the higher bytes of a word in place. The next factor takes them out again,
		// which is exact since everything wraps, and saves masking each byte.
		q0, q1 := simd.BroadcastUint32s(uint32(q[0])), simd.BroadcastUint32s(uint32(q[1]-q[0]<<8))
		q2, q3 := simd.BroadcastUint32s(uint32(q[2]-q[1]<<8)), simd.BroadcastUint32s(uint32(q[3]-q[2]<<8))
		words, sums := &weights[:4*len(dst)][0], &dst[0]
		for row, at := 0, 0; row < len(dst); {
			w, sum := simd.LoadUint8s(at8(words, at)).ReshapeToUint32s(), at32(sums, row)
			low, next := w.Mul(q0).Add(w.ShiftAllRight(8).Mul(q1)).Add(simd.LoadInt32s(sum).ToBits()), at+4*q0.Len()
			w, row, at = low.Add(w.ShiftAllRight(16).Mul(q2).Add(w.ShiftAllRight(24).Mul(q3))), row+q0.Len(), next
			w.BitsToInt32().Store(sum)
		}
	}
	release()
}
