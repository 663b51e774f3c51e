package eval

import (
	"context"
	"fmt"
	"math"

	"github.com/faceveil/faceveil/core"
)

// Result is everything that [Run] measures. Its JSON form is the output of "faceveil eval --json".
type Result struct {
	Options
	Rows   int `json:"rows"`
	People int `json:"people"`
	Dim    int `json:"dim"`

	Plain Accuracy `json:"plain"` // cosine similarity
	// PlainEuclidean scores a pair by minus its distance, so that higher means more alike here too.
	PlainEuclidean Accuracy       `json:"plainEuclidean"`
	Schemes        []SchemeResult `json:"schemes"`
	Sweeps         []SweepResult  `json:"sweeps,omitempty"`
}

// Accuracy sums up the rates of one matcher. With several keys, EER, FNMR and Threshold are the means of each
// key's own, as in the papers, and the rest describes the scores of all keys together.
type Accuracy struct {
	EER float64 `json:"eer"`
	// FNMR and Threshold have an entry for each FMR from "1e-2" to "1e-5". It is nil where fewer than three
	// impostor pairs would match.
	FNMR      map[string]*float64 `json:"fnmr"`
	Threshold map[string]*float64 `json:"threshold"`
	Genuine   Distribution        `json:"genuine"`
	Impostor  Distribution        `json:"impostor"`
	// Curve is a few hundred points, enough to draw the ROC and DET curves.
	Curve []Point `json:"curve"`
	// ByGroup is there for plain cosine and the schemes, if the data has groups. Its threshold serves all keys, and is
	// that of an FMR of 1e-4, or of the nearest that the pairs support.
	ByGroup *Breakdown `json:"byGroup,omitempty"`

	headline Point // where ByGroup is measured
}

// SchemeResult is what [Run] measures for one scheme.
type SchemeResult struct {
	Scheme core.Scheme `json:"scheme"`
	Bytes  int         `json:"bytes"` // of a template's symbols
	Accuracy
	Linkability
}

var fixedFMRs = []struct {
	name string
	fmr  float64
}{{"1e-2", 1e-2}, {"1e-3", 1e-3}, {"1e-4", 1e-4}, {"1e-5", 1e-5}}

// Run measures the plain matchers, each scheme, and each sweep on every scheme that has its parameter.
func Run(ctx context.Context, data *Dataset, schemes []core.Scheme, sweeps []Sweep, options Options) (*Result, error) {
	options, plan, err := prepare(data, options)
	if err != nil {
		return nil, err
	}
	// Every setting is checked before the first is measured.
	matchers := make([]matcher, len(schemes))
	for i, scheme := range schemes {
		if matchers[i], err = newMatcher(data, scheme); err != nil {
			return nil, err
		}
	}
	r := &Result{Options: options, Rows: data.rows, People: len(data.people), Dim: data.Dim()}
	if r.Sweeps, err = expandSweeps(data, schemes, sweeps); err != nil {
		return nil, err
	}
	steps, done := 1+2*len(schemes), 0
	if len(data.groups) > 0 {
		steps += 1 + len(schemes)
	}
	for _, sweep := range r.Sweeps {
		steps += len(sweep.Points)
	}
	nextStep := func() Options {
		done++
		return options.step(done-1, steps)
	}

	cosine, euclidean, err := plan.plainRates(ctx, nextStep().Progress)
	if err != nil {
		return nil, err
	}
	r.Plain, r.PlainEuclidean = plainAccuracy(cosine), plainAccuracy(euclidean)
	for _, m := range matchers {
		result := SchemeResult{Scheme: m.profile.Scheme, Bytes: m.bytes}
		if result.Accuracy, err = plan.protectedAccuracy(ctx, m, nextStep()); err != nil {
			return nil, err
		}
		if result.Linkability, err = studyLinkability(ctx, data, m, nextStep()); err != nil {
			return nil, err
		}
		r.Schemes = append(r.Schemes, result)
	}
	if len(data.groups) > 0 {
		scores, err := plan.plainGroupScores(ctx, data, r.Plain.headline.Threshold, nextStep())
		if err != nil {
			return nil, err
		}
		r.Plain.ByGroup = scores.at(r.Plain.headline)
		for i, m := range matchers {
			result := &r.Schemes[i]
			if scores, err = plan.protectedGroupScores(ctx, data, m, result.headline.Threshold, nextStep()); err != nil {
				return nil, err
			}
			result.ByGroup = scores.at(result.headline)
		}
	}
	for _, sweep := range r.Sweeps {
		for i := range sweep.Points {
			point := &sweep.Points[i]
			if point.Accuracy, err = plan.protectedAccuracy(ctx, point.matcher, nextStep()); err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

func plainAccuracy(rates Rates) Accuracy {
	var a Accuracy
	a.add(rates, 1)
	a.describe(rates)
	return a
}

func (p *plan) protectedAccuracy(ctx context.Context, m matcher, options Options) (a Accuracy, err error) {
	pooled, err := p.protectedRates(ctx, m, options, func(rates Rates) { a.add(rates, options.Keys) })
	if err != nil {
		return a, fmt.Errorf("%s: %w", m.profile.Scheme, err)
	}
	a.describe(pooled)
	return a, nil
}

// add takes the rates under one of so many keys into the means.
func (a *Accuracy) add(rates Rates, keys int) {
	const leastFalseMatches = 3
	if a.FNMR == nil {
		a.FNMR, a.Threshold = map[string]*float64{}, map[string]*float64{}
		for _, at := range fixedFMRs {
			a.FNMR[at.name], a.Threshold[at.name] = nil, nil
			if at.fmr*float64(rates.Impostor.Count) >= leastFalseMatches {
				a.FNMR[at.name], a.Threshold[at.name] = new(float64), new(float64)
			}
		}
	}
	a.EER += rates.EER / float64(keys)
	for _, at := range fixedFMRs {
		if point := rates.At(at.fmr); a.FNMR[at.name] != nil {
			*a.FNMR[at.name] += point.FNMR / float64(keys)
			*a.Threshold[at.name] += point.Threshold / float64(keys)
		}
	}
}

// headlineFMR is the supported FMR nearest to the customary 1e-4. If there is none, it is the highest, with no name.
func (a *Accuracy) headlineFMR() (name string, fmr float64) {
	fmr = fixedFMRs[0].fmr
	for _, at := range fixedFMRs {
		if at.fmr >= 1e-4 && a.FNMR[at.name] != nil {
			name, fmr = at.name, at.fmr
		}
	}
	return name, fmr
}

// describe keeps the distributions, and the points at which a rate has moved visibly on a logarithmic axis.
func (a *Accuracy) describe(rates Rates) {
	a.Genuine, a.Impostor = rates.Genuine, rates.Impostor
	_, fmr := a.headlineFMR()
	a.headline = rates.At(fmr)
	moved := func(from, to float64) bool { return math.Abs(to-from) > min(0.02, 0.1*min(from, to)) }
	for i, point := range rates.Curve {
		if last := len(a.Curve) - 1; i == 0 || i == len(rates.Curve)-1 || moved(a.Curve[last].FMR, point.FMR) || moved(a.Curve[last].FNMR, point.FNMR) {
			// The point before a jump is the corner of a step.
			if i > 0 && a.Curve[last] != rates.Curve[i-1] && (moved(rates.Curve[i-1].FMR, point.FMR) || moved(rates.Curve[i-1].FNMR, point.FNMR)) {
				a.Curve = append(a.Curve, rates.Curve[i-1])
			}
			a.Curve = append(a.Curve, point)
		}
	}
}
