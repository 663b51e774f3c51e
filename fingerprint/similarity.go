package fingerprint

import (
	"bytes"
	"math/bits"
	"slices"
)

// The parameters of Local Similarity Sort with Relaxation. The sigmoids' own are beside their tables.
const (
	minSharedCells  = 32             // min_ME = 0.6 of baseCells
	maxRotation     = angleSteps / 4 // δ_θ
	minPairs        = 4              // min_nP
	maxPairs        = 12             // max_nP
	relaxations     = 5              // n_rel
	lengthTolerance = 12 * subpixel  // past it, ρ rounds to zero
)

// Similarity is the Minutia Cylinder-Code score of two prints as published, from 0 to 1.
// Prints of few minutiae reach high scores by chance, which a Model corrects and this does not.
func Similarity(a, b *Print) float64 {
	return float64(newMatcher().score(a.cylinderCode(), b.cylinderCode(), 0)) / scoreUnit
}

// matcher keeps its buffers from one comparison to the next.
type matcher struct {
	*lookup
	candidates []candidate
	pairs      []pair
	links      []link
	ranking    []int64
}

func newMatcher() *matcher { return &matcher{lookup: tables()} }

// candidate packs a local similarity above the indices of its two cylinders, so that it sorts as a number.
type candidate uint32

// pair is the guess that two minutiae, one of each print, are the same.
type pair struct {
	a, b     point
	rotation int32
	local    int64 // the similarity of their cylinders, in units
	relaxed  int64 // λ, in score units
	support  int64
}

// link says how well another pair agrees with a pair on how the prints overlap.
type link struct {
	pair, other uint8
	agreement   int32 // ρ
}

// score relaxes as if there were at least relaxAmong pairs, of which the missing ones give no support.
func (m *matcher) score(a, b *cylinderCode, relaxAmong int) int64 {
	// Ties fall by position, so only a fixed order makes the score symmetric.
	if bytes.Compare(a.digest[:], b.digest[:]) > 0 {
		a, b = b, a
	}
	count := min(len(a.cylinders), len(b.cylinders))
	m.compareCylinders(a.cylinders, b.cylinders)
	m.pairUp(a.cylinders, b.cylinders, m.bestCandidates(count))
	m.linkPairs()
	m.relax(int64(max(count, relaxAmong) - 1))
	return m.meanOfSteadiest(int(m.pairsAveraged[count]))
}

func (m *matcher) compareCylinders(as, bs []cylinder) {
	candidates := m.candidates[:0]
	for i := range as {
		a := &as[i]
		for j := range bs {
			b := &bs[j]
			if a.angle-b.angle+maxRotation > 2*maxRotation {
				continue
			}
			if local := m.localSimilarity(a, b); local > 0 {
				candidates = append(candidates, candidate(local<<16|uint32(i<<8|j)))
			}
		}
	}
	m.candidates = candidates
}

// localSimilarity is 1 − ‖a−b‖/(‖a‖+‖b‖) over the cells that are valid in both, in units.
func (t *lookup) localSimilarity(a, b *cylinder) uint32 {
	if bits.OnesCount64(a.valid&b.valid) < minSharedCells {
		return 0
	}
	var inA, inB, inBoth int
	for section := range sections {
		inA += bits.OnesCount64(a.cells[section] & b.valid)
		inB += bits.OnesCount64(b.cells[section] & a.valid)
		inBoth += bits.OnesCount64(a.cells[section] & b.cells[section])
	}
	norms := uint32(t.root[inA] + t.root[inB])
	if norms == 0 {
		return 0
	}
	return unit - uint32(t.root[inA+inB-2*inBoth])*unit/norms
}

// bestCandidates returns the highest, in rising order. A histogram spares sorting the rest.
func (m *matcher) bestCandidates(count int) []candidate {
	const shift = 24
	var histogram [1 << (32 - shift)]int32
	for _, c := range m.candidates {
		histogram[c>>shift]++
	}
	floor := len(histogram)
	for above := 0; floor > 0 && above < count; above += int(histogram[floor]) {
		floor--
	}
	best := m.candidates[:0]
	for _, c := range m.candidates {
		if int(c>>shift) >= floor {
			best = append(best, c)
		}
	}
	slices.Sort(best)
	return best[max(0, len(best)-count):]
}

// pairUp lists the candidates as pairs, by rising rotation.
func (m *matcher) pairUp(as, bs []cylinder, best []candidate) {
	m.ranking = m.ranking[:0]
	for _, c := range best {
		rotation := int8(as[uint8(c>>8)].angle - bs[uint8(c)].angle)
		m.ranking = append(m.ranking, int64(rotation)<<32|int64(c))
	}
	slices.Sort(m.ranking)
	m.pairs = m.pairs[:0]
	for _, rank := range m.ranking {
		c := candidate(rank)
		a, b, local := as[uint8(c>>8)].point, bs[uint8(c)].point, int64(c>>16)
		m.pairs = append(m.pairs, pair{a: a, b: b, rotation: int32(rank >> 32), local: local, relaxed: local * unit})
	}
}

// linkPairs finds the pairs that agree: their minutiae lie equally far apart in both prints,
// at the same angle to each other and to the line between them.
func (m *matcher) linkPairs() {
	m.links = m.links[:0]
	for i := range m.pairs {
		p := &m.pairs[i]
		for k := i + 1; k < len(m.pairs); k++ {
			q := &m.pairs[k]
			agreement := m.sameAngle[q.rotation-p.rotation]
			if agreement == 0 {
				break
			}
			stretch := abs(int32(p.a.vector().minus(q.a.vector()).length() - p.b.vector().minus(q.b.vector()).length()))
			if stretch >= lengthTolerance {
				continue
			}
			agreement = agreement * m.sameLength[stretch] / unit
			// Seen from q, both bearings are half a turn further, which leaves their difference as it is.
			turn := m.bearing(p.a, q.a) - m.bearing(p.b, q.b)
			m.link(i, k, agreement, turn)
			m.link(k, i, agreement, turn)
		}
	}
}

func (m *matcher) link(pair, other int, agreement, turn int32) {
	off := apart(turn - m.pairs[pair].rotation*(bearingSteps/angleSteps))
	m.links = append(m.links, link{uint8(pair), uint8(other), agreement * m.sameBearing[off] / unit})
}

// relax moves each pair's similarity halfway (w_R) to the mean support that the others give it.
func (m *matcher) relax(others int64) {
	for range relaxations {
		for _, l := range m.links {
			m.pairs[l.pair].support += int64(l.agreement) * m.pairs[l.other].relaxed
		}
		for i := range m.pairs {
			p := &m.pairs[i]
			p.relaxed, p.support = (p.relaxed+p.support/(others*unit))/2, 0
		}
	}
}

// meanOfSteadiest averages the pairs that kept the largest share of their similarity. Missing ones count as zero.
func (m *matcher) meanOfSteadiest(count int) int64 {
	m.ranking = m.ranking[:0]
	for i, p := range m.pairs {
		m.ranking = append(m.ranking, p.relaxed*unit/p.local<<8|int64(i))
	}
	slices.Sort(m.ranking)
	var sum int64
	for _, rank := range m.ranking[max(0, len(m.ranking)-count):] {
		sum += m.pairs[uint8(rank)].relaxed
	}
	return sum / int64(count)
}
