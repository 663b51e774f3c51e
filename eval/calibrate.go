package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/faceveil/faceveil/core"
)

// DefaultMaxCrafted is the share of accounts that [Calibrate] lets ten crafted tries pass.
const DefaultMaxCrafted = 0.01

// Calibrate finds the lowest threshold that keeps three limits, over all keys together, against impostors who have the
// user's key: the target FMR among all people, the same within each of the data's groups that has enough pairs, and,
// if there are enough people, options.MaxCrafted.
func Calibrate(ctx context.Context, data *Dataset, scheme core.Scheme, fmr float64, options Options) (Calibration, error) {
	options, plan, err := prepare(data, options)
	if err != nil {
		return Calibration{}, err
	}
	options.Input.Digest = data.Digest()
	c := Calibration{
		TargetFMR: fmr, DecidedBy: OverallFMR, GenuinePairs: countPairs(plan.genuine), ImpostorPairs: countPairs(plan.impostor),
		People: len(data.people), Enrolled: canEnrol(data.people, options.Enroll), Options: options,
	}
	if err := checkTargets(data, fmr, options); err != nil {
		return c, err
	}
	m, err := newMatcher(data, scheme)
	if err != nil {
		return c, err
	}
	passes := 1 + min(1, len(data.groups))
	rates, err := plan.protectedRates(ctx, m, options.step(0, passes), func(measurement) {})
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
	c.Expected, c.expectedAlone = rates.errorsAt(c.Point), rates.errorsAt(c.FMRAlone)
	c.curve, c.scores = thin(rates.Curve), []Distribution{rates.Genuine, rates.Impostor}
	c.CostOfEnrolling = c.costOfEnrolling(data)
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

// holdGroups raises the threshold to that of the worst group with enough pairs.
func (c *Calibration) holdGroups(scores *groupScores, m matcher) {
	for i, group := range scores.data.groups {
		members := scores.data.members(i)
		if shortage(members, c.TargetFMR, c.Options) != nil {
			c.SmallGroups = append(c.SmallGroups, group.name)
			continue
		}
		matches := column(scores.falseMatches[i], func(match falseMatch) float64 { return match.score })
		slices.Sort(matches)
		if needed := m.admitting(matches, c.TargetFMR*impostorExposure(members, c.Options).total()*float64(c.Options.Keys)); needed > c.Threshold {
			c.Threshold, c.DecidedBy, c.DecidingGroup = needed, GroupFMR, group.name
		}
	}
}

// holdCrafted raises the threshold until the limit holds against tries that are crafted for that very threshold, and
// against those crafted on the way, which sometimes do better.
func (c *Calibration) holdCrafted(ctx context.Context, g *guessing, m matcher) error {
	var tried [][]account
	for aim := c.FMRAlone.Threshold; ; aim = c.Threshold {
		accounts, err := g.bestScores(ctx, aim)
		if err != nil {
			return err
		}
		tried = append(tried, accounts)
		scores := column(accounts, func(a account) float64 { return a.score })
		slices.Sort(scores)
		if needed := m.admitting(scores, c.maxCrafted()*float64(len(scores))); needed > c.Threshold {
			c.Threshold, c.DecidedBy, c.DecidingGroup = needed, CraftedTries, ""
		}
		if aim == c.Threshold {
			shares := column(tried, func(accounts []account) *Estimate { return passedFrom(accounts, aim) })
			worst, alone := slices.MaxFunc(shares, func(a, b *Estimate) int { return cmp.Compare(a.Rate, b.Rate) }), passedFrom(tried[0], c.FMRAlone.Threshold)
			c.Crafted, c.CraftedInterval, c.craftedAlone = &CraftedRates{Share: worst.Rate, FMRAlone: alone.Rate}, worst.Interval, alone.Interval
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
