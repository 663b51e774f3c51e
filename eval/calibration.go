package eval

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/faceveil/faceveil/eval/report"
)

// Limit is something that a threshold must keep.
type Limit string

// The limits of [Calibrate].
const (
	OverallFMR   Limit = "overall FMR"
	GroupFMR     Limit = "group FMR"
	CraftedTries Limit = "crafted tries"
)

// Calibration is a threshold and the rates to expect from it.
type Calibration struct {
	Point
	// Expected has the same rates with their intervals.
	Expected  Errors
	TargetFMR float64
	// DecidedBy is the limit that needs the highest threshold. For [GroupFMR], DecidingGroup names the group.
	DecidedBy     Limit
	DecidingGroup string
	// FMRAlone is where the overall FMR by itself would set the threshold.
	FMRAlone Point
	// Crafted is nil if there are too few people to measure it.
	Crafted         *CraftedRates
	CraftedInterval Interval // of Crafted.Share
	// ByGroup is nil without groups. SmallGroups names those with too few pairs to be held to the target.
	ByGroup     *Breakdown
	SmallGroups []string
	// PlainFNMR is what cosine similarity on the unprotected embeddings rejects at the target FMR or, if another limit
	// decides, at the FMR that results.
	PlainFNMR                   float64
	GenuinePairs, ImpostorPairs int64 // under each key
	People, Enrolled            int
	// CostOfEnrolling lists what was short only because Options.Enroll is above 1, each as a phrase.
	CostOfEnrolling []string
	Options         Options

	// The rest is for the page.
	expectedAlone Errors
	craftedAlone  Interval
	curve         []Point
	scores        []Distribution // genuine and impostor
}

// CraftedRates is the share of accounts that ten crafted tries pass: at the threshold, and at that of the FMR alone.
type CraftedRates struct{ Share, FMRAlone float64 }

// String says what to expect, how that was measured, and which limit decided at what cost.
func (c Calibration) String() string { return strings.Join(c.findings(), " ") }

// WriteText writes the same for a terminal, then each group's rates and any warning.
func (c Calibration) WriteText(w io.Writer) error {
	var tables []report.Table
	if c.ByGroup != nil {
		tables = append(tables, c.ByGroup.Table())
	}
	if err := report.WriteText(w, c.findings(), tables...); err != nil || c.warning() == nil {
		return err
	}
	return report.WriteText(w, append([]string{""}, c.warning()...))
}

func (c Calibration) findings() []string {
	return slices.Concat(c.expectation(), c.limits(), c.setting())
}

func (c Calibration) expectation() []string {
	return append([]string{
		fmt.Sprintf("Expect an FMR of %.2e and an FNMR of %.2f%% (unprotected: %.2f%%).", c.FMR, 100*c.FNMR, 100*c.PlainFNMR),
		fmt.Sprintf("With 95%% confidence, the FMR is %s, and the FNMR %s.", c.Expected.FMR.scientific(), c.Expected.FNMR.Percent(2)),
	}, fewKeysNote(c.Options.Keys)...)
}

func (c Calibration) limits() []string {
	return append([]string{c.describeDecision(), c.describeCrafted()}, c.describeGroups()...)
}

func (c Calibration) setting() []string {
	return []string{
		fmt.Sprintf("Measured on %d people, %d genuine and %d impostor pairs, enrolment samples %d, keys %d, seed %d.",
			c.People, c.GenuinePairs, c.ImpostorPairs, c.Options.Enroll, c.Options.Keys, c.Options.Seed),
		c.Options.Input.String(),
	}
}

// TolerableFNMR is the share of rejections that still suits a sign-in.
const TolerableFNMR = 0.05

// warning speaks up when crafted tries take rejections past that.
func (c Calibration) warning() []string {
	if c.DecidedBy != CraftedTries || c.FNMR <= TolerableFNMR {
		return nil
	}
	return []string{
		fmt.Sprintf("Warning: %.1f%% of genuine sign-ins will fail under this policy. Use a better model, or accept more guesses with --crafted.", 100*c.FNMR),
		fmt.Sprintf("The overall FMR alone rejects %.1f%%, but lets ten crafted tries pass %.1f%% of accounts.", 100*c.FMRAlone.FNMR, 100*c.Crafted.FMRAlone),
	}
}

func (c Calibration) decidingLimit() string {
	switch c.DecidedBy {
	case GroupFMR:
		return fmt.Sprintf("the FMR of %g within %s", c.TargetFMR, c.DecidingGroup)
	case CraftedTries:
		return fmt.Sprintf("the limit of %.3g%% on crafted tries", 100*c.maxCrafted())
	}
	return fmt.Sprintf("the overall FMR of %g", c.TargetFMR)
}

func (c Calibration) describeDecision() string {
	if c.DecidedBy == OverallFMR {
		return fmt.Sprintf("Decided by %s.", c.decidingLimit())
	}
	return fmt.Sprintf("Decided by %s, which raises rejections from %.2f%% to %.2f%%: the overall FMR of %g alone needs a minScore of %.4f, not %.4f.",
		c.decidingLimit(), 100*c.FMRAlone.FNMR, 100*c.FNMR, c.TargetFMR, c.FMRAlone.Threshold, c.Threshold)
}

func (c Calibration) describeCrafted() string {
	switch {
	case c.Crafted == nil && c.maxCrafted() == 1:
		return "Crafted tries were not limited."
	case c.Crafted == nil:
		return fmt.Sprintf("The limit on crafted tries was not checked: it needs %.0f people who can enrol, and there are %d.",
			peopleForCrafted(c.maxCrafted()), c.Enrolled)
	}
	text := fmt.Sprintf("Ten crafted tries pass %.2f%% of accounts (%s)", 100*c.Crafted.Share, c.CraftedInterval.Percent(2))
	if c.DecidedBy != OverallFMR {
		text += fmt.Sprintf(", against %.2f%% with the overall FMR alone", 100*c.Crafted.FMRAlone)
	}
	if c.maxCrafted() == 1 {
		text += ", and were not limited"
	}
	return text + "."
}

func (c Calibration) describeGroups() (findings []string) {
	if c.ByGroup == nil {
		return nil
	}
	var held, above []string
	for _, group := range c.ByGroup.Groups {
		if !slices.Contains(c.SmallGroups, group.Name) {
			held = append(held, group.Name)
		} else if group.FMR != nil && group.FMR.Low > c.TargetFMR {
			above = append(above, group.Name)
		}
	}
	add := func(lead string, names []string) {
		const most = 20
		if len(names) > most {
			names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
		}
		if len(names) > 0 {
			findings = append(findings, lead+": "+strings.Join(names, ", ")+".")
		}
	}
	add("Groups held to the FMR", held)
	add("Groups with too few pairs to be held to it", c.SmallGroups)
	add("Of those, clearly above it", above)
	return findings
}
