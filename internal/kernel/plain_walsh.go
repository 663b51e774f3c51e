package kernel

// The plain transforms pack several values into a word, so that one addition serves them all, and run a Walsh-Hadamard
// transform on a column of 256 words in three passes, each of which keeps its two or three stages in registers.
// Every stride is a constant, which spares the compiler bounds checks. A line such as _ = v[0] takes the check
// for nil out of the loop below it.
type column = [BlockSize]uint64

func butterfly4(a, b, c, d uint64) (uint64, uint64, uint64, uint64) {
	a, b, c, d = a+b, a-b, c+d, c-d
	return a + c, b + d, a - c, b - d
}

// farStages combines the rows that are 32, 64 and 128 apart.
func farStages(v *column) {
	_ = v[0]
	for i := range 32 {
		a, b, c, d := butterfly4(v[i], v[i+32], v[i+64], v[i+96])
		e, f, g, h := butterfly4(v[i+128], v[i+160], v[i+192], v[i+224])
		v[i], v[i+32], v[i+64], v[i+96], v[i+128], v[i+160], v[i+192], v[i+224] = a+e, b+f, c+g, d+h, a-e, b-f, c-g, d-h
	}
}
