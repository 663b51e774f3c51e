package pipeline

import "slices"

// Inspector shows what the holder of a transform's keys knows. It is for measuring attacks, and unlike the
// transform it branches on secrets. It is safe for concurrent use.
type Inspector struct {
	*Transform
	// Order holds, for each position of a template, the number of the symbol that is stored there.
	Order []int
}

// Inspect opens a transform.
func Inspect(t *Transform) *Inspector { return &Inspector{t, t.layout.order(&t.shuffle)} }

// UnshuffledOrder is what [Inspector.Order] would be without the keyed shuffle.
func (l *Layout) UnshuffledOrder() []int { return l.order(new(shuffle)) }

// order packs the symbols' own numbers, a bit at a time, and sees where they end up.
func (l *Layout) order(s *shuffle) []int {
	order, values := make([]int, l.Symbols), sized([]int16(nil), l.Symbols)
	plane, w := make([]uint64, l.planeWords()), new(workspace)
	for bit := 0; 1<<bit < l.Symbols; bit++ {
		for symbol := range values {
			values[symbol] = int16(symbol >> bit & 1)
		}
		l.packPlane(plane, values, 0)
		s.apply(plane, w)
		for position := range order {
			order[position] |= bitAt(plane, position) << bit
		}
	}
	return order
}

func bitAt(plane []uint64, position int) int { return int(plane[position>>6] >> (position & 63) & 1) }

// Unpack returns the masked symbol at each position. It needs no key.
func (l *Layout) Unpack(words []uint64) []int16 {
	symbols := make([]int16, l.Symbols)
	for n := range l.planes() {
		plane := words[n*l.planeWords():]
		for position := range symbols {
			symbols[position] |= int16(bitAt(plane, position) << n)
		}
	}
	return symbols
}

// Pack is the inverse of Unpack.
func (l *Layout) Pack(symbols []int16) []uint64 {
	planeWords := l.planeWords()
	words := make([]uint64, l.planes()*planeWords)
	for n := range l.planes() {
		for position, symbol := range symbols {
			words[n*planeWords+position>>6] |= uint64(symbol>>n&1) << (position & 63)
		}
	}
	return words
}

// Unmask returns the quantiser's symbols modulo the layout's modulus, in the quantiser's order.
func (in *Inspector) Unmask(words []uint64) []int16 {
	words = slices.Clone(words)
	in.mask.onBits(words)
	symbols, m := make([]int16, in.layout.Symbols), in.layout.Modulus
	for position, masked := range in.layout.Unpack(words) {
		i := in.Order[position]
		if in.mask.flips != nil {
			symbols[i] = masked
			continue
		}
		a, product := int(in.mask.a[i]), (int(masked)+m-int(in.mask.b[i]))%m
		for product%a != 0 { // a is coprime to m, so this ends within a steps
			product += m
		}
		symbols[i] = int16(product / a)
	}
	return symbols
}

// Projections returns the projections of an embedding scaled to unit length; they have a variance of 1.
// [Layout.Projection] says which belong to a symbol. A scheme that does not project has none.
func (in *Inspector) Projections(embedding []float32) ([]float32, error) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	if err := in.load(w, embedding); err != nil || in.projector == nil {
		return nil, err
	}
	projections := in.project(w)
	scaled := make([]float32, in.layout.Projections())
	for i := range scaled {
		scaled[i] = float32(projections[i]) / Unit
	}
	return scaled, nil
}
