package core

import "errors"

// checkNotBytes refuses the bytes of an array of floats, which are so alike for everyone that strangers would match.
// They show as whole numbers that fit a byte, of which the floats' top bytes keep to a range and others do not.
func checkNotBytes(embedding []float32) error {
	// At this stride there is always a top byte, in floats of two, four or eight bytes and in either byte order.
	const stride, fewest = 8, 16
	var nonZero, likeTop [stride]int
	for i, value := range embedding {
		if !(value >= -128 && value <= 255) || value != float32(int(value)) {
			return nil
		}
		if value != 0 {
			nonZero[i%stride]++
		}
		// Without its sign, the top byte of a float32 below 2^17, or of a float16 from 2^-9 to 8.
		if top := int(value) & 0x7f; top >= 0x18 && top < 0x48 {
			likeTop[i%stride]++
		}
	}
	tops, others := false, false
	for i, count := range likeTop {
		tops = tops || (count >= fewest && 8*count >= 7*nonZero[i])
		others = others || 2*count <= nonZero[i]
	}
	if tops && others {
		return errors.New("the embedding holds the raw bytes of floats, and not their values: decode it first")
	}
	return nil
}
