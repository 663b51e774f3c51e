package eval

import (
	"cmp"
	"context"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/internal/pipeline"
)

// Protected returns the rates of a scheme. The scores under all keys are pooled, as at a server, where one
// threshold serves every user's key.
func Protected(ctx context.Context, data *Dataset, scheme core.Scheme, options Options) (Rates, error) {
	options, plan, err := prepare(data, options)
	if err != nil {
		return Rates{}, err
	}
	matcher, err := newMatcher(data, scheme)
	if err != nil {
		return Rates{}, err
	}
	pooled, err := plan.protectedRates(ctx, matcher, options, func(measurement) {})
	return pooled.Rates, err
}

// matcher is a profile with the steps in which its scores come.
type matcher struct {
	asked    core.Scheme // before its presets were filled in
	profile  core.Profile
	steps    int     // a score is a whole number over this
	bytes    int     // of a template's symbols
	minScore float64 // a policy's threshold, or 0
}

func newMatcher(data *Dataset, scheme core.Scheme) (matcher, error) {
	profile, err := core.Profile{Dim: data.Dim(), Scheme: scheme}.Resolve()
	if err != nil {
		return matcher{}, err
	}
	spec, err := pipeline.ParseSpec(profile.Scheme.String())
	if err != nil {
		return matcher{}, err
	}
	layout := spec.Layout()
	return matcher{asked: scheme, profile: profile, steps: layout.Steps(), bytes: layout.PayloadSize()}, nil
}

// newMatchers puts a policy's scheme first, and does not repeat it.
func newMatchers(data *Dataset, schemes []core.Scheme, policy *Policy) (matchers []matcher, err error) {
	if policy != nil {
		if err := policy.Check(data.Dim()); err != nil {
			return nil, err
		}
		schemes = append([]core.Scheme{policy.Scheme}, schemes...)
	}
	for i, scheme := range schemes {
		m, err := newMatcher(data, scheme)
		if err != nil {
			return nil, err
		}
		if policy != nil && i == 0 {
			m.minScore = policy.MinScore
		} else if policy != nil && m.profile == matchers[0].profile {
			continue
		}
		matchers = append(matchers, m)
	}
	return matchers, nil
}

func (m *matcher) bin(a, b core.Template) int {
	score, _ := core.Match(a, b) // both have the matcher's profile
	return m.binOf(score)
}

func (m *matcher) binOf(score float64) int { return int(score*float64(m.steps) + 0.5) }

func (m *matcher) score(bin int) float64 { return float64(bin) / float64(m.steps) }

// protectedRates returns the pooled rates, and tells eachKey those under every single key.
func (p *plan) protectedRates(ctx context.Context, m matcher, options Options, eachKey func(measurement)) (measurement, error) {
	allGenuine, allImpostor := make([]int64, m.steps+1), make([]int64, m.steps+1)
	var pooled *ledger
	for round := range options.Keys {
		options := options.step(round, options.Keys)
		templates, err := p.protect(ctx, m.profile, round, options.step(0, 2))
		if err != nil {
			return measurement{}, err
		}
		if pooled == nil {
			pooled = p.newLedger(func(a, b int) int { return m.bin(templates[a], templates[b]) }, m.binOf(cmp.Or(m.minScore, 1)))
		}
		own := pooled.blank()
		genuine, impostor, err := p.tally(ctx, m.steps+1, func(counts []int64, pairs span) {
			reference := templates[pairs.item]
			for j := pairs.low; j < pairs.high; j++ {
				bin := m.bin(reference, templates[j])
				counts[bin]++
				own.note(pairs.item, j, bin)
			}
		}, options.step(1, 2).Progress)
		if err != nil {
			return measurement{}, err
		}
		own.close()
		eachKey(own.measured(newRates(genuine, impostor, m.score)))
		pooled.add(own)
		addCounts(allGenuine, genuine)
		addCounts(allImpostor, impostor)
	}
	return pooled.measured(newRates(allGenuine, allImpostor, m.score)), nil
}

// protect returns the template of every item under the key, or the people's keys, of one round.
func (p *plan) protect(ctx context.Context, profile core.Profile, round int, options Options) ([]core.Template, error) {
	stolen, err := core.NewProtector(Key(options.Seed, round), profile)
	if err != nil {
		return nil, err
	}
	var itemsOf [][]int
	for i, item := range p.items {
		if item.person == len(itemsOf) {
			itemsOf = append(itemsOf, nil)
		}
		itemsOf[item.person] = append(itemsOf[item.person], i)
	}
	templates := make([]core.Template, len(p.items))
	return templates, parallel(ctx, len(itemsOf), func(_, person int) (err error) {
		protector := stolen
		if options.Token == PerUserToken {
			if protector, err = core.NewProtector(Key(options.Seed, person*MaxKeys+round), profile); err != nil {
				return err
			}
		}
		for _, i := range itemsOf[person] {
			if templates[i], err = protector.Enroll(p.items[i].samples); err != nil {
				return err
			}
		}
		options.Progress(float64(person+1) / float64(len(itemsOf)))
		return nil
	})
}
