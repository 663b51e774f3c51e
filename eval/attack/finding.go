package attack

import "github.com/faceveil/faceveil/eval"

// Finding is the harm that an attack did: first whom it lets sign in, and only then what a statistical test detects.
type Finding string

// The findings, the worst first.
const (
	MostPass Finding = "most pass" // half of the victims or more
	SomePass Finding = "some pass" // more than the 1% that calibration allows
	FewPass  Finding = "few pass"
	// LuckyPasses are those of estimates with no detected resemblance to their victims, which pass for under half, as any guess might.
	LuckyPasses Finding = "lucky passes"
	LinksMost   Finding = "links most"
	LinksSome   Finding = "links some"
	// PartOfFace passes nobody, but is nearer to the victims than the baseline's guess.
	PartOfFace Finding = "part of face"
	// TraceOnly is a resemblance that is beyond chance, and too weak for any of the above.
	TraceOnly Finding = "trace only"
	Unclear   Finding = "unclear"
	None      Finding = "none"
)

// doubtful is the p-value up to which a resemblance is worth a run with more victims.
const doubtful = 0.01

// score completes a result with who passed.
func (r *Result) score(passed []bool) {
	r.SuccessRate, r.SuccessInterval = share(passed), intervalOfShare(passed)
	r.Finding = r.finding()
}

func intervalOfShare(passed []bool) eval.Interval {
	outcomes := make([]float64, len(passed))
	for v, yes := range passed {
		if yes {
			outcomes[v] = 1
		}
	}
	return eval.IntervalOfMean(outcomes)
}

func (r Result) finding() Finding {
	// These two set out to guess, so their luck is the harm.
	guesses := r.Attack == baseline.Name || r.Attack == craftedProbes.Name
	switch {
	case r.SuccessRate >= 0.5:
		return MostPass
	case r.SuccessRate > 0 && !guesses && !r.informed():
		return LuckyPasses
	case r.SuccessRate > eval.DefaultMaxCrafted:
		return SomePass
	case r.SuccessRate > 0:
		return FewPass
	case r.BeatsBaseline:
		return PartOfFace
	}
	return resemblanceFinding(r.PValue)
}

// learnt says that the estimates do owe something to their victims. The slow attacks face too few victims to reach
// [Significance], so there most passing and a doubtful resemblance count together.
func (r Result) learnt() bool {
	return r.Leaks || r.BeatsBaseline || r.Finding == MostPass && r.PValue <= doubtful && r.SuccessInterval.Low > r.BaselineSuccessRate
}

// informed says that the estimates may owe something to their victims.
func (r Result) informed() bool {
	return r.BeatsBaseline || r.PValue <= doubtful || r.SuccessInterval.Low > max(r.BaselineSuccessRate, eval.DefaultMaxCrafted)
}

func (l Link) finding() Finding {
	switch {
	case l.SuccessRate >= 0.5:
		return LinksMost
	case l.Leaks && l.SuccessInterval.Low > 1/float64(l.Victims):
		return LinksSome
	}
	return resemblanceFinding(l.PValue)
}

func resemblanceFinding(p float64) Finding {
	switch {
	case p <= Significance:
		return TraceOnly
	case p <= doubtful:
		return Unclear
	}
	return None
}
