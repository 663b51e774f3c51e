//go:build goexperiment.simd && (amd64 || arm64 || wasm)

package kernel

import "simd"

var laneNumbers = [maxWidth]int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// upperLanes selects the lanes that hold the second value of a butterfly whose halves are half apart.
func upperLanes(half int) simd.Mask32s {
	return simd.LoadInt32s(laneNumbers[:]).And(simd.BroadcastInt32s(int32(half))).ToMask()
}

func vectorMix(v, signs, spare []int32) {
	n, width := len(v), simd.Int32s{}.Len()
	signs, spare = signs[:n], spare[:MixSpare(n)]
	// Package simd has no shuffle. Neighbours swap by rotating 64-bit lanes, and lanes further apart meet
	// through shifted loads, for which both buffers have a margin on either side.
	from, to := &spare[maxWidth], &spare[n+2*maxWidth]
	upper := upperLanes(1)
	for i := 0; i < n; i += width {
		x := simd.LoadInt32s(at32(&v[0], i)).Mul(simd.LoadInt32s(at32(&signs[0], i)))
		other := x.ToBits().ReshapeToUint64s().RotateAllLeft(32).ReshapeToUint32s().BitsToInt32()
		other.Sub(x).IfElse(upper, other.Add(x)).Store(at32(from, i))
	}
	// Each pass combines neighbouring vectors and writes to the two halves, which is one stage in constant
	// geometry. The first few also do a stage within the vectors, while those are loaded.
	half := 2
	for ; half < width; half, from, to = 2*half, to, from {
		upper = upperLanes(half)
		if half*width == n {
			to = &v[0]
		}
		for i := 0; i < n; i += 2 * width {
			a, b := simd.LoadInt32s(at32(from, i)), simd.LoadInt32s(at32(from, i+width))
			a = simd.LoadInt32s(at32(from, i-half)).Sub(a).IfElse(upper, simd.LoadInt32s(at32(from, i+half)).Add(a))
			b = simd.LoadInt32s(at32(from, i+width-half)).Sub(b).IfElse(upper, simd.LoadInt32s(at32(from, i+width+half)).Add(b))
			a.Add(b).Store(at32(to, i>>1))
			a.Sub(b).Store(at32(to, (i+n)>>1))
		}
	}
	// Two stages at a time, and then the one that may be left.
	for quarter := n >> 2; 2*half*width <= n; half, from, to = 4*half, to, from {
		if 2*half*width == n {
			to = &v[0]
		}
		for i := 0; i < quarter; {
			a, b := simd.LoadInt32s(at32(from, 4*i)), simd.LoadInt32s(at32(from, 4*i+width))
			c, d := simd.LoadInt32s(at32(from, 4*i+2*width)), simd.LoadInt32s(at32(from, 4*i+3*width))
			at := i
			a, b, c, d, i = a.Add(b), a.Sub(b), c.Add(d), c.Sub(d), i+width
			a.Add(c).Store(at32(to, at))
			b.Add(d).Store(at32(to, at+quarter))
			a.Sub(c).Store(at32(to, at+2*quarter))
			b.Sub(d).Store(at32(to, at+3*quarter))
		}
	}
	if half*width == n {
		for i := 0; i < n>>1; i += width {
			a, b := simd.LoadInt32s(at32(from, 2*i)), simd.LoadInt32s(at32(from, 2*i+width))
			a.Add(b).Store(at32(&v[0], i))
			a.Sub(b).Store(at32(&v[0], i+n>>1))
		}
	}
	release()
}

func vectorPrepareSigns(negated *BatchBits) Signs { return negated[:] }

func vectorRotateToBits(dst *BatchBits, z []int16, stride int, signs Signs, spare *Batch) {
	vectorRotate(spare, z, stride, signs)
	vectorGather(dst[:], spare[:], 15)
}

func vectorRotate(dst *Batch, z []int16, stride int, prepared Signs) {
	in, out, signs := &z[:(BlockSize-1)*stride+Lanes][0], &dst[0], (*BatchBits)(prepared)
	one := simd.BroadcastInt16s(1)
	width := one.Len()
	for lane := 0; lane < Lanes; lane += width {
		for chunk := range BlockSize / 16 {
			// Rows go from last to first, since each takes the top bit of what is left of its lane's signs.
			bits := simd.LoadUint64s(signs[chunk*ChunkWords+lane/4:]).ReshapeToUint16s().BitsToInt16()
			from := (16*chunk+15)*stride + lane
			for to := (16*chunk+16)*Lanes + lane; to > 16*chunk*Lanes+lane; {
				var a, b, c, d simd.Int16s
				d, bits, from = simd.LoadInt16s(at16(in, from)).Mul(bits.ShiftAllRight(15).Or(one)), bits.Add(bits), from-stride
				c, bits, from = simd.LoadInt16s(at16(in, from)).Mul(bits.ShiftAllRight(15).Or(one)), bits.Add(bits), from-stride
				b, bits, from = simd.LoadInt16s(at16(in, from)).Mul(bits.ShiftAllRight(15).Or(one)), bits.Add(bits), from-stride
				a, bits, from = simd.LoadInt16s(at16(in, from)).Mul(bits.ShiftAllRight(15).Or(one)), bits.Add(bits), from-stride
				a, b, c, d, to = a.Add(b), a.Sub(b), c.Add(d), c.Sub(d), to-4*Lanes
				rows := dst[to : to+3*Lanes+width : to+3*Lanes+width]
				a.Add(c).Store(rows)
				b.Add(d).Store(rows[Lanes:])
				a.Sub(c).Store(rows[2*Lanes:])
				b.Sub(d).Store(rows[3*Lanes:])
			}
		}
	}
	for step := 4 * Lanes; step < BatchSize; step *= 8 {
		for start := 0; start < BatchSize; start += 8 * step {
			for i, left := start, step; left > 0; {
				// Addresses build on each other, which leaves the compiler enough registers.
				v0, v1 := at16(out, i), at16(out, i+step)
				v2, v3 := at16(&v1[0], step), at16(&v1[0], 2*step)
				v4, v5, v6, v7 := at16(&v0[0], 4*step), at16(&v1[0], 4*step), at16(&v2[0], 4*step), at16(&v3[0], 4*step)
				a, b, c, d := simd.LoadInt16s(v0), simd.LoadInt16s(v1), simd.LoadInt16s(v2), simd.LoadInt16s(v3)
				e, f, g, h := simd.LoadInt16s(v4), simd.LoadInt16s(v5), simd.LoadInt16s(v6), simd.LoadInt16s(v7)
				a, b, c, d, e, f, g, h, i = a.Add(b), a.Sub(b), c.Add(d), c.Sub(d), e.Add(f), e.Sub(f), g.Add(h), g.Sub(h), i+width
				a, b, c, d, e, f, g, h, left = a.Add(c), b.Add(d), a.Sub(c), b.Sub(d), e.Add(g), f.Add(h), e.Sub(g), f.Sub(h), left-width
				a.Add(e).Store(v0)
				b.Add(f).Store(v1)
				c.Add(g).Store(v2)
				d.Add(h).Store(v3)
				a.Sub(e).Store(v4)
				b.Sub(f).Store(v5)
				c.Sub(g).Store(v6)
				d.Sub(h).Store(v7)
			}
		}
	}
	release()
}
