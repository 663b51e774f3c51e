package eval

import (
	"fmt"
	"io"
	"slices"

	"github.com/faceveil/faceveil/eval/report"
)

// WriteHTML writes the calibration as one page, which ends with the text of the policy that was made from it.
// The page loads nothing and holds no embedding.
func (c Calibration) WriteHTML(w io.Writer, policy string) error {
	rates := thresholdPlot("Error rates by threshold", c.curve, c.ImpostorPairs*int64(c.Options.Keys))
	markThreshold(&rates, "This policy", c.Threshold)
	if c.DecidedBy != OverallFMR {
		markThreshold(&rates, "Overall FMR alone", c.FMRAlone.Threshold)
	}
	scores := densityPlot("Scores", []string{"Genuine", "Impostor"}, c.scores...)
	markThreshold(&scores, "This policy", c.Threshold)
	page := report.Page{
		Title:   "Calibration of a policy",
		Lead:    slices.Concat(c.warning(), c.expectation()),
		Summary: c.setting(),
		Sections: []report.Section{{
			Title: "The threshold",
			Text: append(c.limits(), "The false match rate (FMR) is the share of strangers who pass with the user's key, and the false non-match rate (FNMR) "+
				"the share of genuine sign-ins that fail. Under each rate is its 95% interval, for other people like these."),
			Tables: []report.Table{c.table()},
			Plots:  []report.Plot{rates, scores},
		}},
	}
	if c.ByGroup != nil {
		page.Sections = append(page.Sections, groupSection(c.ByGroup.Table()))
	}
	page.Sections = append(page.Sections, report.Section{Title: "The policy", Text: []string{"For faceveil serve --policy."}, Code: policy})
	return page.WriteHTML(w)
}

// table has a column for the policy, and one for the overall FMR alone if that did not decide.
func (c Calibration) table() report.Table {
	columns := 2
	if c.DecidedBy != OverallFMR {
		columns++
	}
	table := report.Table{Header: []string{"", "This policy", "Overall FMR alone"}[:columns]}
	add := func(cells ...string) { table.Add(cells[:columns]...) }
	own, alone := c.Expected, c.expectedAlone
	add("minScore", fmt.Sprintf("%.4f", c.Threshold), fmt.Sprintf("%.4f", c.FMRAlone.Threshold))
	add("FMR", scientific(own.FMR.Rate), scientific(alone.FMR.Rate))
	table.Below("", own.FMR.scientific(), alone.FMR.scientific())
	add("FNMR", report.Percent(own.FNMR.Rate, 2), report.Percent(alone.FNMR.Rate, 2))
	table.Below("", own.FNMR.Percent(2), alone.FNMR.Percent(2))
	if c.Crafted != nil {
		add("Passed by ten crafted tries", report.Percent(c.Crafted.Share, 2), report.Percent(c.Crafted.FMRAlone, 2))
		table.Below("", c.CraftedInterval.Percent(2), c.craftedAlone.Percent(2))
	}
	return table
}
