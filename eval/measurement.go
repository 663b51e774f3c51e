package eval

import (
	"math"
	"sort"
	"sync"

	"gonum.org/v1/gonum/stat"
)

// measurement is rates with what it takes to give their intervals.
type measurement struct {
	Rates
	fmr, fnmr band
}

// Errors is both error rates at one threshold, with their intervals.
type Errors struct {
	FMR  Estimate `json:"fmr"`
	FNMR Estimate `json:"fnmr"`
}

// band gives the interval of any value of one error rate, from those at a ledger's marks, by rising rate.
type band []knot

type knot struct {
	rate     float64
	estimate func() *Estimate // most are never asked for
}

// rounding covers the difference between a mean of each key's rate and the rate of all keys together.
const rounding = 1e-12

func (b *band) add(byKey []float64, estimate func() *Estimate) {
	*b = append(*b, knot{stat.Mean(byKey, nil), sync.OnceValue(estimate)})
}

// around interpolates between marks. Beyond them, it keeps only the limit that the nearest one proves.
func (b band) around(rate float64) Interval {
	next := sort.Search(len(b), func(i int) bool { return b[i].rate >= rate*(1-rounding) })
	if next == len(b) {
		return Interval{b[next-1].estimate().Low, 1}
	}
	above := b[next].estimate().Interval
	switch {
	case b[next].rate <= rate*(1+rounding):
		return Interval{min(above.Low, rate), max(above.High, rate)}
	case next == 0:
		return Interval{0, above.High}
	}
	below, share := b[next-1].estimate(), (rate-b[next-1].rate)/(b[next].rate-b[next-1].rate)
	return Interval{below.Low + share*(above.Low-below.Low), below.High + share*(above.High-below.High)}
}

// errorsAt takes a point of the curve.
func (m measurement) errorsAt(p Point) Errors {
	return Errors{
		FMR:  Estimate{m.fmr[0].estimate().Pairs, p.FMR, m.fmr.around(p.FMR)},
		FNMR: Estimate{m.fnmr[0].estimate().Pairs, p.FNMR, m.fnmr.around(p.FNMR)},
	}
}

// turn returns the last point of the curve that fails a test and the first that passes, or else the curve's ends.
func (m measurement) turn(passes func(Point) bool) (before, after Point) {
	i := sort.Search(len(m.Curve)-1, func(i int) bool { return passes(m.Curve[i]) })
	return m.Curve[max(0, i-1)], m.Curve[i]
}

// fnmrInterval is for the FNMR at a true FMR. The threshold of that FMR is itself uncertain, so the interval spans
// those of every threshold that could be it. It reaches 1 if the people are too few to show that FMR at all.
func (m measurement) fnmrInterval(fmr float64) Interval {
	loosest, _ := m.turn(func(p Point) bool { return m.fmr.around(p.FMR).Low <= fmr })
	_, strictest := m.turn(func(p Point) bool { return m.fmr.around(p.FMR).High <= fmr })
	return Interval{m.fnmr.around(loosest.FNMR).Low, m.fnmr.around(strictest.FNMR).High}
}

// eerInterval runs from where the two rates' lower limits cross to where their upper limits do.
func (m measurement) eerInterval() Interval {
	crossing := func(limit func(Interval) float64, worse, better func(a, b float64) float64) float64 {
		limits := func(p Point) (fmr, fnmr float64) { return limit(m.fmr.around(p.FMR)), limit(m.fnmr.around(p.FNMR)) }
		before, after := m.turn(func(p Point) bool {
			fmr, fnmr := limits(p)
			return fnmr >= fmr
		})
		return better(worse(limits(before)), worse(limits(after)))
	}
	return Interval{
		min(m.EER, crossing(func(i Interval) float64 { return i.Low }, math.Min, math.Max)),
		max(m.EER, crossing(func(i Interval) float64 { return i.High }, math.Max, math.Min)),
	}
}
