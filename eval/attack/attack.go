// Package attack measures how much of an embedding each scheme gives away, and to whom.
//
// [Run] splits a labelled set of embeddings into people whom the attacker knows and victims, protects the victims,
// and attacks the result. It is arithmetic on those embeddings and a server inside the process: it opens no
// connection. docs/evaluation.md explains the attacks and gives figures.
package attack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/eval"
	"github.com/faceveil/faceveil/internal/pipeline"
	"github.com/faceveil/faceveil/server"
)

// The defaults and limits of [Options].
const (
	DefaultVictims = 32
	MinVictims     = MinPeople / 2
	MaxVictims     = 1000
	DefaultFMR     = 1e-4
)

// Options shape a run. The zero value is usable.
type Options struct {
	// Victims is how many people each attack faces, those with the most samples first. Slow attacks face fewer.
	Victims int
	// FMR sets the threshold that an estimate must pass.
	FMR float64
	// Policy, if set, gives the scheme and the threshold. There must then be no other scheme, and FMR is not used.
	Policy *eval.Policy
	// Input names the data in the report.
	Input eval.Input
	// Seed decides the split, the keys and the searches. Only the attacks on records differ between runs with
	// one seed, since a real client and server draw their own secrets.
	Seed uint64
	// Store is an empty store for the server whose records are attacked. Without one, those attacks are left out.
	Store server.Store
	// Progress, if set, is told the share of the work that is done.
	Progress func(done float64)
}

func (o Options) resolve() (Options, error) {
	o.Victims, o.FMR = cmp.Or(o.Victims, DefaultVictims), cmp.Or(o.FMR, DefaultFMR)
	if o.Progress == nil {
		o.Progress = func(float64) {}
	}
	if o.Victims < MinVictims || o.Victims > MaxVictims {
		return o, fmt.Errorf("the number of victims must be from %d to %d", MinVictims, MaxVictims)
	}
	return o, eval.CheckFMR(o.FMR)
}

func (o Options) random(s stream, n int) *rand.Rand {
	return rand.New(rand.NewPCG(o.Seed, uint64(n)*uint64(streams)+uint64(s)))
}

// Run attacks each scheme. The identities name the person of each embedding.
func Run(ctx context.Context, embeddings [][]float32, identities []string, schemes []core.Scheme, options Options) (*Report, error) {
	targets, err := prepare(ctx, embeddings, identities, schemes, options)
	if err != nil {
		return nil, err
	}
	found, secret := targets[0].describe(), server.GenerateSecret()
	for n, t := range targets {
		found.MinScores[t.profile.Scheme.String()] = t.minScore
		found.OwnersRejected[t.profile.Scheme.String()] = t.ownersRejected()
		stolen, guessed := t.open(t.lock(stolenKeys, 0)), t.open(t.lock(guessedKeys, 0))
		var inverted []vector
		steps := []func(){
			func() { inverted = t.attackStolen(found, stolen, guessed) },
			func() { t.attackAsThePapers(found, stolen, inverted) },
			func() { t.attackSignIns(found, stolen, guessed) },
			func() { t.attackStatistics(found) },
			func() { t.attackStructure(found) },
			func() { t.attackLinks(found, stolen) },
			func() { err = t.attackRecords(ctx, found, secret) },
			func() { t.attackProbes(found) },
			func() { t.attackVerdicts(found, stolen.lock) },
		}
		for done, step := range steps {
			step()
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			t.options.Progress(float64(n*len(steps)+done+1) / float64(len(targets)*len(steps)))
		}
		found.Distances = append(found.Distances, t.distances(stolen.lock))
	}
	for _, t := range targets {
		found.Verdicts = append(found.Verdicts, found.verdict(t.profile.Scheme.String()))
	}
	return found, nil
}

// prepare refuses bad input before any attack starts. A scheme that is named twice is attacked once.
func prepare(ctx context.Context, embeddings []vector, identities []string, schemes []core.Scheme, options Options) ([]*target, error) {
	options, err := options.resolve()
	if err != nil {
		return nil, err
	}
	data, err := eval.NewDataset(embeddings, identities)
	if err != nil {
		return nil, err
	}
	options.Input.Digest = data.Digest()
	if policy := options.Policy; policy != nil {
		if len(schemes) > 0 {
			return nil, errors.New("a policy names its own scheme, so no other can be attacked beside it")
		}
		if err := policy.Check(data.Dim()); err != nil {
			return nil, err
		}
		schemes = []core.Scheme{policy.Scheme}
	}
	people, err := shufflePeople(data, options.random(splitStream, 0))
	if err != nil {
		return nil, err
	}
	var profiles []core.Profile
	var specs []pipeline.Spec
	for _, scheme := range schemes {
		profile, spec, err := resolve(scheme, len(embeddings[0]))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(profiles, profile) {
			profiles, specs = append(profiles, profile), append(specs, spec)
		}
	}
	if len(profiles) == 0 {
		return nil, errors.New("there is no scheme to attack")
	}
	targets, byKeepLength := make([]*target, len(specs)), map[bool]*population{}
	for n, spec := range specs {
		if byKeepLength[spec.KeepLength()] == nil {
			if byKeepLength[spec.KeepLength()], err = newPopulation(ctx, people, spec.KeepLength(), options); err != nil {
				return nil, err
			}
		}
		if targets[n], err = newTarget(ctx, byKeepLength[spec.KeepLength()], profiles[n], spec, options); err != nil {
			return nil, err
		}
	}
	return targets, nil
}

// describe starts a report with the facts that all schemes share.
func (t *target) describe() *Report {
	found := &Report{
		Input: t.options.Input, Policy: t.options.Policy,
		Dim: t.profile.Dim, KnownPeople: len(t.known), VictimPeople: len(t.victims), RealSignIns: map[int]float64{},
		FMR: t.fmr, MinCosine: t.minCosine, MinScores: map[string]float64{}, Seed: t.options.Seed,
		OwnersRejected: map[string]eval.Estimate{},
	}
	victims := t.victims[:t.count()]
	for _, count := range signInCounts {
		actual := 0
		for _, victim := range victims {
			actual += min(count, len(victim.later))
		}
		found.RealSignIns[count] = float64(actual) / float64(count*len(victims))
	}
	return found
}
