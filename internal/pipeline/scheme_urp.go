package pipeline

import (
	"math"
	"strconv"
)

// urp keeps which of w products of p permuted entries is largest, l times: Jin's Algorithm 2. It projects nothing.
var urp = urpScheme{description{
	name: "urp",
	parameters: []parameter{
		{name: "l", preset: 600, least: 1, most: maxSymbols},
		{name: "w", least: 2, most: MaxDim},
		{name: "p", preset: 2, least: 1, most: 16},
	},
	servable: true,
}}

type urpScheme struct{ description }

func (*urpScheme) resolve(s *Spec, dim int) string {
	const maxPermuted = 1 << 24
	s.preset("w", max(2, min(128, dim/2)))
	switch {
	case s.Get("w") > dim:
		return "w must not exceed the dimension"
	case int64(s.Get("l"))*int64(s.Get("w")*s.Get("p")) > maxPermuted:
		return "l*w*p must not exceed " + strconv.Itoa(maxPermuted)
	}
	return ""
}

func (*urpScheme) layout(s Spec) Layout { return Layout{Symbols: s.Get("l"), Modulus: s.Get("w")} }

func (*urpScheme) draw(t *Transform, random *stream, s Spec) {
	window, order := s.Get("w"), s.Get("p")
	entries, deck := make([]uint16, t.layout.Symbols*window*order), make([]uint16, t.dim)
	for i := range deck {
		deck[i] = uint16(i)
	}
	for symbol := range t.layout.Symbols {
		for permutation := range order {
			// A partial Fisher-Yates shuffle is uniform from any starting order, so the deck is never reset.
			for place := range window {
				pick := place + random.below(t.dim-place)
				deck[place], deck[pick] = deck[pick], deck[place]
				entries[(symbol*window+place)*order+permutation] = deck[place]
			}
		}
	}
	t.quantiser = &largestProduct{entries, window, order}
}

// The cosine does not decide the score, since turning both embeddings alike changes their products.
func (*urpScheme) meanScore(Spec, float64) (float64, bool) { return 0, false }

// largestProduct is the index of the largest product in a window, the first of equals.
type largestProduct struct {
	entries       []uint16 // by symbol, then place in the window, then permutation
	window, order int
}

func (l *largestProduct) quantise(symbols, _ []int16, input *fixed) error {
	entries, order := l.entries, l.order
	for symbol := 0; len(entries) > 0; symbol++ {
		best := math.Inf(-1)
		for place := range l.window {
			product := float64(input.values[entries[0]])
			for _, entry := range entries[1:order] {
				product *= float64(input.values[entry])
			}
			if entries = entries[order:]; product > best {
				best, symbols[symbol] = product, int16(place)
			}
		}
	}
	return nil
}

// Factors returns, for urp, the entries of the embedding that are multiplied: by symbol, then by place in
// the window, then by permutation. The caller must not change them.
func (in *Inspector) Factors() []uint16 { return in.quantiser.(*largestProduct).entries }
