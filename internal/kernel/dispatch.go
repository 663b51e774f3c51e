package kernel

// Name says which kernels run: "plain", or "simd" with the vector width in bits.
func Name() string { return active.name }

// Peak returns the bits of the largest magnitude in x. NaN and infinity count as largest.
func Peak(x []float32) uint32 { return active.peak(x) }

// Scale writes x*first*second, truncated, and returns the sum of the squares written.
// Each result must be below 2^15 in magnitude, and x no longer than 4,096.
func Scale(dst []int32, x []float32, first, second float32) uint64 {
	return active.scale(dst, x, first, second)
}

// Mix multiplies v by signs, then runs a Walsh-Hadamard transform on it.
// The length of v is a power of two, at least 128; that of spare is MixSpare.
// The Euclidean norm of v is below MaxMixNorm.
func Mix(v, signs, spare []int32) { active.mix(v, signs, spare) }

// Narrow writes v*gain, rounded, with the two halves of v interleaved. Lanes divides the length of v.
func Narrow(dst []int16, v []int32, gain float32) { active.narrow(dst, v, gain) }

// PrepareSigns returns signs in the form that Rotate and RotateToBits read fastest.
func PrepareSigns(negated *BatchBits) Signs { return active.prepareSigns(negated) }

// Rotate runs Lanes Walsh-Hadamard transforms. Input r of block b is z[r*stride+b], negated if its bit is set.
// The stride is a power of two, and the magnitudes of a block's inputs add up to less than MaxBlockSum.
func Rotate(dst *Batch, z []int16, stride int, signs Signs) { active.rotate(dst, z, stride, signs) }

// RotateToBits is Rotate followed by Gather of the sign bit, without storing the values in between.
func RotateToBits(dst *BatchBits, z []int16, stride int, signs Signs, spare *Batch) {
	active.rotateToBits(dst, z, stride, signs, spare)
}

// Dense multiplies q by a matrix of biased bytes stored four columns at a time: the weight of row i and column j is
// at 4*(j/4*len(dst)+i) + j%4. Lanes divides the length of dst, and four that of q.
func Dense(dst []int32, weights []byte, q []int32) { active.dense(dst, weights, q) }

// AppendSigns doubles each symbol and adds 1 where the value is negative. Lanes divides the length of symbols.
func AppendSigns(symbols, values []int16) { active.appendSigns(symbols, values) }

// Cells writes floor((value*gain + offset) / 2^32) + CellBias, where an offset is high*2^16 + low, both unsigned.
// The gain is from 0 to 2^30, and Lanes divides the length of symbols.
func Cells(symbols, values, low, high []int16, gain int32) {
	active.cells(symbols, values, low, high, gain)
}

// Mask replaces each symbol u with (a*u + b) mod modulus. Nothing is negative, a and b are below the modulus,
// the modulus is at most 4,096, and Lanes divides the length of symbols.
func Mask(symbols, a, b []int16, modulus int) { active.mask(symbols, a, b, modulus) }

// Gather fills dst, a whole number of chunks, with one bit of each value.
// Within a chunk, bit 16*lane + row comes from value row*Lanes + lane.
func Gather(dst []uint64, values []int16, bit uint) { active.gather(dst, values, bit) }

// Swap runs one round, or SwapRounds, with len(a) words of choices each. A round exchanges the bits of a and b that
// its words select. Between rounds, each word of b rotates left by 1, 2, 4 and so on. ChunkWords divides len(a).
func Swap(a, b, choices []uint64) { active.swap(a, b, choices) }

// Distance counts the positions at which a and b differ in any of their planes.
// ChunkWords divides planeWords.
func Distance(a, b []uint64, planeWords int) int { return active.distance(a, b, planeWords) }

type kernels struct {
	name         string
	peak         func([]float32) uint32
	scale        func([]int32, []float32, float32, float32) uint64
	mix          func(v, signs, spare []int32)
	narrow       func([]int16, []int32, float32)
	prepareSigns func(*BatchBits) Signs
	rotate       func(*Batch, []int16, int, Signs)
	rotateToBits func(*BatchBits, []int16, int, Signs, *Batch)
	dense        func([]int32, []byte, []int32)
	appendSigns  func(symbols, values []int16)
	cells        func(symbols, values, low, high []int16, gain int32)
	mask         func(symbols, a, b []int16, modulus int)
	gather       func([]uint64, []int16, uint)
	swap         func(a, b, choices []uint64)
	distance     func(a, b []uint64, planeWords int) int
}

func plainKernels() kernels {
	return kernels{
		"plain", plainPeak, plainScale, plainMix, plainNarrow,
		plainPrepareSigns, plainRotate, plainRotateToBits,
		plainDense, plainAppendSigns, plainCells, plainMask, plainGather, plainSwap, plainDistance,
	}
}

var active = fastestKernels()
