package pipeline

import (
	"math"

	"github.com/faceveil/faceveil/internal/kernel"
)

// cosine reads d of k signs as a number, modulo m: Jiang's Algorithm 1.
var cosine = cosineScheme{description{
	name: "cosine",
	parameters: []parameter{
		{name: "k", preset: 10000, least: 1, most: maxProjections},
		{name: "d", preset: 2, least: 1, most: maxSymbolBits},
		{name: "m", preset: 3, least: 2, most: maxModulus},
		projChoice,
	},
	servable: true,
}}

type cosineScheme struct{ description }

func (*cosineScheme) resolve(s *Spec, _ int) string {
	if s.Get("k") < s.Get("d") {
		return "k must be at least d"
	}
	return ""
}

func (*cosineScheme) layout(s Spec) Layout {
	return Layout{Symbols: s.Get("k") / s.Get("d"), Modulus: s.Get("m"), Depth: s.Get("d")}
}

func (*cosineScheme) draw(t *Transform, random *stream, s Spec) {
	t.drawProjector(random, s)
	if t.layout.Depth > 1 || t.layout.Modulus > 2 { // a lone sign is packed as it is
		t.quantiser = signBits{&t.layout}
	}
}

func (*cosineScheme) meanScore(s Spec, cosine float64) (float64, bool) {
	return sameSignBits(math.Acos(cosine)/math.Pi, s.Get("d"), s.Get("m")), true
}

// signBits reads Depth signs as one number, the first sign highest.
type signBits struct{ *Layout }

func (s signBits) quantise(symbols, projections []int16, _ *fixed) error {
	for n := range s.Depth {
		kernel.AppendSigns(symbols, projections[s.Projection(0, n):][:len(symbols)])
	}
	return nil
}

// sameSignBits is the chance that two numbers agree modulo m when each of their bits differs with chance flip.
// It sums the characteristic function of their difference over the m frequencies.
func sameSignBits(flip float64, bits, m int) (chance float64) {
	for frequency := range m {
		term := 1.0
		for bit := range bits {
			term *= 1 - flip + flip*math.Cos(2*math.Pi*float64(frequency<<bit%m)/float64(m))
		}
		chance += term / float64(m)
	}
	return chance
}
