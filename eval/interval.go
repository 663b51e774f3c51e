package eval

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Interval is the 95% confidence interval of a rate. docs/schemes.md gives the method.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Estimate is an error rate with its interval.
type Estimate struct {
	Pairs int64   `json:"pairs"` // under each key
	Rate  float64 `json:"rate"`
	Interval
}

// IntervalOfMean returns the interval of the mean of one outcome for each person, from 0 to 1.
func IntervalOfMean(outcomes []float64) Interval {
	if len(outcomes) == 0 {
		return Interval{0, 1}
	}
	return estimate(column(outcomes, func(outcome float64) involvement { return involvement{1, outcome} }), 1, float64(len(outcomes))).Interval
}

// involvement is the pairs that one person is in, and how many of them are errors, as a mean over the keys.
type involvement struct{ pairs, errors float64 }

// estimate returns nil if there is no pair. Each pair involves so many sides: one person if genuine, two otherwise.
// Units is how many people, or couples of people, the pairs come from.
//
// Pairs that share a person err together, so the variance is the jackknife's, leaving out one person at a time. That
// knows nothing of errors that were not seen. So, as in Clopper and Pearson's interval, each limit comes from a beta
// distribution with one more unit, which is wholly right for the lower limit and wholly wrong for the upper.
// A few faces draw most false matches, and a sample that is short of them looks both better and surer than it is. So
// the upper limit instead adds one more person like the worst, if that is worse.
func estimate(people []involvement, sides, units float64) *Estimate {
	var all involvement
	for _, person := range people {
		all.pairs, all.errors = all.pairs+person.pairs, all.errors+person.errors
	}
	if all.pairs == 0 {
		return nil
	}
	pairs, rate := all.pairs/sides, min(1, all.errors/all.pairs)
	e := &Estimate{Pairs: int64(pairs), Rate: rate, High: 1}
	variance, worst := 0.0, 0.0
	for _, person := range people {
		if person.pairs == pairs {
			return e // one person says nothing about others
		}
		shift := (person.errors - rate*person.pairs) / (pairs - person.pairs)
		variance, worst = variance+shift*shift, max(worst, shift)
	}
	limit := func(shift, quantile float64) float64 {
		mean := rate + shift
		size := mean * (1 - mean) / (variance*units*units/((units+1)*(units+1)) + shift*shift)
		return distuv.Beta{Alpha: mean * size, Beta: (1 - mean) * size}.Quantile(quantile)
	}
	if rate > 0 {
		e.Low = min(rate, limit(-rate/(units+1), 0.025))
	}
	if shift := max(worst, (1-rate)/(units+1)); rate+shift < 1 {
		e.High = max(rate, limit(shift, 0.975))
	}
	return e
}

// overKeys widens the interval of a mean of each key's rate, since other keys would give another mean.
func (i Interval) overKeys(rates []float64) Interval {
	keys := float64(len(rates))
	mean, deviation := stat.MeanStdDev(rates, nil)
	if keys < 2 || mean == 0 {
		return i
	}
	margin := distuv.StudentsT{Sigma: 1, Nu: keys - 1}.Quantile(0.975) * stat.StdErr(deviation, keys)
	// A bad key multiplies a low rate, so upwards the margin is a factor too. It is capped, or one error under
	// one of two keys would allow any rate.
	const mostLogFactor = 2
	high := max(mean+math.Hypot(i.High-mean, margin), mean*math.Exp(math.Hypot(math.Log(i.High/mean), min(margin/mean, mostLogFactor))))
	return Interval{max(0, mean-math.Hypot(mean-i.Low, margin)), min(1, high)}
}

// exposure is how many pairs of one kind each person is in, with the sides and units that [estimate] asks for.
type exposure struct {
	pairs        []float64
	sides, units float64
}

func genuineExposure(people [][][]float32, options Options) exposure {
	e := exposure{pairs: make([]float64, len(people)), sides: 1}
	for person, samples := range people {
		if n := len(samples); n > options.Enroll {
			if e.pairs[person] = float64(n - options.Enroll); options.Enroll == 1 {
				e.pairs[person] = couples(float64(n))
			}
			e.units++
		}
	}
	return e
}

func impostorExposure(people [][][]float32, options Options) exposure {
	var allReferences, allProbes float64
	for _, samples := range people {
		references, probes := impostorRoles(len(samples), options)
		allReferences, allProbes = allReferences+references, allProbes+probes
	}
	pairs := column(people, func(samples [][]float32) float64 {
		references, probes := impostorRoles(len(samples), options)
		return references*(allProbes-probes) + probes*(allReferences-references)
	})
	unenrolled := len(people) - canEnrol(people, options.Enroll)
	return exposure{pairs, 2, couples(float64(len(people))) - couples(float64(unenrolled))}
}

func couples(n float64) float64 { return n * (n - 1) / 2 }

// total is the number of pairs under one key.
func (e exposure) total() (pairs float64) {
	for _, own := range e.pairs {
		pairs += own / e.sides
	}
	return pairs
}

// estimate takes each person's errors under all keys together, and the rate under each key.
func (e exposure) estimate(errors func(person int) int64, byKey []float64) *Estimate {
	people := make([]involvement, len(e.pairs))
	for person, pairs := range e.pairs {
		people[person] = involvement{pairs, float64(errors(person)) / float64(len(byKey))}
	}
	found := estimate(people, e.sides, e.units)
	if found != nil {
		found.Interval = found.overKeys(byKey)
	}
	return found
}
