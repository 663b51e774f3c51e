package eval

import (
	"fmt"

	"github.com/faceveil/faceveil/eval/report"
)

// Table gives each group's rates, with their 95% intervals.
func (b *Breakdown) Table() report.Table {
	table := report.Table{Header: []string{"Group", "FMR", "FNMR", "People", "Impostor pairs", "Genuine pairs"}}
	for _, group := range b.Groups {
		row, intervals := []string{group.Name, report.Absent, report.Absent, fmt.Sprint(group.People), "0", "0"}, make([]string, 3)
		if e := group.FMR; e != nil {
			row[1], intervals[1], row[4] = scientific(e.Rate), e.scientific(), fmt.Sprint(e.Pairs)
		}
		if e := group.FNMR; e != nil {
			row[2], intervals[2], row[5] = report.Percent(e.Rate, 2), e.Percent(2), fmt.Sprint(e.Pairs)
		}
		table.Add(row...)
		table.Below(intervals...)
	}
	return table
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

func groupSection(tables ...report.Table) report.Section {
	return report.Section{
		Title: "Groups",
		Text: []string{
			"One threshold serves everyone. A group's FMR is that of pairs with both people in the group.",
			"Under each rate is its 95% interval. A rate of 0 means only that no error was seen: read its upper limit.",
		},
		Tables: tables,
	}
}
