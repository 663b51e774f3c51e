package kernel

import (
	"math"
	"math/bits"
	"unsafe"
)

func plainPeak(x []float32) (peak uint32) {
	// Two magnitudes to a word, whose top bits then say which of each pair is larger.
	const tops = 1<<63 | 1<<31
	var first, second uint64
	largerOfEach := func(peaks uint64, two *[2]float32) uint64 {
		words := (*[2]uint32)(unsafe.Pointer(two)) // math.Float32bits would load them one by one
		excess := (uint64(words[0]) | uint64(words[1])<<32 | tops) - peaks
		exceeds := excess & tops
		return peaks + excess&(exceeds-exceeds>>31)
	}
	for ; len(x) > 4; x = x[4:] {
		first, second = largerOfEach(first, (*[2]float32)(x)), largerOfEach(second, (*[2]float32)(x[2:]))
	}
	peak = larger(larger(uint32(first), uint32(first>>32)), larger(uint32(second), uint32(second>>32)))
	for _, value := range x {
		peak = larger(peak, math.Float32bits(value)&^(1<<31))
	}
	return peak
}

// larger is max for numbers below 2^31, written so that no compiler needs a branch.
func larger(a, b uint32) uint32 { return a - (a-b)&uint32(int32(a-b)>>31) }

func plainScale(dst []int32, x []float32, first, second float32) (energy uint64) {
	dst = dst[:len(x)]
	for i, value := range x {
		q := int32(float32(value*first) * second)
		dst[i] = q
		energy += uint64(q * q)
	}
	return energy
}

func plainNarrow(dst []int16, v []int32, gain float32) {
	gain *= 1 << narrowBits
	round := func(value int32) int16 {
		return int16((int32(float32(float32(value)*gain)) + 1<<(narrowBits-1)) >> narrowBits)
	}
	lower := v[:len(v)/2]
	upper := v[len(lower):][:len(lower)]
	for i, value := range lower {
		pair := (*[2]int16)(dst[2*i : 2*i+2])
		pair[0], pair[1] = round(value), round(upper[i])
	}
}

func plainDense(dst []int32, weights []byte, q []int32) {
	clear(dst)
	for ; len(q) > 0; q, weights = q[4:], weights[4*len(dst):] {
		q0, q1, q2, q3 := q[0], q[1], q[2], q[3]
		bias := WeightBias * (q0 + q1 + q2 + q3)
		for row := range dst {
			w := (*[4]byte)(weights[4*row:])
			dst[row] += int32(w[0])*q0 + int32(w[1])*q1 + int32(w[2])*q2 + int32(w[3])*q3 - bias
		}
	}
}

func plainAppendSigns(symbols, values []int16) {
	for i, value := range values[:len(symbols)] {
		symbols[i] = 2*symbols[i] - value>>15
	}
}

func plainCells(symbols, values, low, high []int16, gain int32) {
	values, low, high = values[:len(symbols)], low[:len(symbols)], high[:len(symbols)]
	for i, value := range values {
		offset := int64(uint16(high[i]))<<16 | int64(uint16(low[i]))
		symbols[i] = int16((int64(value)*int64(gain)+offset)>>32) + CellBias
	}
}

func plainMask(symbols, a, b []int16, modulus int) {
	for i, symbol := range symbols {
		symbols[i] = int16((uint32(a[i])*uint32(symbol) + uint32(b[i])) % uint32(modulus))
	}
}

func plainGather(dst []uint64, values []int16, bit uint) {
	// Four lanes at a time. Each row's bits go in where they stand, and a rotation makes room for the next row's.
	wanted := uint64(0x0001_0001_0001_0001) << (bit & 15)
	for i := range dst {
		column := (*[15*Lanes + 4]int16)(values[i/ChunkWords*ChunkSize+i%ChunkWords*4:])
		var word uint64
		for at := 12 * Lanes; at >= 0; at -= 4 * Lanes {
			rows := (*[3*Lanes + 4]int16)(column[at:])
			word = bits.RotateLeft64(word, 1) | joinFour((*[4]int16)(rows[3*Lanes:]))&wanted
			word = bits.RotateLeft64(word, 1) | joinFour((*[4]int16)(rows[2*Lanes:]))&wanted
			word = bits.RotateLeft64(word, 1) | joinFour((*[4]int16)(rows[Lanes:]))&wanted
			word = bits.RotateLeft64(word, 1) | joinFour((*[4]int16)(rows[:]))&wanted
		}
		dst[i] = bits.RotateLeft64(word, -int(bit&15))
	}
}

// joinFour compiles to one load where the processor is little-endian.
func joinFour(v *[4]int16) uint64 {
	return uint64(uint16(v[0])) | uint64(uint16(v[1]))<<16 | uint64(uint16(v[2]))<<32 | uint64(uint16(v[3]))<<48
}

func plainSwap(a, b, choices []uint64) {
	n := len(a)
	b, first := b[:n], choices[:n]
	if len(choices) == n {
		for i := 0; i < n-3; i += 4 {
			a[i], b[i] = swapBits(a[i], b[i], first[i])
			a[i+1], b[i+1] = swapBits(a[i+1], b[i+1], first[i+1])
			a[i+2], b[i+2] = swapBits(a[i+2], b[i+2], first[i+2])
			a[i+3], b[i+3] = swapBits(a[i+3], b[i+3], first[i+3])
		}
		return
	}
	// In two loops, since the addresses of seven rounds would leave no register to work in.
	c1, c2, c3 := choices[n:][:n], choices[2*n:][:n], choices[3*n:][:n]
	for i, chosen := range first {
		x, y := swapBits(a[i], b[i], chosen)
		x, y = swapBits(x, bits.RotateLeft64(y, 1), c1[i])
		x, y = swapBits(x, bits.RotateLeft64(y, 2), c2[i])
		a[i], b[i] = swapBits(x, bits.RotateLeft64(y, 4), c3[i])
	}
	c4, c5, c6 := choices[4*n:][:n], choices[5*n:][:n], choices[6*n:][:n]
	for i, chosen := range c4 {
		x, y := swapBits(a[i], bits.RotateLeft64(b[i], 8), chosen)
		x, y = swapBits(x, bits.RotateLeft64(y, 16), c5[i])
		a[i], b[i] = swapBits(x, bits.RotateLeft64(y, 32), c6[i])
	}
}

func swapBits(x, y, chosen uint64) (uint64, uint64) {
	change := (x ^ y) & chosen
	return x ^ change, y ^ change
}

func plainDistance(a, b []uint64, planeWords int) (differing int) {
	b = b[:len(a)]
	for i := 0; i < planeWords; i += 4 {
		x, y := (*[4]uint64)(a[i:i+4]), (*[4]uint64)(b[i:i+4])
		d0, d1, d2, d3 := x[0]^y[0], x[1]^y[1], x[2]^y[2], x[3]^y[3]
		for at := i + planeWords; at < len(a); at += planeWords {
			x, y = (*[4]uint64)(a[at:at+4]), (*[4]uint64)(b[at:at+4])
			d0, d1, d2, d3 = d0|(x[0]^y[0]), d1|(x[1]^y[1]), d2|(x[2]^y[2]), d3|(x[3]^y[3])
		}
		differing += bits.OnesCount64(d0) + bits.OnesCount64(d1) + bits.OnesCount64(d2) + bits.OnesCount64(d3)
	}
	return differing
}
