package kernel

import "testing"

func BenchmarkKernels(b *testing.B) {
	const n = 512
	x, v, signs, spare := make([]float32, n), make([]int32, n), make([]int32, n), make([]int32, MixSpare(n))
	z, batch, words := make([]int16, n+Lanes), new(Batch), new(BatchBits)
	prepared := PrepareSigns(words)
	halves, choices := make([]uint64, 128), make([]uint64, SwapRounds*64)
	for _, kernel := range []struct {
		name string
		run  func()
	}{
		{"peak", func() { Peak(x) }},
		{"scale", func() { Scale(v, x, 1, 1) }},
		{"mix", func() { Mix(v, signs, spare) }},
		{"narrow", func() { Narrow(z, v, 1) }},
		{"rotate", func() { Rotate(batch, z, 2, prepared) }},
		{"rotateToBits", func() { RotateToBits(words, z, 2, prepared, batch) }},
		{"gather", func() { Gather(words[:], batch[:], 15) }},
		{"swap", func() { Swap(halves[:64], halves[64:], choices) }},
		{"swapOnce", func() { Swap(halves[:64], halves[64:], choices[:64]) }},
		{"distance", func() { Distance(words[:], words[:], len(words)) }},
	} {
		b.Run(kernel.name, func(b *testing.B) {
			for b.Loop() {
				kernel.run()
			}
		})
	}
}
