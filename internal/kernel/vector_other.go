//go:build goexperiment.simd && (arm64 || wasm)

package kernel

func release() {}

func fastestDistance() func(a, b []uint64, planeWords int) int { return plainDistance }
