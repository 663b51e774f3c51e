//go:build goexperiment.simd && (arm64 || wasm)

package kernel

func release() {}

func tuned(portable kernels) kernels { return portable }
