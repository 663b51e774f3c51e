package pipeline

// abh makes symbols of b signs, and scores the share of s groups of u symbols in which more than t are equal.
// It is Jiang's baseline, from Lai et al.
var abh = abhScheme{description{
	name: "abh",
	parameters: []parameter{
		{name: "s", preset: 50, least: 1, most: 4096},
		{name: "u", preset: 60, least: 2, most: 4096},
		{name: "b", preset: 2, least: 1, most: maxSymbolBits},
		{name: "t", preset: 28, least: 1, most: 4095},
		projChoice,
	},
}}

type abhScheme struct{ description }

func (*abhScheme) resolve(s *Spec, _ int) string {
	if s.Get("t") >= s.Get("u") {
		return "t must be less than u"
	}
	return ""
}

func (*abhScheme) layout(s Spec) Layout {
	return Layout{Symbols: s.Get("s") * s.Get("u"), Modulus: 1 << s.Get("b"), Depth: s.Get("b"), groupSize: s.Get("u"), groupBar: s.Get("t")}
}

func (*abhScheme) draw(t *Transform, random *stream, s Spec) { cosine.draw(t, random, s) }

func (*abhScheme) meanScore(Spec, float64) (float64, bool) { return 0, false }
