package eval

import "gonum.org/v1/gonum/stat/distuv"

// Estimate is an error rate with its 95% confidence interval.
type Estimate struct {
	Pairs int64   `json:"pairs"` // under each key
	Rate  float64 `json:"rate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// involvement is the pairs that one person is in, and how many of them are errors, as a mean over the keys.
type involvement struct{ pairs, errors float64 }

// estimate returns nil if there is no pair. Each pair involves so many sides: one person if genuine, two otherwise.
// Units is how many people, or couples of people, the pairs come from.
//
// Pairs that share a person err together, so the variance is the jackknife's, leaving out one person at a time. That
// knows nothing of errors that were not seen. So, as in Clopper and Pearson's interval, each limit comes from a beta
// distribution with one more unit, which is wholly right for the lower limit and wholly wrong for the upper.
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
	variance := 0.0
	for _, person := range people {
		if person.pairs == pairs {
			return e // one person says nothing about others
		}
		shift := (person.errors - rate*person.pairs) / (pairs - person.pairs)
		variance += shift * shift
	}
	limit := func(added, quantile float64) float64 {
		mean := (rate*units + added) / (units + 1)
		spread := (variance*units*units + (added-rate)*(added-rate)) / ((units + 1) * (units + 1))
		size := mean * (1 - mean) / spread
		return distuv.Beta{Alpha: mean * size, Beta: (1 - mean) * size}.Quantile(quantile)
	}
	if rate > 0 {
		e.Low = min(rate, limit(0, 0.025))
	}
	if rate < 1 {
		e.High = max(rate, limit(1, 0.975))
	}
	return e
}
