package eval

import (
	"context"
	"sync"

	"gonum.org/v1/gonum/blas/blas32"
)

// Breakdown is the rates of each group at one threshold.
type Breakdown struct {
	Point               // of all people together
	Groups []GroupRates `json:"groups"`
}

// GroupRates is the error rates among the people of one group. A rate is nil if the group has no pair for it.
type GroupRates struct {
	Name   string    `json:"name"`
	People int       `json:"people"`
	FMR    *Estimate `json:"fmr"` // of pairs with both people in the group
	FNMR   *Estimate `json:"fnmr"`
}

// groupScores keeps enough of a plan's scores to give each group's rates at any threshold from a floor up.
type groupScores struct {
	data    *Dataset
	plan    *plan
	options Options
	floor   float64

	lock         sync.Mutex
	genuine      []map[keyScore]int64 // how often each person has each score
	falseMatches [][]falseMatch       // by group
}

type keyScore struct {
	round int
	score float64
}

type falseMatch struct {
	people [2]int32
	keyScore
}

func (p *plan) newGroupScores(data *Dataset, floor float64, options Options) *groupScores {
	return &groupScores{
		data: data, plan: p, options: options, floor: floor,
		genuine: make([]map[keyScore]int64, len(data.people)), falseMatches: make([][]falseMatch, len(data.groups)),
	}
}

func (p *plan) plainGroupScores(ctx context.Context, data *Dataset, floor float64, options Options) (*groupScores, error) {
	units, err := p.directions()
	if err != nil {
		return nil, err
	}
	options.Keys = 1
	g, blas, dim := p.newGroupScores(data, floor, options), blas32.Implementation(), data.Dim()
	return g, g.add(ctx, 0, func(a, b int) float64 {
		return cosineOfBin(gapBin((1 - float64(blas.Sdot(dim, units[a*dim:], 1, units[b*dim:], 1))) / 2))
	}, options.Progress)
}

func (p *plan) protectedGroupScores(ctx context.Context, data *Dataset, m matcher, floor float64, options Options) (*groupScores, error) {
	g := p.newGroupScores(data, floor, options)
	for round := range options.Keys {
		options := options.step(round, options.Keys)
		templates, err := p.protect(ctx, m.profile, round, options.step(0, 2))
		if err != nil {
			return nil, err
		}
		if err := g.add(ctx, round, func(a, b int) float64 { return m.score(m.bin(templates[a], templates[b])) }, options.step(1, 2).Progress); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// add scores the pairs of items whose people share a group.
func (g *groupScores) add(ctx context.Context, round int, score func(a, b int) float64, progress func(float64)) error {
	items, groupsOf := g.plan.items, g.data.groupsOf
	_, _, err := g.plan.tally(ctx, 0, func(_ []int64, pairs span) {
		a := items[pairs.item].person
		for j := pairs.low; j < pairs.high; j++ {
			b := items[j].person
			if groupsOf[a].meets(groupsOf[b]) {
				if s := score(pairs.item, j); a == b || s >= g.floor {
					g.keep(a, b, keyScore{round, s})
				}
			}
		}
	}, progress)
	return err
}

func (g *groupScores) keep(a, b int, score keyScore) {
	g.lock.Lock()
	defer g.lock.Unlock()
	if a == b {
		if g.genuine[a] == nil {
			g.genuine[a] = map[keyScore]int64{}
		}
		g.genuine[a][score]++
		return
	}
	for group := range g.data.groupsOf[a].shared(g.data.groupsOf[b]) {
		g.falseMatches[group] = append(g.falseMatches[group], falseMatch{[2]int32{int32(a), int32(b)}, score})
	}
}

func (g *groupScores) at(point Point) *Breakdown {
	breakdown := &Breakdown{Point: point}
	for i, group := range g.data.groups {
		breakdown.Groups = append(breakdown.Groups, GroupRates{group.name, len(group.people), g.fmr(i, point.Threshold), g.fnmr(i, point.Threshold)})
	}
	return breakdown
}

func (g *groupScores) fnmr(group int, threshold float64) *Estimate {
	members := g.data.groups[group].people
	pairs := genuineExposure(g.data.members(group), g.options)
	rejected, byKey, total := make([]int64, len(members)), make([]float64, g.options.Keys), pairs.total()
	for i, person := range members {
		for s, count := range g.genuine[person] {
			if s.score < threshold {
				rejected[i] += count
				byKey[s.round] += float64(count)
			}
		}
	}
	return pairs.estimate(func(i int) int64 { return rejected[i] }, column(byKey, func(errors float64) float64 { return errors / total }))
}

func (g *groupScores) fmr(group int, threshold float64) *Estimate {
	members := g.data.groups[group].people
	pairs := impostorExposure(g.data.members(group), g.options)
	matched, byKey, total := map[int32]int64{}, make([]float64, g.options.Keys), pairs.total()
	for _, match := range g.falseMatches[group] {
		if match.score >= threshold {
			matched[match.people[0]]++
			matched[match.people[1]]++
			byKey[match.round]++
		}
	}
	return pairs.estimate(func(i int) int64 { return matched[int32(members[i])] }, column(byKey, func(errors float64) float64 { return errors / total }))
}
