package eval

import (
	"math"
	"slices"
	"sync/atomic"
)

const (
	// ledgerMarks is the number of thresholds at which each person's errors are counted.
	ledgerMarks = 128
	pilotPairs  = 8192
)

// ledger counts each person's matches at evenly spaced marks while the pairs are scored, so that intervals need no
// second pass. Most impostor pairs score below the first mark, and cost one comparison.
type ledger struct {
	plan         *plan
	first, width int // in bins
	// genuine and impostor hold a row of marks for each person. Until close, a pair counts only at its highest mark.
	genuine, impostor []int64
	// fmrs and fnmrs hold the rates under each key that is counted, by mark.
	fmrs, fnmrs [ledgerMarks + 1][]float64
}

// newLedger scores a few pairs to find the bins in which thresholds of interest lie. They start no higher than lowest.
func (p *plan) newLedger(bin func(a, b int) int, lowest int) *ledger {
	genuine, impostor := pilot(p.genuine, bin), pilot(p.impostor, bin)
	quantile := func(bins []float64, q float64) int { return int(bins[int(max(0, q)*float64(len(bins)-1))]) }
	// The marks reach past the EER and an FMR of 1e-2, and further where few people make the intervals wide.
	highestFMR := 2*FromScores(genuine, impostor).EER + 0.015 + 1/math.Sqrt(float64(len(p.genuineOf.pairs)))
	first := min(lowest, quantile(impostor, 1-highestFMR))
	last := max(quantile(genuine, 0.95), quantile(impostor, 0.999))
	return (&ledger{plan: p, first: first, width: 1 + (last-first)/ledgerMarks}).blank()
}

// pilot returns the sorted bins of evenly spaced pairs.
func pilot(spans []span, bin func(a, b int) int) (bins []float64) {
	stride, next := int(1+countPairs(spans)/pilotPairs), 0
	for _, s := range spans {
		for next += s.low; next < s.high; next += stride {
			bins = append(bins, float64(bin(s.item, next)))
		}
		next -= s.high
	}
	slices.Sort(bins)
	return bins
}

// blank returns an empty ledger with the same marks.
func (l *ledger) blank() *ledger {
	size := len(l.plan.genuineOf.pairs) * ledgerMarks
	return &ledger{plan: l.plan, first: l.first, width: l.width, genuine: make([]int64, size), impostor: make([]int64, size)}
}

// note counts a pair of items. It is safe for concurrent use.
func (l *ledger) note(a, b, bin int) {
	if bin >= l.first {
		l.count(a, b, bin)
	}
}

func (l *ledger) count(a, b, bin int) {
	mark := min((bin-l.first)/l.width, ledgerMarks-1)
	if a, b = l.plan.items[a].person, l.plan.items[b].person; a == b {
		atomic.AddInt64(&l.genuine[a*ledgerMarks+mark], 1)
		return
	}
	atomic.AddInt64(&l.impostor[a*ledgerMarks+mark], 1)
	atomic.AddInt64(&l.impostor[b*ledgerMarks+mark], 1)
}

// close ends the count under one key.
func (l *ledger) close() {
	accumulate := func(counts []int64) (all [ledgerMarks + 1]int64) {
		for row := range slices.Chunk(counts, ledgerMarks) {
			for mark := ledgerMarks - 2; mark >= 0; mark-- {
				row[mark] += row[mark+1]
			}
			addCounts(all[:], row)
		}
		return all
	}
	genuine, impostor := accumulate(l.genuine), accumulate(l.impostor)
	genuinePairs, impostorPairs := countPairs(l.plan.genuine), countPairs(l.plan.impostor)
	for mark := range genuine {
		l.fmrs[mark] = []float64{float64(impostor[mark]/2) / float64(impostorPairs)}
		l.fnmrs[mark] = []float64{float64(genuinePairs-genuine[mark]) / float64(genuinePairs)}
	}
}

// add takes in the closed ledger of another key.
func (l *ledger) add(other *ledger) {
	addCounts(l.genuine, other.genuine)
	addCounts(l.impostor, other.impostor)
	for mark := range l.fmrs {
		l.fmrs[mark], l.fnmrs[mark] = append(l.fmrs[mark], other.fmrs[mark]...), append(l.fnmrs[mark], other.fnmrs[mark]...)
	}
}

// measured joins the ledger to the rates of the same scores. Past the last mark comes one at which nothing matches.
func (l *ledger) measured(rates Rates) measurement {
	matches := func(counts []int64, person, mark int) int64 {
		if mark == ledgerMarks {
			return 0
		}
		return counts[person*ledgerMarks+mark]
	}
	m, own := measurement{Rates: rates}, l.plan.genuineOf.pairs
	for mark := range ledgerMarks + 1 {
		m.fmr.add(l.fmrs[mark], func() *Estimate {
			return l.plan.impostorOf.estimate(func(person int) int64 { return matches(l.impostor, person, mark) }, l.fmrs[mark])
		})
		m.fnmr.add(l.fnmrs[mark], func() *Estimate {
			keys := int64(len(l.fnmrs[mark]))
			return l.plan.genuineOf.estimate(func(person int) int64 { return keys*int64(own[person]) - matches(l.genuine, person, mark) }, l.fnmrs[mark])
		})
	}
	slices.Reverse(m.fmr)
	return m
}
