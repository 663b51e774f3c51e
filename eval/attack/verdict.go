package attack

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/faceveil/faceveil/eval"
	"github.com/faceveil/faceveil/eval/report"
	"github.com/faceveil/faceveil/protocol"
)

// Level sums up the attacks that faceveil is meant to stop. Those with both the key and a template are not among them.
type Level string

// The levels, the worst first.
const (
	// Exposed means that an attack learnt about the face without the key, or from a sealed record, or linked
	// credentials without their keys.
	Exposed Level = "exposed"
	// Guessable means that ten crafted tries, or one other guess, pass clearly more accounts than calibration allows.
	Guessable Level = "too easy to guess"
	// MaybeGuessable means that they passed more, but of so few victims that it may be chance.
	MaybeGuessable Level = "may be too easy to guess"
	// RejectsOwners means that guesses fail, but so do clearly most owners.
	RejectsOwners Level = "rejects most owners"
	// TooFewPeople means that no guess passed, but of so few victims that a single pass would be over the limit.
	TooFewPeople Level = "too few people to tell"
	NoFault      Level = "no fault found"
)

var levels = []Level{Exposed, Guessable, MaybeGuessable, RejectsOwners, TooFewPeople, NoFault}

// Verdict is what the attacks on one scheme come to.
type Verdict struct {
	Scheme string `json:"scheme"`
	Level  Level  `json:"level"`
	Reason string `json:"reason"`
}

// A position is what an attacker has got hold of, with the attacks that this allows against faceveil.
type position struct {
	has     string
	attacks []Attack
	tries   int // for an attack that has a result for several numbers
}

var (
	withKey     = position{"a device's key, and ten tries", []Attack{craftedProbes}, protocol.MaxFailuresInARow}
	withTime    = position{"a device's key, and 100 tries over time", []Attack{craftedProbes}, protocol.MaxLifetimeFailures}
	withRecord  = position{"the key and the database", []Attack{sealedRecord}, 0}
	withTraffic = position{"the server's view, and no key", []Attack{templateAlone, keyedProjections, statistics}, 0}
	withPhoto   = position{"the key and a photo", []Attack{verdicts}, 0}
	withBoth    = position{"the key and an unsealed template", []Attack{iterative, leastSquares, similarity}, 0}
)

// results returns those of a position, the most harmful first.
func (r *Report) results(scheme string, p position) (found []Result) {
	for _, attack := range p.attacks {
		for _, result := range r.Results {
			if result.Scheme == scheme && result.Attack == attack.Name && (p.tries == 0 || result.Tries == p.tries) {
				found = append(found, result)
			}
		}
	}
	harms := []Finding{MostPass, SomePass, FewPass, PartOfFace, TraceOnly, Unclear, LuckyPasses, None}
	slices.SortStableFunc(found, func(a, b Result) int {
		return cmp.Or(slices.Index(harms, a.Finding)-slices.Index(harms, b.Finding), cmp.Compare(b.SuccessRate, a.SuccessRate))
	})
	return found
}

// keyless returns the attacks that lack either the key or the template.
func (r *Report) keyless(scheme string) []Result {
	return slices.Concat(r.results(scheme, withTraffic), r.results(scheme, withRecord))
}

// keylessLinks returns the attempts to link that a server could make.
func (r *Report) keylessLinks(scheme string) []Link {
	return slices.DeleteFunc(slices.Clone(r.Links), func(l Link) bool {
		return l.Scheme != scheme || slices.Contains(l.Knows, "key") || slices.Contains(l.Knows, "projections")
	})
}

func (r *Report) verdict(scheme string) Verdict {
	verdict := func(level Level, format string, values ...any) Verdict {
		return Verdict{scheme, level, fmt.Sprintf(format, values...)}
	}
	for _, result := range r.keyless(scheme) {
		if result.learnt() {
			return verdict(Exposed, "With only %s, %s learns about the face, and passes for %s.",
				strings.Join(result.Knows, " and "), result.label(), result.passed())
		}
	}
	for _, link := range r.keylessLinks(scheme) {
		// Any server that matches learns the spread, so no scheme can be faulted for it.
		if link.Leaks && link.Attack != linkBySpread.Name {
			return verdict(Exposed, "Without the keys, %s tells which credentials are one person's, with an AUC of %.2f.", link.Attack, link.AUC)
		}
	}
	tries, limit := r.results(scheme, withKey)[0], eval.DefaultMaxCrafted
	passes := fmt.Sprintf("With a device's key alone, ten crafted tries pass %s of accounts (95%% interval: %s)",
		report.Percent(tries.SuccessRate, 1), tries.SuccessInterval.Percent(1))
	switch guess := r.bestGuess(scheme); {
	case tries.SuccessInterval.Low > limit:
		return verdict(Guessable, "%s, above the limit of %s.", passes, report.Percent(limit, 0))
	case guess.SuccessInterval.Low > limit:
		return verdict(Guessable, "With a device's key, the one guess of %s passes %s of accounts (95%% interval: %s), above the limit of %s.",
			guess.label(), report.Percent(guess.SuccessRate, 1), guess.SuccessInterval.Percent(1), report.Percent(limit, 0))
	case tries.SuccessRate > limit:
		return verdict(MaybeGuessable, "%s; with %d victims, it may be chance that this is above the limit of %s.", passes, tries.Victims, report.Percent(limit, 0))
	case r.OwnersRejected[scheme].Low > 0.5:
		return verdict(RejectsOwners, "%s, which says little where the owners cannot sign in either.", passes)
	case limit*float64(tries.Victims) < 1:
		return verdict(TooFewPeople, "%s; %d victims cannot show that it stays within the limit of %s. Add people, to 200 or more.",
			passes, tries.Victims, report.Percent(limit, 0))
	case tries.SuccessInterval.High > limit:
		return verdict(NoFault, "%s; %d victims cannot show that it stays within the limit of %s.", passes, tries.Victims, report.Percent(limit, 0))
	}
	return verdict(NoFault, "%s, within the limit of %s.", passes, report.Percent(limit, 0))
}

// bestGuess is the surest to pass of the estimates that did not use the key. Tries that were crafted from a few
// people can do worse than these.
func (r *Report) bestGuess(scheme string) Result {
	guesses := append(r.results(scheme, position{attacks: []Attack{baseline}}), r.keyless(scheme)...)
	return slices.MaxFunc(guesses, func(a, b Result) int { return cmp.Compare(a.SuccessInterval.Low, b.SuccessInterval.Low) })
}

// conclusion is a verdict in sentences, with what else a reader must know.
func (r *Report) conclusion(v Verdict) []string {
	lines := []string{fmt.Sprintf("Verdict: %s.", v.Level), v.Reason}
	if len(r.Verdicts) > 1 {
		lines[0] = fmt.Sprintf("Verdict on %s: %s.", v.Scheme, v.Level)
	}
	switch {
	case v.Level != Guessable && v.Level != MaybeGuessable:
	case r.Policy == nil:
		lines = append(lines, "This threshold keeps only the FMR. faceveil calibrate sets one against crafted tries, given 200 people; attack that with --policy.")
	default:
		lines = append(lines, "Use a better model, or a stricter threshold: faceveil calibrate sets one against crafted tries, given 200 people or more.")
	}
	if owners := r.OwnersRejected[v.Scheme]; owners.Low > eval.TolerableFNMR {
		lines = append(lines, fmt.Sprintf("This threshold rejects the owner's own next sample for %s.", ofVictims(owners.Rate, int(owners.Pairs))))
	}
	if keyless := r.keyless(v.Scheme); v.Level != Exposed {
		text := "No attack here learnt a face without the key"
		if len(r.results(v.Scheme, withRecord)) > 0 {
			text += ", or from a sealed record"
		}
		if i := slices.IndexFunc(keyless, Result.informed); i >= 0 {
			remedy := "try more --victims"
			if keyless[0].Victims == r.VictimPeople {
				remedy = "add people"
			}
			text += fmt.Sprintf(", but %s is unclear: %s", keyless[i].label(), remedy)
		}
		if slices.ContainsFunc(keyless, func(result Result) bool { return result.Finding == MostPass }) {
			text += ". Those that pass do so as guesses, for someone who has the key too"
		}
		lines = append(lines, text+".")
	}
	for _, link := range r.keylessLinks(v.Scheme) {
		if link.Leaks && link.Attack == linkBySpread.Name {
			lines = append(lines, fmt.Sprintf("How much a person's samples vary says something of which credentials are theirs: it finds the right one for %s of %d people.",
				report.Percent(link.SuccessRate, 1), link.Victims))
		}
	}
	both := r.results(v.Scheme, withBoth)[0]
	return append(lines, fmt.Sprintf("Keep key and template apart: together they give an embedding at a cosine of %.2f to the face, which passes for %s.",
		both.RecoveredCosine, both.passed()))
}

// lead is the conclusion on the first scheme. It names any other that fares worse.
func (r *Report) lead() []string {
	lines := r.conclusion(r.Verdicts[0])
	for _, v := range r.Verdicts[1:] {
		if slices.Index(levels, v.Level) < slices.Index(levels, r.Verdicts[0].Level) {
			lines = append(lines, fmt.Sprintf("Worse under %s: %s.", v.Scheme, v.Level))
		}
	}
	return lines
}

func (r Result) passed() string { return ofVictims(r.SuccessRate, r.Victims) }

func ofVictims(share float64, all int) string {
	return fmt.Sprintf("%.0f of %d victims", math.Round(share*float64(all)), all)
}

// positionTable gives the most harmful attack from each position.
func (r *Report) positionTable(scheme string) report.Table {
	table := report.Table{Header: []string{"The attacker has", "Finding", "Passed", "95% interval", "Victims", "Attack"}}
	for _, p := range []position{withBoth, withPhoto, withTime, withKey, withRecord, withTraffic} {
		if results := r.results(scheme, p); len(results) > 0 {
			worst := results[0]
			table.Add(p.has, string(worst.Finding), report.Percent(worst.SuccessRate, 1), worst.SuccessInterval.Percent(1), fmt.Sprint(worst.Victims), worst.label())
		}
	}
	return table
}

// verdictTable sets several schemes side by side.
func (r *Report) verdictTable() report.Table {
	table := report.Table{Header: []string{"Scheme", "Verdict", "Passed by ten crafted tries", "With key and template"}}
	for _, v := range r.Verdicts {
		tries, both := r.results(v.Scheme, withKey)[0], r.results(v.Scheme, withBoth)[0]
		table.Add(v.Scheme, string(v.Level), report.Percent(tries.SuccessRate, 1), report.Percent(both.SuccessRate, 1))
		table.Below("", "", tries.SuccessInterval.Percent(1), both.SuccessInterval.Percent(1))
	}
	return table
}
