package eval

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/manual"
)

func TestIntervalOfIndependentTriesIsClopperAndPearsons(t *testing.T) {
	for errors, want := range map[int][2]float64{0: {0, 0.0362}, 5: {0.0164, 0.1128}, 50: {0.3983, 0.6017}, 100: {0.9638, 1}} {
		people := slices.Concat(slices.Repeat([]involvement{{1, 1}}, errors), slices.Repeat([]involvement{{1, 0}}, 100-errors))
		e := estimate(people, 1, 100)
		assert.InDelta(t, want[0], e.Low, 0.002, errors)
		assert.InDelta(t, want[1], e.High, 0.002, errors)
	}
}

func TestIntervalsAtTheEdges(t *testing.T) {
	assert.Nil(t, estimate(nil, 1, 0))
	assert.Equal(t, &Estimate{Pairs: 45, Rate: 0, Low: 0, High: 1}, estimate([]involvement{{45, 0}}, 1, 1), "one person")

	const people, couples = 100_000, 100_000 * 99_999 / 2
	crowd := slices.Repeat([]involvement{{16 * (people - 1), 0}}, people)
	none := estimate(crowd, 2, couples)
	assert.InEpsilon(t, 3.69/couples, none.High, 0.01, "more samples of the same people are no further evidence")
	crowd[0].errors, crowd[1].errors = 0.05, 0.05
	assert.Greater(t, estimate(crowd, 2, couples).High, none.High, "an error under one key of twenty must not narrow it")
}

// world draws people whose errors go together: by person, by couple, and by pair under every key.
type world struct {
	people, keys int
	rate         float64
	// The spreads are the standard deviations of the logarithms of factors on the rate.
	personSpread, coupleSpread float64
	mostSamples                int
}

func factor(rng *rand.Rand, spread float64) float64 {
	return math.Exp(spread*rng.NormFloat64() - spread*spread/2)
}

// errors returns the mean over the keys. A pair that is prone to err does so under three keys in four.
func (w world) errors(rng *rand.Rand, pairs int, rate float64) (mean float64) {
	const repeats = 0.75
	for range pairs {
		if rng.Float64() < rate/repeats {
			for range w.keys {
				if rng.Float64() < repeats {
					mean += 1 / float64(w.keys)
				}
			}
		}
	}
	return mean
}

func (w world) fnmr(rng *rand.Rand) *Estimate {
	people := make([]involvement, w.people)
	for i := range people {
		samples := 2 + rng.IntN(w.mostSamples-1)
		pairs := samples * (samples - 1) / 2
		people[i] = involvement{float64(pairs), w.errors(rng, pairs, w.rate*factor(rng, w.personSpread))}
	}
	return estimate(people, 1, float64(w.people))
}

func (w world) fmr(rng *rand.Rand) *Estimate {
	people, samples, factors := make([]involvement, w.people), make([]int, w.people), make([]float64, w.people)
	for a := range people {
		samples[a], factors[a] = 1+rng.IntN(w.mostSamples), factor(rng, w.personSpread)
		for b := range a {
			pairs := samples[a] * samples[b]
			errors := w.errors(rng, pairs, w.rate*factors[a]*factors[b]*factor(rng, w.coupleSpread))
			for _, person := range []int{a, b} {
				people[person].pairs += float64(pairs)
				people[person].errors += errors
			}
		}
	}
	return estimate(people, 2, float64(w.people*(w.people-1)/2))
}

func TestIntervalsCoverTheTrueRate(t *testing.T) {
	const draws = 400
	least, leastNaive := 1.0, 1.0
	for name, c := range map[string]struct {
		world
		draw func(world, *rand.Rand) *Estimate
		// widest bounds the median upper limit over the rate, since an interval from 0 to 1 covers everything.
		widest float64
		// fools says that an interval which takes the pairs as independent must fail here.
		fools bool
	}{
		"FNMR, people alike":          {world{200, 1, 0.05, 0, 0, 4}, world.fnmr, 1.6, false},
		"FNMR, people differ":         {world{150, 5, 0.02, 1, 0, 20}, world.fnmr, 2.5, true},
		"FNMR, few people":            {world{12, 5, 0.03, 1, 0, 12}, world.fnmr, 12, true},
		"FNMR, mostly no error":       {world{40, 5, 0.002, 1, 0, 4}, world.fnmr, 50, false},
		"FMR, people alike":           {world{50, 1, 0.01, 0, 0, 3}, world.fmr, 1.7, false},
		"FMR, some draw more matches": {world{60, 5, 0.005, 0.8, 1, 5}, world.fmr, 2.2, true},
		"FMR, lookalikes":             {world{40, 5, 0.002, 0.5, 1.5, 6}, world.fmr, 4.5, true},
		"FMR, mostly no error":        {world{30, 20, 0.0002, 0.8, 1, 3}, world.fmr, 50, false},
	} {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			var covered, naive float64
			var highs []float64
			for range draws {
				e := c.draw(c.world, rng)
				require.True(t, 0 <= e.Low && e.Low <= e.Rate && e.Rate < e.High && e.High <= 1, "%+v", e)
				if highs = append(highs, e.High); e.Low <= c.rate && c.rate <= e.High {
					covered += 1.0 / draws
				}
				if math.Abs(e.Rate-c.rate) <= 1.96*math.Sqrt(c.rate*(1-c.rate)/float64(e.Pairs)) {
					naive += 1.0 / draws
				}
			}
			slices.Sort(highs)
			t.Logf("covered %.3f, taking pairs as independent %.3f, median upper limit %.2f times the rate", covered, naive, highs[draws/2]/c.rate)
			least, leastNaive = min(least, covered), min(leastNaive, naive)
			assert.GreaterOrEqual(t, covered, 0.95)
			assert.Less(t, highs[draws/2], c.widest*c.rate)
			if c.fools {
				assert.Less(t, naive, 0.9)
			}
		})
	}
	manual.Says(t, "evaluation.md", "in %.0f%% of draws or more, and intervals that take pairs as independent in as few as %.0f%%", 100*least, 100*leastNaive)
}
