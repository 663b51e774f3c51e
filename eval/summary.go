package eval

import (
	"fmt"
	"io"
	"math"
	"slices"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/faceveil/faceveil/eval/report"
)

const plainCosine, plainEuclidean = "plain cosine", "plain Euclidean"

// WriteText writes the result as tables for a terminal.
func (r *Result) WriteText(w io.Writer) error {
	tables := []report.Table{r.accuracyTable(), r.linkabilityTable()}
	for _, sweep := range r.Sweeps {
		tables = append(tables, r.sweepTable(sweep))
	}
	lines := r.setting()
	if r.AtPolicy != nil {
		lines = slices.Concat(r.lead(), []string{""}, lines)
	}
	return report.WriteText(w, append(lines, r.intervalNotes()...), append(tables, r.groupTables()...)...)
}

func (r *Result) lead() []string {
	if r.AtPolicy == nil {
		return nil
	}
	lines := append(r.AtPolicy.warning(), r.AtPolicy.finding())
	if r.Token == PerUserToken {
		lines = append(lines, "That FMR is for strangers who lack the user's key, and so says nothing of the threshold. Use --token stolen.")
	}
	return append(lines, r.AtPolicy.String())
}

func (r *Result) setting() []string {
	return []string{r.Input.String(), r.describeData(), r.describeSetting()}
}

// intervalNotes says how to read this result's intervals.
func (r *Result) intervalNotes() []string {
	notes := []string{"Under each rate is its 95% interval, for other people like these. Rows share their people, so the gaps between rows are surer."}
	notes = append(notes, fewKeysNote(r.Keys)...)
	if r.People >= 20 && r.largestShare > 0.25 {
		notes = append(notes, fmt.Sprintf("They are wide because one person gives %s of the genuine pairs; keep about ten samples a person to narrow them.", report.Percent(r.largestShare, 0)))
	}
	for _, name := range r.supportedFMRs() {
		if r.Plain.FNMRInterval[name].High == 1 && *r.Plain.FNMR[name] < 1 {
			return append(notes, fmt.Sprintf("Those that reach 100%% mean that %d people are too few to show an FMR of %s.", r.People, name))
		}
	}
	return notes
}

func fewKeysNote(keys int) []string {
	switch {
	case keys == 1:
		return []string{"The intervals hold for this one key; with --keys 5 or more they allow for others."}
	case keys < 5:
		return []string{"So few keys say little about others, which widens a scheme's intervals; take --keys 5 or more."}
	}
	return nil
}

func (r *Result) describeData() string {
	return message.NewPrinter(language.English).Sprintf("%d embeddings of %d values from %d people: %d genuine and %d impostor pairs.",
		r.Rows, r.Dim, r.People, r.Plain.Genuine.Count, r.Plain.Impostor.Count)
}

func (r *Result) describeSetting() string {
	return fmt.Sprintf("Protocol %s, token %s, enrolment samples %d, keys %d, seed %d.", r.Protocol, r.Token, r.Enroll, r.Keys, r.Seed)
}

// supportedFMRs names the fixed FMRs for which there are enough pairs.
func (r *Result) supportedFMRs() (names []string) {
	for _, at := range fixedFMRs {
		if r.Plain.FNMR[at.name] != nil {
			names = append(names, at.name)
		}
	}
	return names
}

func (r *Result) headlineFMR() string {
	name, _ := r.Plain.headlineFMR()
	return name
}

func (r *Result) accuracyHeader(first string) []string {
	header := []string{first, "Bytes", "EER"}
	for _, name := range r.supportedFMRs() {
		header = append(header, "FNMR@"+name)
	}
	if name := r.headlineFMR(); name != "" {
		header = append(header, "Threshold@"+name)
	}
	return header
}

func (r *Result) addAccuracy(table *report.Table, name string, bytes int, a Accuracy) {
	row := []string{name, fmt.Sprint(bytes), report.Percent(a.EER, 3)}
	intervals := []string{"", "", a.EERInterval.Percent(2)}
	for _, fmr := range r.supportedFMRs() {
		row, intervals = append(row, report.Percent(*a.FNMR[fmr], 2)), append(intervals, a.FNMRInterval[fmr].Percent(2))
	}
	if threshold := a.Threshold[r.headlineFMR()]; threshold != nil && name == plainEuclidean {
		row = append(row, fmt.Sprintf("≤ %.4f", math.Abs(*threshold)))
	} else if threshold != nil {
		row = append(row, fmt.Sprintf("%.4f", *threshold))
	}
	table.Add(row...)
	table.Below(intervals...)
}

func (r *Result) accuracyTable() report.Table {
	table := report.Table{Header: r.accuracyHeader("Matcher")}
	r.addAccuracy(&table, plainCosine, 4*r.Dim, r.Plain)
	r.addAccuracy(&table, plainEuclidean, 4*r.Dim, r.PlainEuclidean)
	for _, s := range r.Schemes {
		r.addAccuracy(&table, s.Scheme.String(), s.Bytes, s.Accuracy)
	}
	return table
}

func (r *Result) sweepTable(sweep SweepResult) report.Table {
	table := report.Table{Header: r.accuracyHeader("Sweep of " + sweep.Parameter)}
	for _, point := range sweep.Points {
		r.addAccuracy(&table, point.matcher.profile.Scheme.String(), point.Bytes, point.Accuracy)
	}
	return table
}

// linkabilityTable gives each set of scores as its mean and standard deviation.
func (r *Result) linkabilityTable() report.Table {
	table := report.Table{Header: []string{"Across keys", "D_sys", "Floor (99%)", "Pseudo-impostor", "Pseudo-genuine", "Non-mated"}}
	for _, s := range r.Schemes {
		table.Add(s.Scheme.String(), fmt.Sprintf("%.3f", s.DSys), fmt.Sprintf("%.3f (%.3f)", s.Floor, s.Floor99),
			spread(s.PseudoImpostor), spread(s.PseudoGenuine), spread(s.NonMated))
	}
	return table
}

func (r *Result) scoreTable() report.Table {
	table := report.Table{Header: []string{"Matcher", "Genuine", "Impostor"}}
	table.Add(plainCosine, spread(r.Plain.Genuine), spread(r.Plain.Impostor))
	for _, s := range r.Schemes {
		table.Add(s.Scheme.String(), spread(s.Genuine), spread(s.Impostor))
	}
	return table
}

func spread(d Distribution) string { return fmt.Sprintf("%.4f ± %.4f", d.Mean, math.Sqrt(d.Variance)) }
