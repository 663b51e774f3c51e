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

// WriteText writes the verdict, and then tables, scheme by scheme.
func (r *Report) WriteText(w io.Writer) error {
	err := report.WriteText(w, r.lead(), r.leadTable())
	err = cmp.Or(err, report.WriteText(w, slices.Concat([]string{""}, r.setting(), []string{""}, legend), findingTable()))
	for i, v := range r.Verdicts {
		lines := []string{"", fmt.Sprintf("%s, which passes at a score of %.4f", v.Scheme, r.MinScores[v.Scheme])}
		if i > 0 {
			lines = append(lines, r.conclusion(v)[:2]...)
		}
		err = cmp.Or(err, report.WriteText(w, lines, r.tables(v.Scheme)...))
	}
	return err
}

func (r *Report) leadTable() report.Table {
	if len(r.Verdicts) > 1 {
		return r.verdictTable()
	}
	return r.positionTable(r.Verdicts[0].Scheme)
}

func (r *Report) setting() []string {
	threshold := fmt.Sprintf("Thresholds are at a false match rate of %.2g, which is a plain cosine of %.3f.", r.FMR, r.MinCosine)
	if r.Policy != nil {
		threshold = fmt.Sprintf("%s That is a plain cosine of about %.2f.", r.Policy, r.MinCosine)
	}
	return []string{
		r.Input.String(),
		fmt.Sprintf("The attacker has the embeddings of %d people, of %d values each; the victims come from %d others. Seed %d.",
			r.KnownPeople, r.Dim, r.VictimPeople, r.Seed),
		threshold,
		fmt.Sprintf("Real samples make up %s of 10 sign-ins and %s of %d; the rest are simulated.",
			report.Percent(r.RealSignIns[10], 0), report.Percent(r.RealSignIns[maxSignIns], 0), maxSignIns),
	}
}

var legend = []string{
	"Passed is the share of victims for whom the estimate signs in, given their key, even a new one. Recovered is its cosine",
	"to the enrolled embedding, and p the chance that estimates would resemble their own victims so much by luck.",
	"Rows that know the projections are controls: faceveil derives those from the key.",
}

func findingTable() report.Table {
	table := report.Table{Header: []string{"Finding", "Meaning"}}
	table.Add("most, some, few pass", "Half of the victims or more; over 1%; at least one")
	table.Add(string(LuckyPasses), "Under half pass, as with any guess: no resemblance to the victims was detected")
	table.Add("links most, some", "The right credential ranks first for half of the victims or more; more often than by chance")
	table.Add(string(PartOfFace), "Nobody passes, but the estimates are nearer than the baseline's guess")
	table.Add(string(TraceOnly), "A resemblance beyond chance (p ≤ 0.0001), too weak for any of the above")
	table.Add(string(Unclear), "p ≤ 0.01, as in one row of a hundred by chance; more victims settle it")
	return table
}

func (r *Report) tables(scheme string) []report.Table {
	results := report.Table{Header: []string{"Attack", "Finding", "Passed", "95% interval", "Victims", "Recovered", "Baseline", "p", "Knows"}}
	for _, result := range r.Results {
		if result.Scheme == scheme {
			results.Add(result.label(), string(result.Finding), report.Percent(result.SuccessRate, 1), result.SuccessInterval.Percent(1), strconv.Itoa(result.Victims),
				decimal(result.RecoveredCosine), decimal(result.BaselineCosine), pValue(result.PValue), knowledge(result.Knows))
		}
	}
	links := report.Table{Header: []string{"Linking two credentials", "Finding", "Ranked first", "95% interval", "AUC (chance 0.5)", "p", "Knows"}}
	for _, link := range r.Links {
		if link.Scheme == scheme {
			links.Add(link.Attack, string(link.Finding), report.Percent(link.SuccessRate, 1), link.SuccessInterval.Percent(1),
				decimal(link.AUC), pValue(link.PValue), knowledge(link.Knows))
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

func knowledge(knows []string) string { return cmp.Or(strings.Join(knows, ", "), "nothing") }

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', 3, 64) }

func pValue(p float64) string {
	if p <= Significance {
		return fmt.Sprintf("≤%.4f", Significance)
	}
	return strconv.FormatFloat(p, 'f', 4, 64)
}
