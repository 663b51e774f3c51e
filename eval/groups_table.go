package eval

import (
	"fmt"

	"github.com/faceveil/faceveil/eval/report"
)

// Table gives each group's rates, with their 95% intervals.
func (b *Breakdown) Table() report.Table {
	table := report.Table{Header: []string{"Group", "People", "Impostor pairs", "FMR", "95% interval", "Genuine pairs", "FNMR", "95% interval"}}
	for _, group := range b.Groups {
		row := append([]string{group.Name, fmt.Sprint(group.People)}, group.FMR.cells(scientific)...)
		table.Add(append(row, group.FNMR.cells(func(rate float64) string { return report.Percent(rate, 2) })...)...)
	}
	return table
}

func (e *Estimate) cells(spell func(rate float64) string) []string {
	if e == nil {
		return []string{"0", report.Absent, report.Absent}
	}
	return []string{fmt.Sprint(e.Pairs), spell(e.Rate), spell(e.Low) + " to " + spell(e.High)}
}

func scientific(rate float64) string {
	if rate == 0 {
		return "0"
	}
	return fmt.Sprintf("%.1e", rate)
}

// groupTables has a table for each matcher that was measured by group.
func (r *Result) groupTables() (tables []report.Table) {
	add := func(name string, b *Breakdown) {
		if b != nil {
			table := b.Table()
			table.Caption = fmt.Sprintf("%s at a threshold of %.4f, where all people together have an FMR of %s and an FNMR of %s:",
				name, b.Threshold, scientific(b.FMR), report.Percent(b.FNMR, 2))
			tables = append(tables, table)
		}
	}
	add(plainCosine, r.Plain.ByGroup)
	for _, s := range r.Schemes {
		add(s.Scheme.String(), s.ByGroup)
	}
	return tables
}

func (r *Result) groupSection() report.Section {
	return report.Section{
		Title: "Groups",
		Text: []string{
			"One threshold serves everyone. A group's FMR is that of pairs with both people in the group.",
			"The intervals take people, not pairs, as what was sampled, and more keys do not count as more evidence. " +
				"A rate of 0 means only that no error was seen: read its upper limit.",
		},
		Tables: r.groupTables(),
	}
}
