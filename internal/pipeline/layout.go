package pipeline

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/faceveil/faceveil/internal/kernel"
)

// Layout says how a scheme's symbols are made, packed and compared.
//
// Packed symbols are bit planes, the lowest first, each padded with zeros to whole chunks of the kernel.
type Layout struct {
	Symbols int
	Modulus int // symbols run from 0 to Modulus-1
	Depth   int // projections behind each symbol

	groupSize, groupBar int // if set, the score counts the groups with more than groupBar equal symbols
}

// Projection returns the index of a symbol's nth projection.
// The step is odd, so that the projections behind one symbol come from different Hadamard blocks.
func (l *Layout) Projection(symbol, n int) int { return n*(l.Symbols|1) + symbol }

// Projections returns the number of projections that the symbols span.
func (l *Layout) Projections() int { return l.Projection(l.Symbols, l.Depth-1) }

func (l *Layout) planes() int { return bits.Len(uint(l.Modulus - 1)) }

func (l *Layout) planeWords() int { return roundUp(l.Symbols, kernel.ChunkSize) / 64 }

func (l *Layout) planeBytes() int { return (l.Symbols + 7) / 8 }

// PayloadSize is the number of bytes that AppendPayload writes.
func (l *Layout) PayloadSize() int { return l.planes() * l.planeBytes() }

func roundUp(n, powerOfTwo int) int { return (n + powerOfTwo - 1) &^ (powerOfTwo - 1) }

func ceilPowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

// packPlane writes one bit of each value: whole chunks in the kernel's order, and the rest as they come.
func (l *Layout) packPlane(plane []uint64, values []int16, bit uint) {
	whole := l.Symbols &^ (kernel.ChunkSize - 1)
	kernel.Gather(plane[:whole/64], values, bit)
	for word := whole / 64; 64*word < l.Symbols; word++ {
		var packed uint64
		for i := min(64*word+64, l.Symbols) - 1; i >= 64*word; i-- {
			packed = 2*packed + uint64(values[i]>>(bit&15)&1)
		}
		plane[word] = packed
	}
}

// AppendPayload appends the stored form of packed symbols.
func (l *Layout) AppendPayload(dst []byte, words []uint64) []byte {
	dst = slices.Grow(dst, l.PayloadSize())
	for plane := range slices.Chunk(words, l.planeWords()) {
		end := len(dst) + l.planeBytes()
		writeWords(dst[len(dst):end], plane)
		dst = dst[:end]
	}
	return dst
}

// ParsePayload is the inverse of AppendPayload. It accepts nothing that AppendPayload could not have written.
func (l *Layout) ParsePayload(payload []byte) ([]uint64, error) {
	if len(payload) != l.PayloadSize() {
		return nil, errors.New("its length does not fit its profile: it is cut short or has bytes added")
	}
	words, planeWords := l.ForcePayload(payload), l.planeWords()
	for plane := range slices.Chunk(payload, l.planeBytes()) {
		if plane[len(plane)-1]>>((l.Symbols-1)%8+1) != 0 {
			return nil, errors.New("it has bits set after its last symbol")
		}
	}
	if l.Modulus == 1<<l.planes() {
		return words, nil
	}
	var excess uint64
	for i := range planeWords {
		var above uint64 // the symbols whose bits so far exceed those of Modulus-1
		for plane := range l.planes() {
			if word := words[plane*planeWords+i]; (l.Modulus-1)>>plane&1 == 1 {
				above &= word
			} else {
				above |= word
			}
		}
		excess |= above
	}
	if excess != 0 {
		return nil, errors.New("it has a symbol that its scheme cannot produce")
	}
	return words, nil
}

// ForcePayload reads any PayloadSize bytes as packed symbols, also those that ParsePayload refuses.
func (l *Layout) ForcePayload(payload []byte) []uint64 {
	words := make([]uint64, l.planes()*l.planeWords())
	for n := range l.planes() {
		readWords(words[n*l.planeWords():], payload[n*l.planeBytes():][:l.planeBytes()])
	}
	return words
}
