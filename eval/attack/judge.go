package attack

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/faceveil/faceveil/eval"
)

// Significance is the p-value at or below which a finding counts. It is small because one run makes about
// a hundred tests.
const Significance = 1e-4

// judge compares the estimates of the first victims with their enrolled embeddings, beside the baseline's guess.
func (t *target) judge(attack Attack, estimates []vector) Result {
	r := t.compare(attack, estimates, t.meanFace)
	r.BaselineSuccessRate = t.passedByMean(len(estimates))
	r.score(t.impersonations(estimates))
	return r
}

// meanFace is the baseline's guess, whoever the victim.
func (t *target) meanFace(int) vector { return t.prior.face }

func (t *target) passedByMean(victims int) float64 {
	guess := t.fresh.protect(t.prior.face)
	return share(each(victims, func(v int) bool { return t.passes(guess, t.renewed[v]) }))
}

// compare fills in all of a result but its success rates and finding.
func (t *target) compare(attack Attack, estimates []vector, baseline func(victim int) vector) Result {
	r := Result{Scheme: t.profile.Scheme.String(), Attack: attack.Name, Knows: attack.Knows, Victims: len(estimates)}
	var cosines, baseCosines, gains []float64
	for v, estimate := range estimates {
		truth := t.victims[v].enrolled
		cosines, baseCosines = append(cosines, cosine(estimate, truth)), append(baseCosines, cosine(baseline(v), truth))
		gains = append(gains, cosines[v]-baseCosines[v])
	}
	r.RecoveredCosine, r.BaselineCosine = stat.Mean(cosines, nil), stat.Mean(baseCosines, nil)

	student := distuv.StudentsT{Sigma: stat.StdErr(stat.StdDev(gains, nil), float64(len(gains))), Nu: float64(len(gains) - 1)}
	r.Margin = student.Quantile(0.975)
	const negligible = 1e-4 // rounding
	r.BeatsBaseline = r.RecoveredCosine-r.BaselineCosine > max(negligible, student.Quantile(1-Significance))

	r.PValue = t.resemblance(estimates)
	r.Leaks = r.PValue <= Significance
	return r
}

// resemblance tests whether estimates are more like their own victims than like the others. It takes out what
// all faces share. It counts a negative likeness as none, or else estimates that are right up to their sign would cancel.
func (t *target) resemblance(estimates []vector) (pValue float64) {
	const most = 300
	candidates := max(t.count(), min(len(estimates), most))
	typical := withLength(t.prior.face, norm(t.prior.face)/t.prior.length)
	own := func(embedding vector) vector { return withLength(plus(withLength(embedding, 1), -1, typical), 1) }
	faces := matrix(each(candidates, func(v int) vector { return own(t.victims[v].enrolled) }))
	likeness := each(min(candidates, len(estimates)), func(v int) vector {
		row := faces.times(own(estimates[v]))
		for i, value := range row {
			row[i] = max(0, value)
		}
		return row
	})
	return pairingPValue(likeness, t.options.random(testStream, 0))
}

// impersonations says whether each estimate passes for a victim who has since enrolled with another key.
func (t *target) impersonations(estimates []vector) []bool {
	return each(len(estimates), func(v int) bool { return t.passes(t.fresh.protect(estimates[v]), t.renewed[v]) })
}

// ownersRejected is the control of every attack: a threshold that nobody reaches stops them all.
func (t *target) ownersRejected() eval.Estimate {
	var rejected []bool
	for v, victim := range t.victims[:t.count()] {
		if len(victim.later) > 0 {
			rejected = append(rejected, !t.passes(t.fresh.protect(victim.later[0]), t.renewed[v]))
		}
	}
	return eval.Estimate{Pairs: int64(len(rejected)), Rate: share(rejected), Interval: intervalOfShare(rejected)}
}

func tally(passed []bool) Count {
	count := Count{Tries: len(passed)}
	for _, yes := range passed {
		if yes {
			count.Passes++
		}
	}
	return count
}

func share(passed []bool) float64 { return float64(tally(passed).Passes) / float64(len(passed)) }

// pairingPValue is a permutation test of whether row i is more like column i than like the others: the share of
// random pairings that total at least as much as the true one. It stops early once there are enough of those.
func pairingPValue(likeness matrix, rng *rand.Rand) float64 {
	const mostPairings, enough = 2 / Significance, 200
	columns := make([]int, len(likeness[0]))
	for i := range columns {
		columns[i] = i
	}
	var actual float64
	for i, row := range likeness {
		actual += float64(row[i])
	}
	asGood, pairings := 1.0, 1.0 // the true pairing
	for ; pairings < mostPairings && asGood < enough; pairings++ {
		var total float64
		for i, row := range likeness {
			pick := i + rng.IntN(len(columns)-i)
			columns[i], columns[pick] = columns[pick], columns[i]
			total += float64(row[columns[i]])
		}
		if total >= actual-1e-9*math.Abs(actual) {
			asGood++
		}
	}
	return asGood / pairings
}
