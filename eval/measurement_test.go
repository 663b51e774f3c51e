package eval

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/e2e/synthetic"
)

// population draws people who differ as real ones do: in their number of samples, in how much those vary, and in how
// near they are to the face that everyone shares.
type population struct {
	people, mostSamples int
	noise, cone         float64
	scheme              string
	options             Options
}

func (p population) measure(t *testing.T, people int, seed uint64) (Accuracy, measurement) {
	const dim = 24
	rng, source, shared := rand.New(rand.NewPCG(seed, 1)), synthetic.New(seed+1, dim), synthetic.New(0, dim).Stranger()
	drawn := make([][][]float32, people)
	for person := range drawn {
		face, noise := source.Stranger(), p.noise*factor(rng, 0.35)
		addScaled(face, float32(p.cone*factor(rng, 0.4)), shared)
		for range 2 + rng.IntN(p.mostSamples-1) {
			sample := make([]float32, dim)
			addScaled(sample, 1, face)
			addScaled(sample, float32(noise), source.Stranger())
			drawn[person] = append(drawn[person], sample)
		}
	}
	p.options.Seed = seed
	data := datasetOf(t, drawn)
	options, plan, err := prepare(data, p.options)
	require.NoError(t, err)
	m, err := newMatcher(data, schemeOf(t, p.scheme))
	require.NoError(t, err)
	var byKey []figures
	pooled, err := plan.protectedRates(t.Context(), m, options, func(own measurement) { byKey = append(byKey, figuresOf(own)) })
	require.NoError(t, err)
	return newAccuracy(byKey, pooled, 0), pooled
}

// The true rates are the means of large draws, each under other keys.
func TestIntervalsCoverThePopulationsRates(t *testing.T) {
	slow.Skip(t)
	const draws, large, largePeople, fmr = 150, 40, 200, 1e-2
	least, leastNaive := 1.0, 1.0
	for name, p := range map[string]population{
		"many samples each":   {40, 12, 0.8, 0.6, "sign:k=256", Options{}},
		"enrolled":            {120, 6, 0.9, 0.6, "sign:k=256", Options{Enroll: 3, Keys: 3}},
		"keys differ":         {80, 4, 0.7, 1.5, "sign:k=64", Options{Keys: 5}},
		"mostly no rejection": {40, 3, 0.3, 0.2, "sign:k=256", Options{}},
	} {
		t.Run(name, func(t *testing.T) {
			var eer, fnmr, threshold float64
			var curves []Rates
			for seed := range uint64(large) {
				a, pooled := p.measure(t, largePeople, 1000+seed)
				eer, fnmr, threshold = eer+a.EER/large, fnmr+*a.FNMR["1e-2"]/large, threshold+*a.Threshold["1e-2"]/large
				curves = append(curves, pooled.Rates)
			}
			truth := func(threshold float64) (mean Point) {
				for _, rates := range curves {
					mean.FMR, mean.FNMR = mean.FMR+rates.AtThreshold(threshold).FMR/large, mean.FNMR+rates.AtThreshold(threshold).FNMR/large
				}
				return mean
			}
			covered, widths, naive := map[string]float64{}, map[string]float64{}, 0.0
			check := func(figure string, rate, want float64, i Interval) {
				require.True(t, 0 <= i.Low && i.Low <= rate && rate <= i.High && i.High <= 1, "%s: %g in %+v", figure, rate, i)
				if widths[figure] += (i.High - i.Low) / draws; i.Low <= want && want <= i.High {
					covered[figure] += 1.0 / draws
				}
			}
			for seed := range uint64(draws) {
				a, pooled := p.measure(t, p.people, seed)
				check("EER", a.EER, eer, a.EERInterval)
				check("FNMR at an FMR", *a.FNMR["1e-2"], fnmr, *a.FNMRInterval["1e-2"])
				for kind, at := range map[string]Point{"a policy's ": pooled.AtThreshold(threshold), "a calibration's ": pooled.At(fmr)} {
					found, want := pooled.errorsAt(at), truth(at.Threshold)
					check(kind+"FMR", found.FMR.Rate, want.FMR, found.FMR.Interval)
					check(kind+"FNMR", found.FNMR.Rate, want.FNMR, found.FNMR.Interval)
				}
				if math.Abs(*a.FNMR["1e-2"]-fnmr) <= 1.96*math.Sqrt(fnmr*(1-fnmr)/float64(pooled.fnmr[0].estimate().Pairs)) {
					naive += 1.0 / draws
				}
			}
			t.Logf("EER %.4f, FNMR %.4f; taking pairs as independent covers %.3f", eer, fnmr, naive)
			leastNaive = min(leastNaive, naive)
			for figure, width := range widths {
				t.Logf("%s: covered %.3f, mean width %.4f", figure, covered[figure], width)
				least = min(least, covered[figure])
				assert.Greater(t, covered[figure], 0.94, figure) // so few draws measure 95% only to about 2 points
				assert.Less(t, width, 0.6, "%s: an interval from 0 to 1 covers everything", figure)
			}
		})
	}
	assert.Less(t, leastNaive, 0.8, "the populations must be hard")
	manual.Says(t, "schemes.md", "in %.0f%% of draws or more, against %.0f%%", math.Floor(100*least+1e-9), 100*leastNaive)
}

// A group's interval is from every false match, and the overall one from a ledger's marks.
func TestTheLedgerAgreesWithAGroupOfEveryone(t *testing.T) {
	people := unevenPeople()
	data, scheme := inGroups(t, people, map[string][2]int{"all": {0, len(people)}}), schemeOf(t, "sign")
	for _, options := range []Options{{Keys: 3}, {Enroll: 3, Keys: 2}, {Protocol: FVC}, {Protocol: FVC, Enroll: 2}} {
		for _, minScore := range []float64{0.55, 0.62, 0.68, 0.99} {
			options.Policy = &Policy{Dim: 37, Scheme: scheme, MinScore: minScore}
			result, err := Run(t.Context(), data, []core.Scheme{scheme}, nil, options)
			require.NoError(t, err)
			require.Len(t, result.Schemes, 1, "the policy's scheme is not measured twice")
			exact := result.Schemes[0].ByGroup.Groups[0]
			for want, got := range map[*Estimate]Estimate{exact.FMR: result.AtPolicy.FMR, exact.FNMR: result.AtPolicy.FNMR} {
				assert.Equal(t, want.Pairs, got.Pairs)
				assert.InDelta(t, want.Rate, got.Rate, 1e-12)
				slack := 0.1 * (want.High - want.Low)
				assert.InDelta(t, want.Low, got.Low, slack, "%+v at %g", options, minScore)
				assert.InDelta(t, want.High, got.High, slack, "%+v at %g", options, minScore)
			}
		}
	}
}

func TestAPersonWhoGivesMostPairsIsBlamedForWideIntervals(t *testing.T) {
	people := synthetic.New(1, 64).People(20, 30, 0.9)
	for i := range people[1:] {
		people[1+i] = people[1+i][:6]
	}
	result, err := Run(t.Context(), datasetOf(t, people), nil, nil, Options{})
	require.NoError(t, err)
	assert.Contains(t, result.intervalNotes(), "They are wide because one person gives 60% of the genuine pairs; keep about ten samples a person to narrow them.")
}

func TestTooFewPeopleCannotShowAnFMR(t *testing.T) {
	// Their 19,000 pairs would allow for 1e-3, but they are only 190 couples.
	result, err := Run(t.Context(), datasetOf(t, synthetic.New(1, 64).People(20, 10, 0.9)), nil, nil, Options{})
	require.NoError(t, err)
	assert.Zero(t, *result.Plain.FNMR["1e-3"])
	assert.Equal(t, Interval{0, 1}, *result.Plain.FNMRInterval["1e-3"])
	assert.Contains(t, result.intervalNotes(), "Those that reach 100% mean that 20 people are too few to show an FMR of 1e-2.")
	assert.Zero(t, result.Plain.EER)
	assert.InDelta(t, 0.17, result.Plain.EERInterval.High, 0.01, "no error among 20 people")
}

func TestTheIntervalOfCraftedTriesCountsPeopleOnce(t *testing.T) {
	const people, rounds, draws, share = 200, 12, 300, 0.02
	rng, covered := rand.New(rand.NewPCG(1, 2)), 0
	for range draws {
		var accounts []account
		proneness := column(make([]int, people), func(int) float64 { return factor(rng, 1.2) })
		for round := range rounds {
			luck := factor(rng, 0.5)
			for person := range people {
				accounts = append(accounts, account{person, keyScore{round, share*proneness[person]*luck - rng.Float64()}})
			}
		}
		if found := passedFrom(accounts, 0); found.Low <= share && share <= found.High {
			covered++
		}
	}
	assert.GreaterOrEqual(t, covered, draws*95/100)
}

func TestIntervalsAreSpeltOutwards(t *testing.T) {
	assert.Equal(t, "1.2–7.0%", Interval{0.0129, 0.07}.Percent(1))
	assert.Equal(t, "0.00–0.01%", Interval{0, 1e-6}.Percent(2))
	assert.Equal(t, "88.9–100%", Interval{0.8899, 1}.Percent(1))
}
