package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/faceveil/faceveil/core"
)

// MinFalseMatches is how many impostor pairs must match at a target FMR for [Calibrate] to accept it. A rate that
// rests on ten errors is known to about a factor of two; more keys do not help, since the people stay the same.
const MinFalseMatches = 10

// minEnrolled is how many people [Calibrate] must be able to enrol. Some faces draw far more false matches than
// others, so a threshold that is fitted to a few does not hold for the rest, however many pairs they are in.
const minEnrolled = 10

// DefaultMaxCrafted is the share of accounts that [Calibrate] lets ten crafted tries pass.
const DefaultMaxCrafted = 0.01

// peopleForCrafted is how many people must enrol for a limit on crafted tries: so many that it allows two accounts,
// and that the guesser has some faces to learn from.
func peopleForCrafted(limit float64) float64 { return max(2*minEnrolled, math.Ceil(2/limit)) }

// CheckFMR refuses a target that is not a rate.
func CheckFMR(fmr float64) error {
	if !(fmr > 0 && fmr < 1) {
		return errors.New("the FMR must be a fraction above 0 and below 1, such as 1e-4")
	}
	return nil
}

// Calibrate finds the lowest threshold that keeps three limits, over all keys together, against impostors who have the
// user's key: the target FMR among all people, the same within each of the data's groups that has enough pairs, and,
// if there are enough people, options.MaxCrafted.
func Calibrate(ctx context.Context, data *Dataset, scheme core.Scheme, fmr float64, options Options) (Calibration, error) {
	options, plan, err := prepare(data, options)
	if err != nil {
		return Calibration{}, err
	}
	c := Calibration{
		TargetFMR: fmr, DecidedBy: OverallFMR, GenuinePairs: countPairs(plan.genuine), ImpostorPairs: countPairs(plan.impostor),
		People: len(data.people), Enrolled: canEnrol(data.people, options.Enroll), Options: options,
	}
	if err := c.check(); err != nil {
		return c, err
	}
	m, err := newMatcher(data, scheme)
	if err != nil {
		return c, err
	}
	passes := 1 + min(1, len(data.groups))
	rates, err := plan.protectedRates(ctx, m, options.step(0, passes), func(Rates) {})
	if err != nil {
		return c, err
	}
	if c.FMRAlone = rates.At(fmr); c.FMRAlone.FNMR == 1 {
		return c, fmt.Errorf("at an FMR of %g no genuine pair matches; check that the labels are in the order of the rows", fmr)
	}
	c.Threshold = c.FMRAlone.Threshold

	var groups *groupScores
	if len(data.groups) > 0 {
		if groups, err = plan.protectedGroupScores(ctx, data, m, c.Threshold, options.step(1, passes)); err != nil {
			return c, err
		}
		c.holdGroups(groups, m)
	}
	if float64(c.Enrolled) >= peopleForCrafted(c.maxCrafted()) {
		if err := c.holdCrafted(ctx, crossGuessing(data, m.profile, options), m); err != nil {
			return c, err
		}
	}
	if c.Point = rates.AtThreshold(c.Threshold); c.FNMR == 1 {
		return c, fmt.Errorf("no genuine pair matches at the threshold that keeps %s; check that no person has two identities, or raise that limit", c.decidingLimit())
	}
	if groups != nil {
		c.ByGroup = groups.at(c.Point)
	}

	plain, _, err := plan.plainRates(ctx, func(float64) {})
	if err != nil {
		return c, err
	}
	if c.PlainFNMR = plain.At(fmr).FNMR; c.DecidedBy != OverallFMR {
		c.PlainFNMR = plain.At(c.FMR).FNMR
	}
	return c, nil
}

func (c *Calibration) maxCrafted() float64 { return cmp.Or(c.Options.MaxCrafted, DefaultMaxCrafted) }

// check refuses targets that the data cannot support. Only the default limit on crafted tries may go unchecked.
func (c *Calibration) check() error {
	switch fmr, crafted := c.TargetFMR, c.Options.MaxCrafted; {
	case CheckFMR(fmr) != nil:
		return CheckFMR(fmr)
	case !(crafted >= 0 && crafted <= 1):
		return errors.New("the limit on crafted tries must be a fraction, such as 0.01, or 1 for no limit")
	case c.Enrolled < minEnrolled:
		return fmt.Errorf("a threshold must rest on at least %d people who can enrol, and only %d have %d or more samples; add people or enrol with fewer",
			minEnrolled, c.Enrolled, c.Options.Enroll)
	case c.Options.Token != StolenToken:
		return errors.New("a threshold must hold against someone who has the key, so it is calibrated with a stolen token")
	case fmr*float64(c.ImpostorPairs) < MinFalseMatches:
		return fmt.Errorf("an FMR of %g needs at least %.10g impostor pairs, and there are %d, which support %.2g; add people or raise the FMR",
			fmr, math.Ceil(MinFalseMatches/fmr), c.ImpostorPairs, roundUp(MinFalseMatches/float64(c.ImpostorPairs)))
	case crafted > 0 && crafted < 1 && float64(c.Enrolled) < peopleForCrafted(crafted):
		return fmt.Errorf("a limit of %g on crafted tries needs at least %.10g people who can enrol, and there are %d; add people or raise the limit",
			crafted, peopleForCrafted(crafted), c.Enrolled)
	}
	return nil
}

// holdGroups raises the threshold to that of the worst group with enough pairs.
func (c *Calibration) holdGroups(scores *groupScores, m matcher) {
	for i, group := range scores.data.groups {
		fmr := scores.fmr(i, c.Threshold)
		members := column(group.people, func(person int) [][]float32 { return scores.data.people[person] })
		if fmr == nil || c.TargetFMR*float64(fmr.Pairs) < MinFalseMatches || canEnrol(members, c.Options.Enroll) < minEnrolled {
			c.SmallGroups = append(c.SmallGroups, group.name)
			continue
		}
		matches := column(scores.falseMatches[i], func(match falseMatch) float64 { return match.score })
		slices.Sort(matches)
		if needed := m.admitting(matches, c.TargetFMR*float64(fmr.Pairs)*float64(c.Options.Keys)); needed > c.Threshold {
			c.Threshold, c.DecidedBy, c.DecidingGroup = needed, GroupFMR, group.name
		}
	}
}

// holdCrafted raises the threshold until the limit holds against tries that are crafted for that very threshold, and
// against those crafted on the way, which sometimes do better.
func (c *Calibration) holdCrafted(ctx context.Context, g *guessing, m matcher) error {
	var tried [][]float64
	for aim := c.FMRAlone.Threshold; ; aim = c.Threshold {
		scores, err := g.bestScores(ctx, aim)
		if err != nil {
			return err
		}
		tried = append(tried, scores)
		if needed := m.admitting(scores, c.maxCrafted()*float64(len(scores))); needed > c.Threshold {
			c.Threshold, c.DecidedBy, c.DecidingGroup = needed, CraftedTries, ""
		}
		if aim == c.Threshold {
			shares := column(tried, func(scores []float64) float64 { return shareFrom(scores, aim) })
			c.Crafted = &CraftedRates{Share: slices.Max(shares), FMRAlone: shareFrom(tried[0], c.FMRAlone.Threshold)}
			return nil
		}
	}
}

// admitting returns the lowest threshold that at most so many of the sorted scores reach.
func (m *matcher) admitting(scores []float64, most float64) float64 {
	if int(most) >= len(scores) {
		return 0
	}
	return m.score(m.binOf(scores[len(scores)-1-int(most)]) + 1)
}

// roundUp rounds to two significant digits, upwards.
func roundUp(value float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(value))-1)
	return math.Ceil(value/unit) * unit
}
