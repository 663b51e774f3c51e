package kernel

// mixSize is the number of values in a column of two to a word.
const mixSize = 2 * BlockSize

func plainMix(v, signs, _ []int32) {
	if len(v) < mixSize {
		// With zeros after it, a transform starts with the same values.
		var longV, longSigns [mixSize]int32
		copy(longV[:], v)
		copy(longSigns[:], signs)
		mixColumn(&longV, &longSigns)
		copy(v, longV[:])
		return
	}
	for at := 0; at < len(v); at += mixSize {
		mixColumn((*[mixSize]int32)(v[at:]), (*[mixSize]int32)(signs[at:]))
	}
	for half := mixSize; half < len(v); half *= 2 {
		for at := 0; at < len(v); at += 2 * half {
			lower, upper := v[at:][:half], v[at+half:][:half]
			for i, a := range lower {
				lower[i], upper[i] = a+upper[i], a-upper[i]
			}
		}
	}
}

// mixColumn transforms the two halves of v side by side, where no sum can wrap, and then combines them.
func mixColumn(v, signs *[mixSize]int32) {
	var words column
	_, _ = v[0], signs[0]
	for i := 0; i <= BlockSize-4; i += 4 {
		words[i], words[i+1], words[i+2], words[i+3] = butterfly4(
			pair(v[i]*signs[i], v[i+256]*signs[i+256]), pair(v[i+1]*signs[i+1], v[i+257]*signs[i+257]),
			pair(v[i+2]*signs[i+2], v[i+258]*signs[i+258]), pair(v[i+3]*signs[i+3], v[i+259]*signs[i+259]))
	}
	// This reaches every result. It keeps the lower half from borrowing from the upper, and cancels as they combine.
	for i := range 4 {
		words[i] += 1<<63 | 1<<31
	}
	farStages(&words)
	for at := 0; at <= BlockSize-32; at += 32 {
		w, out := (*[32]uint64)(words[at:]), (*[BlockSize + 32]int32)(v[at:])
		for i := range 4 {
			a, b, c, d := butterfly4(w[i], w[i+4], w[i+8], w[i+12])
			e, f, g, h := butterfly4(w[i+16], w[i+20], w[i+24], w[i+28])
			w[i], w[i+4], w[i+8], w[i+12], w[i+16], w[i+20], w[i+24], w[i+28] = a+e, b+f, c+g, d+h, a-e, b-f, c-g, d-h
		}
		for i := 0; i <= 30; i += 2 {
			out[i], out[BlockSize+i] = combineHalves(w[i])
			out[i+1], out[BlockSize+i+1] = combineHalves(w[i+1])
		}
	}
}

func pair(lower, upper int32) uint64 { return uint64(lower) + uint64(uint32(upper))<<32 }

func combineHalves(word uint64) (sum, difference int32) {
	return int32(word) + int32(word>>32), int32(word) - int32(word>>32)
}
