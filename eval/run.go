package eval

import (
	"context"
	"slices"

	"github.com/faceveil/faceveil/core"
)

// Result is everything that [Run] measures. Its JSON form is the output of "faceveil eval --json".
type Result struct {
	Options
	Rows   int `json:"rows"`
	People int `json:"people"`
	Dim    int `json:"dim"`

	// AtPolicy is there if the options have a policy.
	AtPolicy *PolicyResult `json:"policy,omitempty"`

	Plain Accuracy `json:"plain"` // cosine similarity
	// PlainEuclidean scores a pair by minus its distance, so that higher means more alike here too.
	PlainEuclidean Accuracy       `json:"plainEuclidean"`
	Schemes        []SchemeResult `json:"schemes"`
	Sweeps         []SweepResult  `json:"sweeps,omitempty"`

	largestShare float64 // of the genuine pairs, that one person gives
}

// SchemeResult is what [Run] measures for one scheme.
type SchemeResult struct {
	Scheme core.Scheme `json:"scheme"`
	Bytes  int         `json:"bytes"` // of a template's symbols
	Accuracy
	Linkability
}

// Run measures the plain matchers, each scheme, and each sweep on every scheme that has its parameter.
func Run(ctx context.Context, data *Dataset, schemes []core.Scheme, sweeps []Sweep, options Options) (*Result, error) {
	options, plan, err := prepare(data, options)
	if err != nil {
		return nil, err
	}
	// Every setting is checked before the first is measured.
	matchers, err := newMatchers(data, schemes, options.Policy)
	if err != nil {
		return nil, err
	}
	schemes = column(matchers, func(m matcher) core.Scheme { return m.asked })
	options.Input.Digest = data.Digest()
	r := &Result{Options: options, Rows: data.rows, People: len(data.people), Dim: data.Dim()}
	r.largestShare = slices.Max(plan.genuineOf.pairs) / plan.genuineOf.total()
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
	if options.Policy != nil {
		r.AtPolicy = &PolicyResult{*options.Policy, r.Schemes[0].atHeadline}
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
