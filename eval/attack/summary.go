package attack

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/faceveil/faceveil/eval/report"
)

// WriteText writes the report as tables, scheme by scheme.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	text.WriteString(strings.Join(slices.Concat(r.setting(), legend), "\n") + "\n")
	for _, scheme := range r.schemes() {
		fmt.Fprintf(&text, "\n%s, which passes at a score of %.4f\n", scheme, r.MinScores[scheme])
		for _, table := range r.tables(scheme) {
			text.WriteString("\n")
			if err := table.WriteText(&text); err != nil {
				return err
			}
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (r *Report) setting() []string {
	return []string{
		fmt.Sprintf("The attacker has the embeddings of %d people, of %d values each; the victims come from %d others. Seed %d.",
			r.KnownPeople, r.Dim, r.VictimPeople, r.Seed),
		fmt.Sprintf("Thresholds are at a false match rate of %.2g, which is a plain cosine of %.3f.", r.FMR, r.MinCosine),
		fmt.Sprintf("Real samples make up %s of 10 sign-ins and %s of %d; the rest are simulated.",
			report.Percent(r.RealSignIns[10], 0), report.Percent(r.RealSignIns[maxSignIns], 0), maxSignIns),
	}
}

var legend = []string{
	"Recovered is the cosine between the estimate and the enrolled embedding. Passed is the share of victims for whom",
	"the estimate signs in, even under a new key. A finding of \"leaks\" means that estimates resemble their own victims",
	"(p ≤ 0.0001), and \"beats baseline\" that they are also nearer than the baseline's guess. \"Unclear\" (p ≤ 0.01)",
	"arises by chance once in a hundred rows; more victims settle it.",
}

func (r *Report) schemes() (schemes []string) {
	for _, result := range r.Results {
		schemes = append(schemes, result.Scheme)
	}
	return slices.Compact(schemes)
}

func (r *Report) tables(scheme string) []report.Table {
	results := report.Table{Header: []string{"Attack", "Knows", "Victims", "Recovered", "Baseline", "Passed", "p", "Finding"}}
	for _, result := range r.Results {
		if result.Scheme == scheme {
			results.Add(result.label(), knowledge(result.Knows), strconv.Itoa(result.Victims), decimal(result.RecoveredCosine),
				decimal(result.BaselineCosine), report.Percent(result.SuccessRate, 1), pValue(result.PValue), result.finding())
		}
	}
	links := report.Table{Header: []string{"Linking two credentials", "Knows", "AUC (chance 0.5)", "Ranked first", "p", "Finding"}}
	for _, link := range r.Links {
		if link.Scheme == scheme {
			links.Add(link.Attack, knowledge(link.Knows), decimal(link.AUC), report.Percent(link.SuccessRate, 1), pValue(link.PValue), finding(link.PValue))
		}
	}
	claims := report.Table{Header: []string{"Papers' analysis", "Formula", "Claimed tries", "Tried here", "Passes", "Tries"}}
	for _, claim := range r.Claims {
		if claim.Scheme == scheme {
			claims.Add(claim.Analysis, claim.Formula, fmt.Sprintf("2^%.0f", claim.ClaimedBits), claim.Tried, strconv.Itoa(claim.Passes), strconv.Itoa(claim.Tries))
		}
	}
	tables := []report.Table{results, links, claims}
	structure := report.Table{Header: []string{"Hadamard structure", "Sign-ins", "Victims", "Mask pairs right (chance 51%)"}}
	for _, s := range r.Structure {
		if s.Scheme == scheme {
			name := "as the server sees it"
			if s.OrderKnown {
				name = "control: order of positions known"
				if s.MaskShare < 0.6 {
					name += " (too weak here to show anything)"
				}
			}
			structure.Add(name, strconv.Itoa(s.SignIns), strconv.Itoa(s.Victims), report.Percent(s.MaskShare, 1))
		}
	}
	if structure.Rows != nil {
		tables = append(tables, structure)
	}
	return tables
}

func (r Result) label() string {
	if count := r.SignIns + r.Tries; count > 0 {
		return fmt.Sprintf("%s ×%d", r.Attack, count)
	}
	return r.Attack
}

func (r Result) finding() string {
	if r.BeatsBaseline {
		return "beats baseline"
	}
	return finding(r.PValue)
}

func finding(p float64) string {
	switch {
	case p <= Significance:
		return "leaks"
	case p <= 0.01:
		return "unclear"
	default:
		return "none"
	}
}

func knowledge(knows []string) string { return cmp.Or(strings.Join(knows, ", "), "nothing") }

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', 3, 64) }

func pValue(p float64) string {
	if p <= Significance {
		return fmt.Sprintf("≤%.4f", Significance)
	}
	return strconv.FormatFloat(p, 'f', 4, 64)
}
