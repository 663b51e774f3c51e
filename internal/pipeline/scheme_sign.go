package pipeline

import "math"

// sign keeps the sign of each of k projections: Jiang's Algorithm 1 at d=1 and m=2.
var sign = signScheme{description{
	name:       "sign",
	parameters: []parameter{{name: "k", preset: 8192, least: 1, most: maxSymbols}, projChoice},
	servable:   true,
}}

type signScheme struct{ description }

func (*signScheme) resolve(*Spec, int) string { return "" }

func (*signScheme) layout(s Spec) Layout { return Layout{Symbols: s.Get("k"), Modulus: 2, Depth: 1} }

func (*signScheme) draw(t *Transform, random *stream, s Spec) { t.drawProjector(random, s) }

func (*signScheme) meanScore(_ Spec, cosine float64) (float64, bool) {
	return sameSignBits(math.Acos(cosine)/math.Pi, 1, 2), true
}
