package eval

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/faceveil/faceveil/eval/report"
)

// WriteHTML writes the result as one page with tables and plots. The page loads nothing and holds no embedding.
func (r *Result) WriteHTML(w io.Writer) error {
	page := report.Page{
		Title:    "Accuracy of protected templates",
		Lead:     r.lead(),
		Summary:  r.setting(),
		Sections: []report.Section{r.accuracySection(), r.scoreSection(), r.linkabilitySection()},
	}
	if len(r.Sweeps) > 0 {
		page.Sections = slices.Insert(page.Sections, 1, r.sweepSection())
	}
	if r.Plain.ByGroup != nil {
		page.Sections = slices.Insert(page.Sections, 1, groupSection(r.groupTables()...))
	}
	return page.WriteHTML(w)
}

// rateAxis is logarithmic, and reaches down to one error in so many pairs.
func rateAxis(label string, pairs int64) report.Axis {
	lowest := math.Pow(10, -math.Floor(math.Log10(float64(max(pairs, 10)))))
	return report.Axis{Label: label, Log: true, Percent: true, Min: max(lowest, 1e-6), Max: 1}
}

func (r *Result) accuracySection() report.Section {
	fmr := rateAxis("False match rate", r.Plain.Impostor.Count)
	det := report.Plot{Title: "DET curves", Caption: "Lower is better.", X: fmr, Y: rateAxis("False non-match rate", min(10*r.Plain.Genuine.Count, 1000))}
	roc := report.Plot{Title: "ROC curves", Caption: "Higher is better.", X: fmr, Y: report.Axis{Label: "Genuine pairs accepted", Percent: true, Min: 0.99, Max: 1}}
	worst := det.Y.Min * 5
	add := func(name string, style report.Style, a Accuracy) {
		x := column(a.Curve, func(p Point) float64 { return p.FMR })
		det.Series = append(det.Series, report.Series{Name: name, Style: style, X: x, Y: column(a.Curve, func(p Point) float64 { return p.FNMR })})
		roc.Series = append(roc.Series, report.Series{Name: name, Style: style, X: x, Y: column(a.Curve, func(p Point) float64 { return 1 - p.FNMR })})
		// The leftmost decade rests on a few pairs. It would squeeze the rest, as would a metric that does not suit the model.
		worst = max(worst, Rates{Curve: a.Curve}.At(fmr.Min).FNMR)
		if name != plainEuclidean {
			roc.Y.Min = min(roc.Y.Min, 1-Rates{Curve: a.Curve}.At(10*fmr.Min).FNMR)
		}
	}
	add(plainCosine, report.Dashed, r.Plain)
	add(plainEuclidean, report.Dashed, r.PlainEuclidean)
	for _, s := range r.Schemes {
		add(s.Scheme.String(), "", s.Accuracy)
	}
	det.Y.Max = min(1, 2*worst)
	roc.Y.Min = max(0, 1-1.2*(1-roc.Y.Min))
	return report.Section{
		Title: "Accuracy",
		Text: []string{
			"The false match rate (FMR) is the share of impostor pairs that pass, and the false non-match rate (FNMR) the share of " +
				"genuine pairs that fail. At the equal error rate (EER) the two are the same. Compare matchers by the FNMR at the FMR you need.",
			"With several keys the table gives the mean of each key's own figure, and the curves pool all keys under one threshold. " +
				"For a policy's threshold, use faceveil calibrate.",
			strings.Join(r.intervalNotes(), " "),
		},
		Tables: []report.Table{r.accuracyTable()},
		Plots:  []report.Plot{det, roc},
	}
}

func (r *Result) scoreSection() report.Section {
	section := report.Section{
		Title:  "Scores and thresholds",
		Text:   []string{"The less the two distributions overlap, the easier a threshold is to set. The table gives means and standard deviations."},
		Tables: []report.Table{r.scoreTable()},
	}
	add := func(name string, a Accuracy) {
		section.Plots = append(section.Plots,
			densityPlot(name, []string{"Genuine", "Impostor"}, a.Genuine, a.Impostor), thresholdPlot(name, a.Curve, r.Plain.Impostor.Count))
	}
	add(plainCosine, r.Plain)
	for _, s := range r.Schemes {
		add(s.Scheme.String(), s.Accuracy)
	}
	if r.AtPolicy != nil {
		markThreshold(&section.Plots[3], "Policy", r.AtPolicy.MinScore) // its scheme follows plain cosine
	}
	return section
}

func thresholdPlot(title string, curve []Point, impostorPairs int64) report.Plot {
	thresholds := column(curve, func(p Point) float64 { return p.Threshold })
	return report.Plot{
		Title: title, X: report.Axis{Label: "Threshold"}, Y: rateAxis("Error rate", impostorPairs),
		Series: []report.Series{
			{Name: "FNMR", X: thresholds, Y: column(curve, func(p Point) float64 { return p.FNMR })},
			{Name: "FMR", X: thresholds, Y: column(curve, func(p Point) float64 { return p.FMR })},
		},
	}
}

func markThreshold(plot *report.Plot, name string, threshold float64) {
	plot.Series = append(plot.Series, report.Series{Name: name, Style: report.Dashed, X: []float64{threshold, threshold}, Y: []float64{plot.Y.Min, plot.Y.Max}})
}

func (r *Result) linkabilitySection() report.Section {
	section := report.Section{
		Title: "Revocability and unlinkability",
		Text: []string{
			fmt.Sprintf("These scores compare templates under two different keys, in %d trials of each kind: one sample twice (pseudo-impostor), "+
				"two samples of one person (pseudo-genuine), and two people (non-mated). A key can be revoked if the first kind is far "+
				"below the genuine scores, and templates cannot be linked by their score if all three look alike.", studyTrials),
			"D_sys runs from 0, unlinkable, to 1, always linkable. Even unlinkable scores give a little above 0, so read it against its floor: " +
				"the mean, and the 99th percentile, for the same scores dealt out at random. It says nothing about someone who holds the keys.",
		},
		Tables: []report.Table{r.linkabilityTable()},
	}
	for _, s := range r.Schemes {
		section.Plots = append(section.Plots,
			densityPlot("Revocability: "+s.Scheme.String(), []string{"Pseudo-impostor", "Non-mated", "Genuine, one key"}, s.PseudoImpostor, s.NonMated, s.Genuine),
			densityPlot("Unlinkability: "+s.Scheme.String(), []string{"Pseudo-genuine", "Non-mated"}, s.PseudoGenuine, s.NonMated))
	}
	return section
}

func (r *Result) sweepSection() report.Section {
	section := report.Section{Title: "Parameter sweeps", Text: []string{"One parameter changes, and the others stay as they are."}}
	for _, sweep := range r.Sweeps {
		section.Tables = append(section.Tables, r.sweepTable(sweep))
		points := slices.SortedFunc(slices.Values(sweep.Points), func(a, b SweepPoint) int { return cmp.Compare(a.number(), b.number()) })
		x := column(points, SweepPoint.number)
		if math.IsNaN(x[0]) {
			continue
		}
		add := func(label string, rate func(Accuracy) float64) {
			y := column(points, func(p SweepPoint) float64 { return rate(p.Accuracy) })
			section.Plots = append(section.Plots, report.Plot{
				Title: fmt.Sprintf("%s against %s: %s", label, sweep.Parameter, sweep.Scheme.Name()),
				X:     report.Axis{Label: sweep.Parameter, Log: x[len(x)-1] >= 10*x[0]},
				Y:     report.Axis{Label: label, Percent: true, Max: 1.1 * max(slices.Max(y), rate(r.Plain), 1e-4)},
				Series: []report.Series{
					{Name: plainCosine, Style: report.Dashed, X: []float64{x[0], x[len(x)-1]}, Y: []float64{rate(r.Plain), rate(r.Plain)}},
					{Name: sweep.Scheme.Name(), Style: report.Marked, X: x, Y: y},
				},
			})
		}
		add("EER", func(a Accuracy) float64 { return a.EER })
		if fmr := r.headlineFMR(); fmr != "" {
			add("FNMR at FMR "+fmr, func(a Accuracy) float64 { return *a.FNMR[fmr] })
		}
	}
	return section
}

func densityPlot(title string, names []string, distributions ...Distribution) report.Plot {
	plot := report.Plot{Title: title, X: report.Axis{Label: "Score"}, Y: report.Axis{Label: "Density, peak scaled to 1", Max: 1.05}}
	// Scores come in steps, and a bin that is no whole number of them would draw a comb.
	step := math.Inf(1)
	for _, d := range distributions {
		for i, score := range d.scores[1:] {
			step = min(step, score-d.scores[i])
		}
	}
	if math.IsInf(step, 1) {
		step = 0.01
	}
	for i, d := range distributions {
		x, y := d.outline(step)
		plot.Series = append(plot.Series, report.Series{Name: names[i], Style: report.Area, X: x, Y: y})
	}
	return plot
}

// outline returns a histogram with an empty bin at each end and a peak of 1. Its bins are whole steps.
func (d Distribution) outline(step float64) (x, y []float64) {
	low, high := d.scores[0], d.scores[len(d.scores)-1]
	bins := min(80, 2*math.Cbrt(float64(d.Count)))
	width := step * max(1, math.Round((high-low)/bins/step))
	bin := func(score float64) int { return 1 + int((score-low+step/2)/width) }
	y = make([]float64, bin(high)+2)
	for i, score := range d.scores {
		y[bin(score)] += d.counts[i]
	}
	peak := slices.Max(y)
	for i := range y {
		x, y[i] = append(x, low-step/2+(float64(i)-0.5)*width), y[i]/peak
	}
	return x, y
}

func column[T, V any](rows []T, value func(T) V) []V {
	values := make([]V, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}
