package eval

import (
	"context"
	"slices"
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
	genuine      []map[float64]int64 // how often each person has each score
	falseMatches [][]falseMatch      // by group
}

type falseMatch struct {
	people [2]int32
	score  float64
}

func (p *plan) newGroupScores(data *Dataset, floor float64, options Options) *groupScores {
	return &groupScores{
		data: data, plan: p, options: options, floor: floor,
		genuine: make([]map[float64]int64, len(data.people)), falseMatches: make([][]falseMatch, len(data.groups)),
	}
}

func (p *plan) plainGroupScores(ctx context.Context, data *Dataset, floor float64, options Options) (*groupScores, error) {
	units, err := p.directions()
	if err != nil {
		return nil, err
	}
	options.Keys = 1
	g, blas, dim := p.newGroupScores(data, floor, options), blas32.Implementation(), data.Dim()
	return g, g.add(ctx, func(a, b int) float64 {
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
		if err := g.add(ctx, func(a, b int) float64 { return m.score(m.bin(templates[a], templates[b])) }, options.step(1, 2).Progress); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// add scores the pairs of items whose people share a group.
func (g *groupScores) add(ctx context.Context, score func(a, b int) float64, progress func(float64)) error {
	items, groupsOf := g.plan.items, g.data.groupsOf
	_, _, err := g.plan.tally(ctx, 0, func(_ []int64, pairs span) {
		a := items[pairs.item].person
		for j := pairs.low; j < pairs.high; j++ {
			b := items[j].person
			if slices.ContainsFunc(groupsOf[a], func(group int) bool { return slices.Contains(groupsOf[b], group) }) {
				if s := score(pairs.item, j); a == b || s >= g.floor {
					g.keep(a, b, s)
				}
			}
		}
	}, progress)
	return err
}

func (g *groupScores) keep(a, b int, score float64) {
	g.lock.Lock()
	defer g.lock.Unlock()
	if a == b {
		if g.genuine[a] == nil {
			g.genuine[a] = map[float64]int64{}
		}
		g.genuine[a][score]++
		return
	}
	for _, group := range g.data.groupsOf[a] {
		if slices.Contains(g.data.groupsOf[b], group) {
			g.falseMatches[group] = append(g.falseMatches[group], falseMatch{[2]int32{int32(a), int32(b)}, score})
		}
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
	var people []involvement
	for _, person := range g.data.groups[group].people {
		var scores, rejected int64
		for score, count := range g.genuine[person] {
			if scores += count; score < threshold {
				rejected += count
			}
		}
		if keys := float64(g.options.Keys); scores > 0 {
			people = append(people, involvement{float64(scores) / keys, float64(rejected) / keys})
		}
	}
	return estimate(people, 1, float64(len(people)))
}

func (g *groupScores) fmr(group int, threshold float64) *Estimate {
	matched := map[int32]int{}
	for _, match := range g.falseMatches[group] {
		if match.score >= threshold {
			matched[match.people[0]]++
			matched[match.people[1]]++
		}
	}
	members := g.data.groups[group].people
	var allReferences, allProbes, unenrolled float64
	for _, person := range members {
		references, probes := impostorRoles(len(g.data.people[person]), g.options)
		if allReferences, allProbes = allReferences+references, allProbes+probes; references == 0 {
			unenrolled++
		}
	}
	people := make([]involvement, len(members))
	for i, person := range members {
		references, probes := impostorRoles(len(g.data.people[person]), g.options)
		people[i] = involvement{references*(allProbes-probes) + probes*(allReferences-references), float64(matched[int32(person)]) / float64(g.options.Keys)}
	}
	couples := func(people float64) float64 { return people * (people - 1) / 2 }
	return estimate(people, 2, couples(float64(len(members)))-couples(unenrolled))
}
