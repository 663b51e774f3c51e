package attack

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/faceveil/faceveil/eval/report"
)

// WriteHTML writes the report as one page with plots. It holds statistics, and no embedding or name.
func (r *Report) WriteHTML(w io.Writer) error {
	page := report.Page{
		Title: "Attacks on protected templates", Lead: r.lead(), Summary: r.setting(),
		Sections: []report.Section{
			{Title: "At a glance", Tables: []report.Table{r.leadTable()}},
			{Title: "How to read the tables", Text: []string{strings.Join(legend, " ")}, Tables: []report.Table{findingTable()}},
		},
	}
	if len(r.Verdicts) > 1 {
		page.Sections[0].Tables = append(page.Sections[0].Tables, r.overview())
	}
	for i, v := range r.Verdicts {
		section := report.Section{
			Title:  v.Scheme,
			Text:   []string{fmt.Sprintf("A template passes at a score of %.4f.", r.MinScores[v.Scheme])},
			Tables: r.tables(v.Scheme),
			Plots:  []report.Plot{r.signInPlot(v.Scheme), r.Distances[i].plot()},
		}
		if len(r.Verdicts) > 1 {
			section.Text, section.Tables = append(r.conclusion(v)[:2], section.Text...), slices.Insert(section.Tables, 0, r.positionTable(v.Scheme))
		}
		page.Sections = append(page.Sections, section)
	}
	attacks := report.Table{Header: []string{"Attack", "What it does"}}
	for _, attack := range Attacks() {
		attacks.Add(attack.Name, attack.Description)
	}
	page.Sections = append(page.Sections, report.Section{
		Title: "The attacks",
		Text: []string{
			"An attack that finds nothing proves nothing about better ones. Its control is the same method, given what it lacks.",
			"In the formulas, n is the dimension, l the number of symbols, q or M the values of a symbol, N the values that the modulus merges, and τ the threshold.",
		},
		Tables: []report.Table{attacks},
	})
	return page.WriteHTML(w)
}

func (r *Report) overview() report.Table {
	columns := []struct {
		title   string
		attack  Attack
		signIns int
	}{
		{"Baseline", baseline, 0},
		{"Template alone", templateAlone, 0},
		{"100 sign-ins", keyedProjections, maxSignIns},
		{"Key, sealed record", sealedRecord, 0},
		{"10 sign-ins, public projections", publicProjections, 10},
		{"Key, template", iterative, 0},
	}
	table := report.Table{Caption: "Cosine between the estimate and the enrolled embedding", Header: []string{"Scheme"}}
	for _, column := range columns {
		table.Header = append(table.Header, column.title)
	}
	for _, v := range r.Verdicts {
		row := []string{v.Scheme}
		for _, column := range columns {
			cell := report.Absent
			for _, result := range r.Results {
				if result.Scheme == v.Scheme && result.Attack == column.attack.Name && result.SignIns == column.signIns {
					cell = decimal(result.RecoveredCosine)
				}
			}
			row = append(row, cell)
		}
		table.Add(row...)
	}
	return table
}

func (r *Report) signInPlot(scheme string) report.Plot {
	public := report.Series{Name: "public projections", Style: report.Marked}
	keyed := report.Series{Name: "keyed projections", Style: report.Marked}
	guess, bar := report.Series{Name: "baseline", Style: report.Dashed}, report.Series{Name: "threshold", Style: report.Dashed}
	add := func(s *report.Series, signIns int, y float64) {
		s.X, s.Y = append(s.X, float64(signIns)), append(s.Y, y)
	}
	for _, result := range r.Results {
		switch {
		case result.Scheme != scheme:
		case result.Attack == publicProjections.Name:
			add(&public, result.SignIns, result.RecoveredCosine)
		case result.Attack == keyedProjections.Name:
			add(&keyed, result.SignIns, result.RecoveredCosine)
			add(&guess, result.SignIns, result.BaselineCosine)
			add(&bar, result.SignIns, r.MinCosine)
		}
	}
	return report.Plot{
		Title: "What a server without the key learns", Caption: "An estimate above the threshold passes as the victim.",
		X: report.Axis{Label: "sign-ins seen", Log: true}, Y: report.Axis{Label: "recovered cosine", Min: -0.1, Max: 1},
		Series: []report.Series{public, keyed, guess, bar},
	}
}

func (d Distances) plot() report.Plot {
	return report.Plot{
		Title:   "Plain against protected distance",
		Caption: "Jiang's Fig. 11, under one key. The paper takes a curved relation for safety; inversion does not depend on it.",
		X:       report.Axis{Label: "distance between unit embeddings"}, Y: report.Axis{Label: "1 − score"},
		Series: []report.Series{
			{Name: "same person", X: d.Genuine.Plain, Y: d.Genuine.Protected, Style: report.Dots},
			{Name: "different people", X: d.Impostor.Plain, Y: d.Impostor.Protected, Style: report.Dots},
		},
	}
}
