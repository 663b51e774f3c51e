//go:build goexperiment.simd && (amd64 || arm64 || wasm)

package kernel

import "unsafe"

// These return room for one vector at an offset from p, unchecked. A hot loop checks its bounds once, by
// slicing, and then uses them: a check on each load and store costs more than the arithmetic between.
// The room is that of the widest vector, but a narrower one touches only its own part.

//go:nocheckptr
func at8(p *byte, offset int) []byte {
	return (*[2 * Lanes]byte)(unsafe.Add(unsafe.Pointer(p), offset))[:]
}

//go:nocheckptr
func at16(p *int16, offset int) []int16 {
	return (*[Lanes]int16)(unsafe.Add(unsafe.Pointer(p), 2*offset))[:]
}

//go:nocheckptr
func at32(p *int32, offset int) []int32 {
	return (*[maxWidth]int32)(unsafe.Add(unsafe.Pointer(p), 4*offset))[:]
}

//go:nocheckptr
func at64(p *uint64, offset int) []uint64 {
	return (*[ChunkWords]uint64)(unsafe.Add(unsafe.Pointer(p), 8*offset))[:]
}

//go:nocheckptr
func atFloat(p *float32, offset int) []float32 {
	return (*[maxWidth]float32)(unsafe.Add(unsafe.Pointer(p), 4*offset))[:]
}
