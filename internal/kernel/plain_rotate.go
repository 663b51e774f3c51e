package kernel

// A triple is a word with one value of each of three neighbouring blocks, so that one addition serves all three.
// Four values would fit, but a sum that wraps, as the format allows, would then carry into its neighbour.
const (
	tripleStep   = 20 // bits from one value to the next
	eachOfTriple = 1 | 1<<tripleStep | 1<<(2*tripleStep)
	// Biases keep a value from borrowing from its neighbour while it is negated, and when it is read at the end.
	inputBias  = 1 << 15 * eachOfTriple
	outputBias = MaxBlockSum * eachOfTriple

	// columns is the number of triples in a row. The last overlaps the one before.
	columns = (Lanes + 2) / 3
	// flips is how far after each input triple lie the bits in which its negation differs.
	flips = BlockSize + Lanes
)

func firstBlock(ofColumn int) int { return min(3*ofColumn, Lanes-3) }

func triple(a, b, c int16) uint64 {
	return uint64(uint16(a)) | uint64(uint16(b))<<tripleStep | uint64(uint16(c))<<(2*tripleStep)
}

func split(values uint64) (a, b, c int16) {
	return int16(values), int16(values >> tripleStep), int16(values >> (2 * tripleStep))
}

// plainPrepareSigns returns columns in which each value to negate is all ones.
func plainPrepareSigns(negated *BatchBits) Signs {
	signs := make(Signs, columns*BlockSize)
	for at := 0; at < len(signs); at += 16 {
		block, words := firstBlock(at/BlockSize), negated[at%BlockSize/16*ChunkWords:]
		lane := func(n int) int16 { return int16(words[n/4] >> (n % 4 * 16)) }
		bits := triple(lane(block), lane(block+1), lane(block+2))
		for row := range 16 {
			signs[at+row] = bits >> row & eachOfTriple * (1<<tripleStep - 1)
		}
	}
	return signs
}

func plainRotate(dst *Batch, z []int16, stride int, signs Signs) {
	rotateColumns(dst, z, stride, signs, false)
}

func plainRotateToBits(dst *BatchBits, z []int16, stride int, signs Signs, spare *Batch) {
	rotateColumns(spare, z, stride, signs, true)
	for i := range dst {
		dst[i] = joinFour((*[4]int16)(spare[4*i:]))
	}
}

func rotateColumns(dst *Batch, z []int16, stride int, signs Signs, toBits bool) {
	var inputs [2 * flips]uint64
	var rows column
	// Blocks that are a multiple of stride apart read the same inputs, some rows later.
	for first := range stride {
		packed := false
		for n := range columns {
			block := firstBlock(n)
			if block&(stride-1) != first {
				continue
			}
			if !packed {
				packInputs(&inputs, z[first:(BlockSize-1)*stride+Lanes], stride, inputBias)
				packed = true
			}
			firstStages(&rows, (*[flips + BlockSize]uint64)(inputs[block/stride:]), (*column)(signs[n*BlockSize:]))
			farStages(&rows)
			for i := range 4 {
				rows[8*i] -= 64 * inputBias // which has all added up in these four
			}
			if out := (*[BatchSize - Lanes + 3]int16)(dst[block:]); toBits {
				lastStagesToBits(out, &rows)
			} else {
				lastStages(out, &rows)
			}
		}
	}
}

// packInputs takes the bias as an argument, so that it stays in a register.
//
//go:noinline
func packInputs(dst *[2 * flips]uint64, z []int16, stride int, bias uint64) {
	_ = dst[0]
	twice, at := 2*bias, 0
	for i := range min(flips, (len(z)-3)/stride+1) {
		three := (*[3]int16)(z[at : at+3])
		values := triple(three[0], three[1], three[2]) ^ bias
		dst[i], dst[flips+i], at = values, values^(twice-values), at+stride
	}
}

// firstStages applies the signs, combines the rows that are 1, 2 and 4 apart, and adds outputBias for the later
// stages to spread.
func firstStages(v *column, in *[flips + BlockSize]uint64, signs *column) {
	_, _, _ = v[0], in[0], signs[0]
	for i := 0; i <= BlockSize-8; i += 8 {
		a, b := signs[i]&in[flips+i]^in[i], signs[i+1]&in[flips+i+1]^in[i+1]
		c, d := signs[i+2]&in[flips+i+2]^in[i+2], signs[i+3]&in[flips+i+3]^in[i+3]
		e, f := signs[i+4]&in[flips+i+4]^in[i+4], signs[i+5]&in[flips+i+5]^in[i+5]
		g, h := signs[i+6]&in[flips+i+6]^in[i+6], signs[i+7]&in[flips+i+7]^in[i+7]
		a, b, c, d, e, f, g, h = a+b, a-b, c+d, c-d, e+f, e-f, g+h, g-h
		a, b, c, d, e, f, g, h = a+c, b+d, a-c, b-d, e+g, f+h, e-g, f-h
		v[i], v[i+1], v[i+2], v[i+3], v[i+4], v[i+5], v[i+6], v[i+7] = a+e, b+f, c+g, d+h, a-e, b-f, c-g, d-h
	}
	for i := range 8 {
		v[i] += outputBias
	}
}

// lastStages combines the rows that are 8 and 16 apart, and writes the first three blocks of dst.
func lastStages(dst *[BatchSize - Lanes + 3]int16, rows *column) {
	for at := 0; at <= BlockSize-32; at += 32 {
		v := (*[32]uint64)(rows[at:])
		for i := range 8 {
			out := (*[24*Lanes + 3]int16)(dst[(at+i)*Lanes:])
			a, b, c, d := butterfly4(v[i], v[i+8], v[i+16], v[i+24])
			out[0], out[1], out[2] = split(a)
			out[8*Lanes], out[8*Lanes+1], out[8*Lanes+2] = split(b)
			out[16*Lanes], out[16*Lanes+1], out[16*Lanes+2] = split(c)
			out[24*Lanes], out[24*Lanes+1], out[24*Lanes+2] = split(d)
		}
	}
}

// lastStagesToBits is lastStages, but writes one row of sign bits for every 16 rows of values.
func lastStagesToBits(dst *[BatchSize - Lanes + 3]int16, rows *column) {
	const top = 1 << 15 * eachOfTriple
	_, _ = dst[0], rows[0]
	for at := 0; at <= BlockSize-32; at += 32 {
		v := (*[32]uint64)(rows[at:])
		// Each collects the signs of eight rows, for which a word has room above its last value.
		var p, q, r, s uint64
		for i := 7; i >= 0; i-- {
			a, b, c, d := butterfly4(v[i], v[i+8], v[i+16], v[i+24])
			p, q, r, s = 2*p+a&top, 2*q+b&top, 2*r+c&top, 2*s+d&top
		}
		out := (*[Lanes + 3]int16)(dst[at/16*Lanes:])
		out[0], out[1], out[2] = split(p>>15 | q>>7)
		out[Lanes], out[Lanes+1], out[Lanes+2] = split(r>>15 | s>>7)
	}
}
