//go:build goexperiment.simd && (amd64 || arm64 || wasm)

package kernel

import (
	"runtime"
	"simd"
	"strconv"
)

func fastestKernels() kernels {
	// Wasm never emulates; saying so keeps the plain kernels out of the browser module.
	if runtime.GOARCH != "wasm" && (simd.Emulated() || simd.VectorBitSize() > 16*Lanes) {
		return plainKernels()
	}
	return tuned(kernels{
		"simd" + strconv.Itoa(simd.VectorBitSize()), vectorPeak, vectorScale, vectorMix, vectorNarrow,
		vectorPrepareSigns, vectorRotate, vectorRotateToBits,
		vectorDense, vectorAppendSigns, vectorCells, vectorMask, vectorGather, vectorSwap, plainDistance,
	})
}
