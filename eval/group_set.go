package eval

import (
	"iter"
	"math/bits"
)

// groupSet has a bit for each group that a person is in. Every pair asks whether its people share one, which lists
// would answer in the square of their length.
type groupSet []uint64

func newGroupSet(groups int) groupSet { return make(groupSet, (groups+63)/64) }

func (s groupSet) add(group int) { s[group/64] |= 1 << (group % 64) }

func (s groupSet) meets(other groupSet) bool {
	for i, word := range s {
		if word&other[i] != 0 {
			return true
		}
	}
	return false
}

func (s groupSet) shared(other groupSet) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for word &= other[i]; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
