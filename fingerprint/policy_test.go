//go:build !js

package fingerprint

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/eval"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// judge decides as a server does under a policy, with one key for everyone.
type judge struct {
	t              *testing.T
	protector      *core.Protector
	minScore, link float64
}

func builtinPolicy(t *testing.T) server.Policy { return servertest.Builtin(t, "fingerprint")[0] }

func newJudge(t *testing.T, policy server.Policy) judge {
	profile, minScore, err := policy.Resolve()
	require.NoError(t, err)
	protector, err := core.NewProtector(eval.Key(1, 0), profile)
	require.NoError(t, err)
	return judge{t, protector, minScore, policy.LinkCosine}
}

// template is nil if a device would refuse the vectors. A nil vector is a print that Embed refused.
func (j judge) template(vectors ...[]float32) *core.Template {
	if core.CheckOnePerson(vectors, j.link) != nil {
		return nil
	}
	template, err := j.protector.Enroll(vectors)
	require.NoError(j.t, err)
	return &template
}

func (j judge) passes(account, probe *core.Template) bool {
	if probe == nil {
		return false
	}
	score, err := core.Match(*account, *probe)
	require.NoError(j.t, err)
	return score >= j.minScore
}

// share counts how often something happened.
type share struct{ count, of int }

func (s *share) add(happened bool) {
	if s.of++; happened {
		s.count++
	}
}

func (s share) percent() float64 { return 100 * float64(s.count) / float64(s.of) }

// scan changes an impression as a careless touch would.
type scan func(minutiae []Minutia, rng *rand.Rand) []Minutia

func whole(minutiae []Minutia, _ *rand.Rand) []Minutia { return minutiae }

func askew(minutiae []Minutia, rng *rand.Rand) []Minutia {
	return turned(minutiae, float64(45-90*rng.IntN(2)))
}

func half(minutiae []Minutia, rng *rand.Rand) []Minutia {
	return aroundOne(minutiae, rng)[:len(minutiae)/2]
}

// patchOf keeps the least patch that counts as so many pairs, or else the whole print.
func patchOf(pairs int64) scan {
	return func(minutiae []Minutia, rng *rand.Rand) []Minutia {
		minutiae = aroundOne(minutiae, rng)
		for size := range minutiae {
			if points, err := quantise(minutiae[:size]); err == nil && pairsIn(&Print{hide(&impression{points: points})}) >= pairs {
				return minutiae[:size]
			}
		}
		return minutiae
	}
}

var smallest = patchOf(fewestPairs)

// aroundOne orders minutiae by their distance from a random one.
func aroundOne(minutiae []Minutia, rng *rand.Rand) []Minutia {
	centre := minutiae[rng.IntN(len(minutiae))]
	squared := func(m Minutia) float64 { return (m.X-centre.X)*(m.X-centre.X) + (m.Y-centre.Y)*(m.Y-centre.Y) }
	return slices.SortedStableFunc(slices.Values(minutiae), func(a, b Minutia) int { return cmp.Compare(squared(a), squared(b)) })
}

// vectorOf is nil for minutiae that are refused.
func vectorOf(minutiae []Minutia) []float32 {
	p, err := NewPrint(minutiae)
	if err != nil {
		return nil
	}
	vector, _ := Embed(p)
	return vector
}

// guessOf is vectorOf for a guesser, who can leave out the ballast.
func guessOf(minutiae []Minutia) []float32 {
	p, err := NewPrint(minutiae)
	if err != nil || pairsIn(p) < fewestPairs {
		return nil
	}
	return withoutBallast(p)
}

func (s printSet) vectors(change scan, seed uint64) (vectors [][]float32) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for _, sample := range s {
		vectors = append(vectors, vectorOf(change(sample.minutiae(), rng)))
	}
	return vectors
}

// trial is a way to enrol and to sign in.
type trial struct {
	name           string
	enrolled       int
	enrol, present scan
}

var usual = trial{"Three prints enrolled", 3, whole, whole}

var trials = []trial{
	usual,
	{"One print enrolled", 1, whole, whole},
	{"Finger turned by 45°", 3, whole, askew},
	{"Half of a print", 3, whole, half},
	{"A patch just large enough", 3, whole, smallest},
	{"The same, against one such patch", 1, smallest, smallest},
}

type outcome struct{ enrolmentsRefused, ownersRefused, strangersAccepted share }

// account is what one run of a finger's impressions enrols.
type account struct {
	finger   int
	samples  []int // their places in the set
	template *core.Template
}

// run returns the places of an impression and those of its finger that follow it, going round after the last.
func (s printSet) run(start, length int) (places []int) {
	isSame := func(other sample) bool { return other.finger == s[start].finger }
	first, impressions := slices.IndexFunc(s, isSame), len(s.where(isSame))
	for n := range length {
		places = append(places, first+(start-first+n)%impressions)
	}
	return places
}

func pick(vectors [][]float32, places []int) (picked [][]float32) {
	for _, place := range places {
		picked = append(picked, vectors[place])
	}
	return picked
}

// accounts enrols each run of a set. Some have no template.
func (j judge) accounts(set printSet, enrolled int, vectors [][]float32) (accounts []account) {
	for i, s := range set {
		places := set.run(i, enrolled)
		accounts = append(accounts, account{s.finger, places, j.template(pick(vectors, places)...)})
	}
	return accounts
}

// run lets every other impression of a set try each of its accounts. A print that is too small counts as its
// owner's refusal, and as no try by a stranger.
func (j judge) run(trial trial, sets []printSet) (o outcome) {
	for _, set := range sets {
		var probes []*core.Template
		for _, vector := range set.vectors(trial.present, 2) {
			probes = append(probes, j.template(vector))
		}
		for _, a := range j.accounts(set, trial.enrolled, set.vectors(trial.enrol, 1)) {
			o.enrolmentsRefused.add(a.template == nil)
			for i, probe := range probes {
				switch {
				case a.template == nil || slices.Contains(a.samples, i):
				case set[i].finger == a.finger:
					o.ownersRefused.add(!j.passes(a.template, probe))
				case probe != nil:
					o.strangersAccepted.add(j.passes(a.template, probe))
				}
			}
		}
	}
	return o
}

// inUnits scales positions and angles, as an extractor with other units would.
func inUnits(length, angle float64) scan {
	return func(minutiae []Minutia, _ *rand.Rand) []Minutia {
		return mapped(minutiae, func(m Minutia) Minutia { return Minutia{m.X * length, m.Y * length, m.Degrees * angle} })
	}
}

// Without checkUnits, some of these let in 7% of strangers.
func TestOtherUnitsKeepStrangersOut(t *testing.T) {
	slow.Skip(t)
	j, sets := newJudge(t, builtinPolicy(t)), slices.Collect(maps.Values(readFVC(t, ".iso")))
	for name, units := range map[string]scan{
		"radians": inUnits(1, math.Pi/180), "32 directions": inUnits(1, 32.0/360), "128 directions": inUnits(1, 128.0/360),
		"steps of 2°": inUnits(1, 0.5), "100 dpi": inUnits(0.2, 1), "175 dpi": inUnits(0.35, 1), "250 dpi": inUnits(0.5, 1),
	} {
		accepted := j.run(trial{name, usual.enrolled, units, units}, sets).strangersAccepted
		t.Logf("%s: %+v", name, accepted)
		assert.LessOrEqual(t, accepted.count, accepted.of/5000, name)
	}
}

// craftedPrints returns the vectors of ten prints from someone who knows the method and other people's fingers. Six have
// climbed towards the mean of half of them, and four are as dense or as regular as a print can be.
func craftedPrints(t *testing.T, known []printSet) (guesses [][]float32) {
	const climbers, steps = 6, 400
	all, rng := slices.Concat(known...), rand.New(rand.NewPCG(3, 0))
	all = all.where(func(s sample) bool { return vectorOf(s.minutiae()) != nil })
	var vectors [][]float32
	for _, p := range all.prints() {
		vectors = append(vectors, withoutBallast(p))
	}
	for climber := range climbers {
		from := climber * len(vectors) / climbers
		target, err := core.Average(slices.Concat(vectors[from:], vectors[:from])[:len(vectors)/2])
		require.NoError(t, err)
		best, likeness := all[from].minutiae(), cosine(target, vectors[from])
		start := likeness
		for range steps {
			next := slices.Clone(best)
			m, reach := &next[rng.IntN(len(next))], []float64{5, 40}[rng.IntN(2)]
			*m = Minutia{m.X + reach*rng.NormFloat64(), m.Y + reach*rng.NormFloat64(), math.Mod(m.Degrees+2*reach*rng.NormFloat64(), 360)}
			if vector := guessOf(next); vector != nil && cosine(target, vector) > likeness {
				best, likeness = next, cosine(target, vector)
			}
		}
		require.Greater(t, likeness, start)
		guesses = append(guesses, guessOf(best))
	}
	var grid, alternating, whorl []Minutia
	for i := range 64 {
		x, y := float64(i%8*36-126), float64(i/8*36-126)
		grid, alternating = append(grid, Minutia{x, y, 10}), append(alternating, Minutia{x, y, float64(i % 2 * 180)})
		whorl = append(whorl, Minutia{x, y, math.Atan2(-y, x)*180/math.Pi + 90})
	}
	for _, minutiae := range [][]Minutia{grid, alternating, whorl, scattered(4, MaxMinutiae, 300, 400)} {
		guesses = append(guesses, guessOf(minutiae))
	}
	return guesses
}

// guesser returns a function that counts the accounts that one of ten guesses passes.
func (j judge) guesser(guesses [][]float32) func(passed *share, accounts []account) {
	require.Len(j.t, guesses, protocol.MaxFailuresInARow)
	var probes []*core.Template
	for _, guess := range guesses {
		probes = append(probes, j.template(guess))
		require.NotNil(j.t, probes[len(probes)-1])
	}
	return func(passed *share, accounts []account) {
		for _, a := range accounts {
			if a.template != nil {
				passed.add(slices.ContainsFunc(probes, func(probe *core.Template) bool { return j.passes(a.template, probe) }))
			}
		}
	}
}

// guessedShare returns the percentage of usual accounts that one of ten guesses passes.
func (j judge) guessedShare(guesses [][]float32, victims []printSet) float64 {
	var passed share
	try := j.guesser(guesses)
	for _, set := range victims {
		try(&passed, j.accounts(set, usual.enrolled, set.vectors(whole, 0)))
	}
	return passed.percent()
}

// guessedShareOfSmall is guessedShare for patches, from the least that is taken to the least without ballast. Accounts
// of one patch are counted at their worst size. Those of three are pooled, as few runs of the smallest can enrol.
func (j judge) guessedShareOfSmall(guesses [][]float32, victims []printSet) (ofOne, ofThree float64) {
	const cuts = 8 // of each print: with one, a single account is a third of the limit
	var three share
	try := j.guesser(guesses)
	for _, pairs := range []int64{fewestPairs, 100, 180, amplePairs} {
		var one share
		for _, set := range victims {
			for cut := range uint64(cuts) {
				vectors := set.vectors(patchOf(pairs), cut)
				try(&one, j.accounts(set, 1, vectors))
				try(&three, j.accounts(set, 3, vectors))
			}
		}
		j.t.Logf("one patch of %d pairs: %+v", pairs, one)
		ofOne = max(ofOne, one.percent())
	}
	j.t.Logf("three patches: %+v", three)
	return ofOne, three.percent()
}

// craftedShare is guessedShare for the guesser of "faceveil calibrate", and the usual enrolment.
func (j judge) craftedShare(known, victims []printSet) float64 {
	passed, err := eval.CraftedShare(j.t.Context(), pooled(known).dataset(j.t, withoutBallast), pooled(victims).dataset(j.t, anySize),
		j.protector.Profile(), j.minScore, eval.Options{Enroll: 3, Keys: 8})
	require.NoError(j.t, err)
	return 100 * passed
}

// pooled keeps the fingers of different sets apart.
func pooled(sets []printSet) (all printSet) {
	for i, set := range sets {
		for _, s := range set {
			all = append(all, sample{1000*i + s.finger, s.impression, s.print})
		}
	}
	return all
}

// anySize embeds even the prints that Embed refuses, so that no hard one is left out of a comparison.
func anySize(p *Print) []float32 {
	vector, _ := embedAnySize(p)
	return vector
}

// TestDocsTables holds real fingers to the same limits.
func TestPolicyKeepsGeneratedStrangersOut(t *testing.T) {
	slow.Skip(t)
	j, known, victims := newJudge(t, builtinPolicy(t)), []printSet{generatedSet(t, 10)}, []printSet{generatedSet(t, 0)}
	outcomes := map[string]outcome{}
	for _, trial := range trials {
		outcomes[trial.name] = j.run(trial, victims)
	}
	assert.Zero(t, outcomes[usual.name].enrolmentsRefused.count)
	assert.Less(t, outcomes[usual.name].ownersRefused.percent(), 0.5)
	for name, o := range outcomes {
		assert.Greater(t, o.strangersAccepted.of, 2000, name)
		assert.LessOrEqual(t, o.strangersAccepted.percent(), 0.1, name)
	}
	prints := craftedPrints(t, known)
	assert.LessOrEqual(t, max(j.guessedShare(prints, victims), j.craftedShare(known, victims)), 100*eval.DefaultMaxCrafted)
	assert.Greater(t, min(j.guessedShare(prints, known), j.craftedShare(known, known)), 30.0,
		"the crafting works on the fingers that it knows")
}
