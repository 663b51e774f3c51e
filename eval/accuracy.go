package eval

import (
	"context"
	"fmt"
	"math"
)

// Accuracy sums up the rates of one matcher. With several keys, EER, FNMR and Threshold are the means of each
// key's own, as in the papers, and the rest describes the scores of all keys together.
type Accuracy struct {
	EER float64 `json:"eer"`
	// FNMR and Threshold have an entry for each FMR from "1e-2" to "1e-5". It is nil where fewer than three
	// impostor pairs would match.
	FNMR      map[string]*float64 `json:"fnmr"`
	Threshold map[string]*float64 `json:"threshold"`
	// The intervals allow for the threshold being estimated too.
	EERInterval  Interval             `json:"eerInterval"`
	FNMRInterval map[string]*Interval `json:"fnmrInterval"`
	Genuine      Distribution         `json:"genuine"`
	Impostor     Distribution         `json:"impostor"`
	// Curve is a few hundred points, enough to draw the ROC and DET curves.
	Curve []Point `json:"curve"`
	// ByGroup is there for plain cosine and the schemes, if the data has groups. Its threshold serves all keys, and is
	// the policy's, or else that of an FMR of 1e-4 or the nearest that the pairs support.
	ByGroup *Breakdown `json:"byGroup,omitempty"`

	headline   Point // where ByGroup is measured
	atHeadline Errors
}

var fixedFMRs = []struct {
	name string
	fmr  float64
}{{"1e-2", 1e-2}, {"1e-3", 1e-3}, {"1e-4", 1e-4}, {"1e-5", 1e-5}}

func plainAccuracy(m measurement) Accuracy { return newAccuracy([]figures{figuresOf(m)}, m, 0) }

func (p *plan) protectedAccuracy(ctx context.Context, m matcher, options Options) (Accuracy, error) {
	var byKey []figures
	pooled, err := p.protectedRates(ctx, m, options, func(own measurement) { byKey = append(byKey, figuresOf(own)) })
	if err != nil {
		return Accuracy{}, fmt.Errorf("%s: %w", m.profile.Scheme, err)
	}
	return newAccuracy(byKey, pooled, m.minScore), nil
}

// figures is what one key adds to an [Accuracy]. The maps hold the fixed FMRs that its pairs support.
type figures struct {
	eer       Estimate
	fnmr      map[string]Estimate
	threshold map[string]float64
}

func figuresOf(m measurement) figures {
	const leastFalseMatches = 3
	f := figures{Estimate{Rate: m.EER, Interval: m.eerInterval()}, map[string]Estimate{}, map[string]float64{}}
	for _, at := range fixedFMRs {
		if point := m.At(at.fmr); at.fmr*float64(m.Impostor.Count) >= leastFalseMatches {
			f.fnmr[at.name], f.threshold[at.name] = Estimate{Rate: point.FNMR, Interval: m.fnmrInterval(at.fmr)}, point.Threshold
		}
	}
	return f
}

// meanOverKeys takes the mean of the limits too, since every key is tried on the same people.
func meanOverKeys(byKey []Estimate) (rate float64, interval Interval) {
	keys := float64(len(byKey))
	for _, e := range byKey {
		rate, interval.Low, interval.High = rate+e.Rate/keys, interval.Low+e.Low/keys, interval.High+e.High/keys
	}
	return rate, interval.overKeys(column(byKey, func(e Estimate) float64 { return e.Rate }))
}

// newAccuracy takes a policy's threshold, or 0.
func newAccuracy(byKey []figures, pooled measurement, minScore float64) Accuracy {
	a := Accuracy{
		FNMR: map[string]*float64{}, Threshold: map[string]*float64{}, FNMRInterval: map[string]*Interval{},
		Genuine: pooled.Genuine, Impostor: pooled.Impostor, Curve: thin(pooled.Curve),
	}
	a.EER, a.EERInterval = meanOverKeys(column(byKey, func(f figures) Estimate { return f.eer }))
	for _, at := range fixedFMRs {
		a.FNMR[at.name], a.Threshold[at.name], a.FNMRInterval[at.name] = nil, nil, nil
		if _, supported := byKey[0].fnmr[at.name]; supported {
			fnmr, interval := meanOverKeys(column(byKey, func(f figures) Estimate { return f.fnmr[at.name] }))
			a.FNMR[at.name], a.FNMRInterval[at.name], a.Threshold[at.name] = &fnmr, &interval, new(float64)
			for _, f := range byKey {
				*a.Threshold[at.name] += f.threshold[at.name] / float64(len(byKey))
			}
		}
	}
	_, fmr := a.headlineFMR()
	if a.headline = pooled.At(fmr); minScore > 0 {
		a.headline = pooled.AtThreshold(minScore)
	}
	a.atHeadline = pooled.errorsAt(a.headline)
	return a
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

// thin keeps the points at which a rate has moved visibly on a logarithmic axis.
func thin(curve []Point) (kept []Point) {
	moved := func(from, to float64) bool { return math.Abs(to-from) > min(0.02, 0.1*min(from, to)) }
	for i, point := range curve {
		if last := len(kept) - 1; i == 0 || i == len(curve)-1 || moved(kept[last].FMR, point.FMR) || moved(kept[last].FNMR, point.FNMR) {
			// The point before a jump is the corner of a step.
			if i > 0 && kept[last] != curve[i-1] && (moved(curve[i-1].FMR, point.FMR) || moved(curve[i-1].FNMR, point.FNMR)) {
				kept = append(kept, curve[i-1])
			}
			kept = append(kept, point)
		}
	}
	return kept
}
