//go:build goexperiment.simd && (amd64 || arm64 || wasm)

package kernel

import "simd"

func vectorAppendSigns(symbols, values []int16) {
	width := simd.Int16s{}.Len()
	for i := 0; i < len(symbols); i += width {
		u := simd.LoadInt16s(symbols[i : i+width])
		u.Add(u).Sub(simd.LoadInt16s(values[i : i+width]).ShiftAllRight(15)).Store(symbols[i : i+width])
	}
	release()
}

func vectorCells(symbols, values, low, high []int16, gain int32) {
	gainLow, gainHigh := simd.BroadcastInt32s(gain&0xffff), simd.BroadcastInt32s(gain>>16)
	bias, lowHalf := simd.BroadcastInt16s(CellBias), simd.BroadcastUint32s(0xffff)
	width := bias.Len()
	for i := 0; i < len(symbols); i += width {
		v := simd.LoadInt16s(values[i : i+width]).ToBits().ReshapeToUint32s().BitsToInt32()
		l := simd.LoadInt16s(low[i : i+width]).ToBits().ReshapeToUint32s()
		h := simd.LoadInt16s(high[i : i+width]).ToBits().ReshapeToUint32s()
		even := cell(v.ShiftAllLeft(16).ShiftAllRight(16), gainLow, gainHigh, l.And(lowHalf), h.And(lowHalf))
		odd := cell(v.ShiftAllRight(16), gainLow, gainHigh, l.ShiftAllRight(16), h.ShiftAllRight(16))
		interleave(even, odd).Add(bias).Store(symbols[i : i+width])
	}
	release()
}

// cell multiplies in two halves of 16 bits, since a lane cannot hold the whole product.
func cell(value, gainLow, gainHigh simd.Int32s, low, high simd.Uint32s) simd.Uint32s {
	carry := value.Mul(gainLow).Add(low.BitsToInt32()).ShiftAllRight(16)
	return value.Mul(gainHigh).Add(carry).ToBits().Add(high).ShiftAllRight(16)
}

func vectorMask(symbols, a, b []int16, modulus int) {
	m, inverse := simd.BroadcastUint32s(uint32(modulus)), simd.BroadcastFloat32s(1/float32(modulus))
	lowHalf := simd.BroadcastUint32s(0xffff)
	width := 2 * m.Len()
	for i := 0; i < len(symbols); i += width {
		u := simd.LoadInt16s(symbols[i : i+width]).ToBits().ReshapeToUint32s()
		factor := simd.LoadInt16s(a[i : i+width]).ToBits().ReshapeToUint32s()
		offset := simd.LoadInt16s(b[i : i+width]).ToBits().ReshapeToUint32s()
		even := u.And(lowHalf).Mul(factor.And(lowHalf)).Add(offset.And(lowHalf))
		odd := u.ShiftAllRight(16).Mul(factor.ShiftAllRight(16)).Add(offset.ShiftAllRight(16))
		interleave(remainder(even, m, inverse), remainder(odd, m, inverse)).Store(symbols[i : i+width])
	}
	release()
}

// remainder returns x mod m for x below 2^15 * m. The quotient from the float is off by one at most.
func remainder(x, m simd.Uint32s, inverse simd.Float32s) simd.Uint32s {
	r := x.Sub(x.BitsToInt32().ConvertToFloat32().Mul(inverse).ConvertToInt32().ToBits().Mul(m))
	return r.Min(r.Add(m)).Min(r.Sub(m))
}

func vectorGather(dst []uint64, values []int16, bit uint) {
	// A product moves the wanted bit to the top. Averaging then shifts it in, above the bits before it.
	toTop, top := simd.BroadcastInt16s(int16(1)<<(15-bit&15)), simd.BroadcastUint16s(1<<15)
	width := top.Len()
	for ; len(dst) > 0; dst, values = dst[ChunkWords:], values[ChunkSize:] {
		chunk := &values[:ChunkSize][0]
		for lane := 0; lane < Lanes; lane += width {
			var packed simd.Uint16s
			for at := lane; at < 15*Lanes; {
				packed, at = packed.Average(simd.LoadInt16s(at16(chunk, at)).Mul(toTop).ToBits().And(top)), at+Lanes
				packed, at = packed.Average(simd.LoadInt16s(at16(chunk, at)).Mul(toTop).ToBits().And(top)), at+Lanes
				packed, at = packed.Average(simd.LoadInt16s(at16(chunk, at)).Mul(toTop).ToBits().And(top)), at+Lanes
			}
			packed = packed.Or(simd.LoadInt16s(at16(chunk, 15*Lanes+lane)).Mul(toTop).ToBits().And(top))
			packed.ReshapeToUint64s().Store(dst[lane/4:])
		}
	}
	release()
}

func vectorSwap(a, b, choices []uint64) {
	n, turning := len(a), len(choices) > len(a)
	if turning {
		choices = choices[:SwapRounds*n]
	}
	left, right, chosen := &a[0], &b[:n][0], &choices[:n][0]
	for i := 0; i < n; i += (simd.Uint64s{}).Len() {
		x, y := exchange(simd.LoadUint64s(at64(left, i)), simd.LoadUint64s(at64(right, i)), at64(chosen, i))
		if turning {
			// Written out, since a shift by a variable takes a scalar instruction.
			x, y = exchange(x, y.RotateAllLeft(1), at64(chosen, i+n))
			x, y = exchange(x, y.RotateAllLeft(2), at64(chosen, i+2*n))
			x, y = exchange(x, y.RotateAllLeft(4), at64(chosen, i+3*n))
			x, y = exchange(x, y.RotateAllLeft(8), at64(chosen, i+4*n))
			x, y = exchange(x, y.RotateAllLeft(16), at64(chosen, i+5*n))
			x, y = exchange(x, y.RotateAllLeft(32), at64(chosen, i+6*n))
		}
		x.Store(at64(left, i))
		y.Store(at64(right, i))
	}
	release()
}

func exchange(x, y simd.Uint64s, chosen []uint64) (simd.Uint64s, simd.Uint64s) {
	change := x.Xor(y).And(simd.LoadUint64s(chosen))
	return x.Xor(change), y.Xor(change)
}
