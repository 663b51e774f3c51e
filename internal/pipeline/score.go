package pipeline

import (
	"math/bits"

	"github.com/faceveil/faceveil/internal/kernel"
)

// Score returns the share of equal symbols or, where the layout has groups, of groups with enough of them.
func (l *Layout) Score(a, b []uint64) float64 {
	if l.groupSize != 0 {
		return l.groupScore(a, b)
	}
	return float64(l.Symbols-kernel.Distance(a, b, l.planeWords())) / float64(l.Symbols)
}

// Steps returns the number of symbols or groups of which a score is a share.
func (l *Layout) Steps() int { return l.Symbols / max(1, l.groupSize) }

func (l *Layout) groupScore(a, b []uint64) float64 {
	planeWords, passed := l.planeWords(), 0
	for start := 0; start < l.Symbols; start += l.groupSize {
		equal := l.groupSize
		for at, end := start, start+l.groupSize; at < end; {
			var differs uint64
			for i := at / 64; i < len(a); i += planeWords {
				differs |= a[i] ^ b[i]
			}
			taken := min(64-at%64, end-at)
			equal -= bits.OnesCount64(differs >> (at % 64) << (64 - taken))
			at += taken
		}
		if equal > l.groupBar {
			passed++
		}
	}
	return float64(passed) / float64(l.Steps())
}
