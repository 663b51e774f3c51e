package attack

import (
	"context"
	"fmt"
	"slices"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/eval"
	"github.com/faceveil/faceveil/internal/pipeline"
)

const (
	modelName = "attacked"
	// maxMatrix bounds the values in the matrix of one key, of which each core holds one: 512 MB.
	maxMatrix = 1 << 27
)

// A stream keeps one use of randomness, or one family of keys, apart from the others.
type stream int

const (
	splitStream stream = iota
	calibrationStream
	craftingStream
	signInStream
	searchStream
	testStream
	stolenKeys // shared by all victims, so that one matrix serves them all
	guessedKeys
	freshKeys
	victimKeys
	secondKeys
	trainingKeys
	streams
)

// target is one scheme under attack.
type target struct {
	*population
	options  Options
	profile  core.Profile
	spec     pipeline.Spec
	layout   pipeline.Layout
	approach approach
	minScore float64
	// fresh stands for the key with which a victim enrols again, or elsewhere.
	fresh *lock
	// renewed holds each victim's template under that key.
	renewed []template
}

// resolve returns the scheme at a dimension, both as core and as the pipeline name it.
func resolve(scheme core.Scheme, dim int) (core.Profile, pipeline.Spec, error) {
	profile, err := core.Profile{Model: modelName, Dim: dim, Scheme: scheme}.Resolve()
	if err != nil {
		return profile, pipeline.Spec{}, err
	}
	if _, known := approaches[scheme.Name()]; !known {
		return profile, pipeline.Spec{}, fmt.Errorf("no attack is written for scheme %s", scheme.Name())
	}
	spec, err := pipeline.ParseSpec(profile.Scheme.String())
	if layout := spec.Layout(); err == nil && int64(layout.Projections())*int64(dim) > maxMatrix {
		err = fmt.Errorf("scheme %s is too large to attack: its projections times the dimension exceed %d", profile.Scheme, maxMatrix)
	}
	return profile, spec, err
}

func newTarget(ctx context.Context, people *population, profile core.Profile, spec pipeline.Spec, options Options) (*target, error) {
	t := &target{population: people, options: options, profile: profile, spec: spec, layout: spec.Layout(), approach: approaches[spec.Name()]}
	t.fresh = t.lock(freshKeys, 0)
	if spec.KeepLength() { // the only setting that can refuse a valid embedding
		for _, p := range slices.Concat(people.victims, people.known) {
			for _, sample := range p.samples {
				if _, err := t.fresh.Apply(sample); err != nil {
					return nil, err
				}
			}
		}
	}
	t.renewed = each(len(t.victims), func(v int) template { return t.fresh.protect(t.victims[v].enrolled) })
	rates, err := eval.Protected(ctx, people.calibration, profile.Scheme, eval.Options{Seed: options.Seed})
	if err != nil {
		return nil, err
	}
	if t.minScore = rates.At(people.fmr).Threshold; options.Policy != nil {
		// A policy's scheme is the only one, so it may change what the population holds for all.
		t.minScore = options.Policy.MinScore
		people.fmr = rates.AtThreshold(t.minScore).FMR
		people.minCosine, _ = t.measureEdge(t.lock(trainingKeys, 0), options.random(calibrationStream, 1))
	}
	if people.crafted == nil {
		people.crafted = people.craftProbes(options.random(craftingStream, 0))
	}
	return t, nil
}

// count is the number of victims that an attack faces.
func (t *target) count() int { return min(t.options.Victims, len(t.victims)) }

// fewer is that number for an attack that is so many times too slow.
func (t *target) fewer(times int) int { return max(4, t.count()/times) }

func (t *target) passes(a, b template) bool { return t.layout.Score(a, b) >= t.minScore }

// template is packed, masked symbols.
type template = []uint64

// lock is the transform of one key.
type lock struct {
	*pipeline.Transform
	layout *pipeline.Layout
}

func (t *target) key(family stream, n int) []byte {
	return eval.Key(t.options.Seed, n*int(streams)+int(family)).Bytes()
}

func (t *target) lock(family stream, n int) *lock {
	key := t.key(family, n)
	return t.lockOf(key, key)
}

func (t *target) lockOf(projectionKey, maskKey []byte) *lock {
	return &lock{pipeline.New(t.spec, t.profile.Dim, t.profile.String(), projectionKey, maskKey), &t.layout}
}

// protect gives a guess that cannot be protected, such as all zeros, a template that matches only by chance.
func (l *lock) protect(embedding vector) template {
	words, err := l.Apply(embedding)
	if err != nil {
		return l.layout.ForcePayload(make([]byte, l.layout.PayloadSize()))
	}
	return words
}

// opened is a lock in the hands of an attacker.
type opened struct {
	*lock
	inside *pipeline.Inspector
	// images holds the projections of each of the prior's axes.
	images matrix
}

func (t *target) open(l *lock) *opened {
	o := &opened{l, pipeline.Inspect(l.Transform), make(matrix, len(t.prior.axes))}
	for j, axis := range t.prior.axes {
		o.images[j] = t.approach.reads.image(t, o, axis)
	}
	return o
}
