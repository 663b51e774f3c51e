//go:build goexperiment.simd

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

// The default transform's two largest kernels, for 256 bits. Unlike package simd, archsimd has shuffles, and its
// calls leave no NOPs behind.

// For each of the three stages within a vector, -1 in the lanes that hold the second value of a butterfly.
var laneSigns = [3][8]int32{{1, -1, 1, -1, 1, -1, 1, -1}, {1, 1, -1, -1, 1, 1, -1, -1}, {1, 1, 1, 1, -1, -1, -1, -1}}

func avx2Mix(v, signs, _ []int32) {
	vectors := unsafe.Slice((*[8]int32)(v), len(v)/8)
	one, two, four := archsimd.LoadInt32x8Array(&laneSigns[0]), archsimd.LoadInt32x8Array(&laneSigns[1]), archsimd.LoadInt32x8Array(&laneSigns[2])
	withinVector := func(values, signs *[8]int32) archsimd.Int32x8 {
		x := archsimd.LoadInt32x8Array(values).MulSign(archsimd.LoadInt32x8Array(signs))
		x = x.MulSign(one).Add(x.PermuteScalarsGrouped(1, 0, 3, 2))
		x = x.MulSign(two).Add(x.PermuteScalarsGrouped(2, 3, 0, 1))
		return x.MulSign(four).Add(x.ConcatPermute128Scalars(1, 0, x))
	}
	for out, by := vectors, unsafe.Slice((*[8]int32)(signs[:len(v)]), len(vectors)); len(out) >= 4 && len(by) >= 4; out, by = out[4:], by[4:] {
		a, b := withinVector(&out[0], &by[0]), withinVector(&out[1], &by[1])
		c, d := withinVector(&out[2], &by[2]), withinVector(&out[3], &by[3])
		a, b, c, d = a.Add(b), a.Sub(b), c.Add(d), c.Sub(d)
		a.Add(c).StoreArray(&out[0])
		b.Add(d).StoreArray(&out[1])
		a.Sub(c).StoreArray(&out[2])
		b.Sub(d).StoreArray(&out[3])
	}
	// Two stages at a time, and then the one that may be left.
	half := 4
	for ; 4*half <= len(vectors); half *= 4 {
		for rest := vectors; len(rest) > 0; rest = rest[4*half:] {
			p, q, r, s := rest[:half], rest[half:][:half], rest[2*half:][:half], rest[3*half:][:half]
			for i := range p {
				a, b := archsimd.LoadInt32x8Array(&p[i]), archsimd.LoadInt32x8Array(&q[i])
				c, d := archsimd.LoadInt32x8Array(&r[i]), archsimd.LoadInt32x8Array(&s[i])
				a, b, c, d = a.Add(b), a.Sub(b), c.Add(d), c.Sub(d)
				a.Add(c).StoreArray(&p[i])
				b.Add(d).StoreArray(&q[i])
				a.Sub(c).StoreArray(&r[i])
				b.Sub(d).StoreArray(&s[i])
			}
		}
	}
	for i := range len(vectors) - half {
		a, b := archsimd.LoadInt32x8Array(&vectors[i]), archsimd.LoadInt32x8Array(&vectors[half+i])
		a.Add(b).StoreArray(&vectors[i])
		a.Sub(b).StoreArray(&vectors[half+i])
	}
	release()
}

// halfBatch holds the rows of half of the blocks, one vector each.
type halfBatch = [BlockSize][Lanes / 2]int16

func avx2RotateToBits(dst *BatchBits, z []int16, stride int, signs Signs, spare *Batch) {
	rows := (*halfBatch)(unsafe.Pointer(spare))
	for lane := 0; lane < Lanes; lane += Lanes / 2 {
		avx2FirstStages(rows, z[lane:], stride, signs[lane/4:])
		avx2FarStages(rows)
		avx2LastStages(dst[lane/4:], rows)
	}
	release()
}

// avx2FirstStages applies the signs, and combines the rows that are 1, 2 and 4 apart.
func avx2FirstStages(rows *halfBatch, z []int16, stride int, signs []uint64) {
	in, step := unsafe.Pointer(&z[:(BlockSize-1)*stride+Lanes/2][0]), 2*stride
	one := archsimd.BroadcastInt16x16(1)
	for chunk := range BlockSize / 16 {
		// Rows go from last to first, since each takes the top bit of what is left of its lane's signs.
		bits := archsimd.LoadUint64x4(signs[chunk*ChunkWords:]).ReshapeToUint16s().BitsToInt16()
		at := (16*chunk + 16) * step
		previous := func() (row archsimd.Int16x16) {
			at -= step
			row, bits = archsimd.LoadInt16x16Array((*[16]int16)(unsafe.Add(in, at))).MulSign(bits.Or(one)), bits.Add(bits)
			return row
		}
		for _, out := range [...]*[8][16]int16{(*[8][16]int16)(rows[16*chunk+8:]), (*[8][16]int16)(rows[16*chunk:])} {
			h, g, f, e, d, c, b, a := previous(), previous(), previous(), previous(), previous(), previous(), previous(), previous()
			a, b, c, d, e, f, g, h = a.Add(b), a.Sub(b), c.Add(d), c.Sub(d), e.Add(f), e.Sub(f), g.Add(h), g.Sub(h)
			a, b, c, d, e, f, g, h = a.Add(c), b.Add(d), a.Sub(c), b.Sub(d), e.Add(g), f.Add(h), e.Sub(g), f.Sub(h)
			a.Add(e).StoreArray(&out[0])
			b.Add(f).StoreArray(&out[1])
			c.Add(g).StoreArray(&out[2])
			d.Add(h).StoreArray(&out[3])
			a.Sub(e).StoreArray(&out[4])
			b.Sub(f).StoreArray(&out[5])
			c.Sub(g).StoreArray(&out[6])
			d.Sub(h).StoreArray(&out[7])
		}
	}
}

// avx2FarStages combines the rows that are 32, 64 and 128 apart.
func avx2FarStages(rows *halfBatch) {
	for v := rows[:]; len(v) > 224; v = v[1:] {
		a, b := archsimd.LoadInt16x16Array(&v[0]), archsimd.LoadInt16x16Array(&v[32])
		c, d := archsimd.LoadInt16x16Array(&v[64]), archsimd.LoadInt16x16Array(&v[96])
		e, f := archsimd.LoadInt16x16Array(&v[128]), archsimd.LoadInt16x16Array(&v[160])
		g, h := archsimd.LoadInt16x16Array(&v[192]), archsimd.LoadInt16x16Array(&v[224])
		a, b, c, d, e, f, g, h = a.Add(b), a.Sub(b), c.Add(d), c.Sub(d), e.Add(f), e.Sub(f), g.Add(h), g.Sub(h)
		a, b, c, d, e, f, g, h = a.Add(c), b.Add(d), a.Sub(c), b.Sub(d), e.Add(g), f.Add(h), e.Sub(g), f.Sub(h)
		a.Add(e).StoreArray(&v[0])
		b.Add(f).StoreArray(&v[32])
		c.Add(g).StoreArray(&v[64])
		d.Add(h).StoreArray(&v[96])
		a.Sub(e).StoreArray(&v[128])
		b.Sub(f).StoreArray(&v[160])
		c.Sub(g).StoreArray(&v[192])
		d.Sub(h).StoreArray(&v[224])
	}
}

// avx2LastStages combines the rows that are 8 and 16 apart, and writes their signs to the first half of each chunk.
func avx2LastStages(dst []uint64, rows *halfBatch) {
	top := archsimd.BroadcastInt16x16(-1 << 15)
	for group := range BlockSize / 32 {
		// Averaging shifts a sign in above those before it, so that eight rows end at bits 7 to 14.
		var p, q, r, s archsimd.Uint16x16
		for v := rows[32*group:][:32]; len(v) > 24; v = v[1:] {
			a, b := archsimd.LoadInt16x16Array(&v[0]), archsimd.LoadInt16x16Array(&v[8])
			c, d := archsimd.LoadInt16x16Array(&v[16]), archsimd.LoadInt16x16Array(&v[24])
			a, b, c, d = a.Add(b), a.Sub(b), c.Add(d), c.Sub(d)
			p, q = p.Average(a.Add(c).And(top).ToBits()), q.Average(b.Add(d).And(top).ToBits())
			r, s = r.Average(a.Sub(c).And(top).ToBits()), s.Average(b.Sub(d).And(top).ToBits())
		}
		p.ShiftAllRight(7).Or(q.Add(q)).ReshapeToUint64s().Store(dst[2*group*ChunkWords:])
		r.ShiftAllRight(7).Or(s.Add(s)).ReshapeToUint64s().Store(dst[(2*group+1)*ChunkWords:])
	}
}
