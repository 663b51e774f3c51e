package attack

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/faceveil/faceveil/eval"
)

// trace is what the holder of one credential's traffic keeps, to compare with another's.
type trace struct {
	enrolled        template
	flips, energies vector
	spread          float64
}

// trace watches a credential. Its spread comes from real samples alone, since simulated ones would dilute it.
func (t *target) trace(l *lock, who person, order []int, id int) trace {
	const spreadSignIns = 5
	seen := t.watch(l, who, id)
	rates := flipRates(seen)
	var spread float64
	for _, rate := range flipRates(seen[:1+max(1, min(spreadSignIns, len(who.later)))]) {
		spread += float64(rate)
	}
	return trace{l.protect(who.enrolled), withLength(centred(rates), 1), withLength(blockEnergies(rates, order), 1), spread}
}

// attackLinks gives each victim two credentials, from different samples, and tries to pair them up.
func (t *target) attackLinks(found *Report, stolen *opened) {
	n := t.count()
	link := func(attack Attack, knows []string, likeness func(a, b int) float64) {
		found.Links = append(found.Links, t.judgeLink(attack, knows, each(n, func(a int) vector {
			row := make(vector, n)
			for b := range row {
				row[b] = float32(likeness(a, b))
			}
			return row
		})))
	}
	traces := func(order []int, lockOf func(family stream, v int) *lock) [][2]trace {
		return each(n, func(v int) [2]trace {
			first, second := t.victims[v].halves()
			return [2]trace{t.trace(lockOf(victimKeys, v), first, order, v), t.trace(lockOf(secondKeys, v), second, order, maxSide+v)}
		})
	}
	structure := func(knows []string, seen [][2]trace) {
		link(linkByFlips, knows, func(a, b int) float64 { return dot(seen[a][0].flips, seen[b][1].flips) })
		link(linkByEnergies, knows, func(a, b int) float64 { return dot(seen[a][0].energies, seen[b][1].energies) })
	}

	keyed := traces(t.layout.UnshuffledOrder(), t.lock)
	link(linkByScore, templateAlone.Knows, func(a, b int) float64 { return t.layout.Score(keyed[a][0].enrolled, keyed[b][1].enrolled) })
	structure(keyedProjections.Knows, keyed)
	link(linkBySpread, keyedProjections.Knows, func(a, b int) float64 { return -math.Abs(keyed[a][0].spread - keyed[b][1].spread) })
	structure(publicProjections.Knows, traces(stolen.inside.Order, func(family stream, v int) *lock {
		return t.lockOf(t.key(stolenKeys, 0), t.key(family, v))
	}))

	// Whoever has both keys inverts one template, and protects the estimate under the other key.
	other := t.lock(stolenKeys, 1)
	moved := each(n, func(v int) [2]template {
		first, second := t.victims[v].halves()
		estimate := t.iterate(t.evidence(stolen, stolen.protect(first.enrolled)))
		return [2]template{other.protect(estimate), other.protect(second.enrolled)}
	})
	link(linkByScore, iterative.Knows, func(a, b int) float64 { return t.layout.Score(moved[a][0], moved[b][1]) })
}

func (t *target) judgeLink(attack Attack, knows []string, likeness matrix) Link {
	n := len(likeness)
	ranks, firsts := make([]float64, n), make([]float64, n)
	for a, row := range likeness {
		var above, level float64
		for _, value := range row {
			if value > row[a] {
				above++
			} else if value == row[a] {
				level++
			}
		}
		ranks[a] = 1 - (above+(level-1)/2)/float64(n-1)
		if above == 0 {
			firsts[a] = 1 / level
		}
	}
	p := pairingPValue(likeness, t.options.random(testStream, 0))
	link := Link{
		Scheme: t.profile.Scheme.String(), Attack: attack.Name, Knows: knows, Victims: n, AUC: stat.Mean(ranks, nil),
		SuccessRate: stat.Mean(firsts, nil), SuccessInterval: eval.IntervalOfMean(firsts), PValue: p, Leaks: p <= Significance,
	}
	link.Finding = link.finding()
	return link
}
