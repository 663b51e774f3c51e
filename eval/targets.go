package eval

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// MinFalseMatches is how many impostor pairs must match at a target FMR for [Calibrate] to accept it. A rate that
// rests on ten errors is known to about a factor of two; more keys do not help, since the people stay the same.
const MinFalseMatches = 10

// minEnrolled is how many people [Calibrate] must be able to enrol. Some faces draw far more false matches than
// others, so a threshold that is fitted to a few does not hold for the rest, however many pairs they are in.
const minEnrolled = 10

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

// EnrollmentError is [Calibrate]'s refusal of too few pairs or people, where enrolling fewer samples gives more of them.
type EnrollmentError struct {
	error
	// Enough is the most samples with which the data would support the targets, or 0 if no number would.
	Enough int
}

// checkTargets refuses targets that the data cannot support. Only the default limit on crafted tries may go unchecked.
func checkTargets(data *Dataset, fmr float64, options Options) error {
	crafted := options.MaxCrafted
	switch {
	case CheckFMR(fmr) != nil:
		return CheckFMR(fmr)
	case !(crafted >= 0 && crafted <= 1):
		return errors.New("the limit on crafted tries must be a fraction, such as 0.01, or 1 for no limit")
	case options.Token != StolenToken:
		return errors.New("a threshold must hold against someone who has the key, so it is calibrated with a stolen token")
	}
	check := func(options Options) error {
		err, enrolled := shortage(data.people, fmr, options), canEnrol(data.people, options.Enroll)
		if err == nil && crafted > 0 && crafted < 1 && float64(enrolled) < peopleForCrafted(crafted) {
			return fmt.Errorf("a limit of %g on crafted tries needs at least %.10g people who can enrol, and there are %d; add people or raise the limit",
				crafted, peopleForCrafted(crafted), enrolled)
		}
		return err
	}
	err := check(options)
	if err == nil {
		return nil
	}
	for fewer := options.enrolling(options.Enroll - 1); fewer.Enroll > 0; fewer.Enroll-- {
		if check(fewer) == nil {
			return EnrollmentError{err, fewer.Enroll}
		}
	}
	if impostorExposure(data.people, options.enrolling(1)).total() > impostorExposure(data.people, options).total() {
		return EnrollmentError{error: err}
	}
	return err
}

func (o Options) enrolling(samples int) Options {
	o.Enroll = samples
	return o
}

// shortage says why the people cannot be held to an FMR, or returns nil.
func shortage(people [][][]float32, fmr float64, options Options) error {
	if enrolled := canEnrol(people, options.Enroll); enrolled < minEnrolled {
		return fmt.Errorf("a threshold must rest on at least %d people who can enrol, and only %d have %d or more samples; add people or enrol with fewer",
			minEnrolled, enrolled, options.Enroll)
	}
	if pairs := impostorExposure(people, options).total(); fmr*pairs < MinFalseMatches {
		return fmt.Errorf("an FMR of %g needs at least %.10g impostor pairs, and there are %.0f, which support %.2g; add people or raise the FMR",
			fmr, math.Ceil(MinFalseMatches/fmr), pairs, roundUp(MinFalseMatches/pairs))
	}
	return nil
}

func (c *Calibration) costOfEnrolling(data *Dataset) (costs []string) {
	if c.Crafted == nil && c.maxCrafted() < 1 && float64(c.People) >= peopleForCrafted(c.maxCrafted()) {
		costs = append(costs, "too few people to check crafted tries")
	}
	groups := 0
	for i, group := range data.groups {
		if slices.Contains(c.SmallGroups, group.name) && shortage(data.members(i), c.TargetFMR, c.Options.enrolling(1)) == nil {
			groups++
		}
	}
	if groups > 0 {
		costs = append(costs, fmt.Sprintf("too few pairs in %d of the groups", groups))
	}
	if tested := canEnrol(data.people, c.Options.Enroll+1); tested < minEnrolled && tested < canEnrol(data.people, 2) {
		costs = append(costs, fmt.Sprintf("genuine pairs for only %d of the people", tested))
	}
	return costs
}

// roundUp rounds to two significant digits, upwards.
func roundUp(value float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(value))-1)
	return math.Ceil(value/unit) * unit
}
