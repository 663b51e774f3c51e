package eval

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/faceveil/faceveil/core"
)

// Dataset is embeddings grouped by person.
type Dataset struct {
	people [][][]float32 // by first appearance, each with the samples in their order
	rows   int
	places map[string]int // of each identity in people

	groups   []group    // by name
	groupsOf []groupSet // by person
}

type group struct {
	name   string
	people []int
}

// NewDataset groups embeddings by the identity of each. It keeps the embeddings without copying them.
func NewDataset(embeddings [][]float32, identities []string) (*Dataset, error) {
	if len(embeddings) != len(identities) {
		return nil, fmt.Errorf("%d identities for %d embeddings", len(identities), len(embeddings))
	}
	places := map[string]int{}
	data := &Dataset{rows: len(embeddings), places: places}
	for row, embedding := range embeddings {
		if len(embedding) != len(embeddings[0]) {
			return nil, fmt.Errorf("row %d has %d values, but the first has %d", row+1, len(embedding), len(embeddings[0]))
		}
		if err := core.CheckEmbedding(embedding); err != nil {
			return nil, fmt.Errorf("row %d: %w", row+1, err)
		}
		place, known := places[identities[row]]
		if !known {
			place, places[identities[row]] = len(data.people), len(data.people)
			data.people = append(data.people, nil)
		}
		data.people[place] = append(data.people[place], embedding)
	}
	switch {
	case len(data.people) < 2:
		return nil, errors.New("the labels name fewer than two people, so there is no impostor pair")
	case data.MostSamples() < 2:
		return nil, errors.New("no two rows have one identity, so there is no genuine pair; a label is the identity, optionally followed by /sample")
	}
	return data, nil
}

// WithGroups returns the same people in groups, for which [Run] and [Calibrate] then give rates. Members lists the
// identities under each group's name. A person may be in several groups, or in none.
//
// A group of one person is left out: it has no impostor pair, and a report would show that person's name and errors.
func (d *Dataset) WithGroups(members map[string][]string) (*Dataset, error) {
	grouped := *d
	grouped.groups = nil
	grouped.groupsOf = column(d.people, func([][]float32) groupSet { return newGroupSet(len(members)) })
	for _, name := range slices.Sorted(maps.Keys(members)) {
		g := group{name: name}
		for _, identity := range members[name] {
			person, known := d.places[identity]
			if !known {
				return nil, fmt.Errorf("the group %q lists %q, who has no embedding", name, identity)
			}
			g.people = append(g.people, person)
		}
		slices.Sort(g.people)
		if g.people = slices.Compact(g.people); len(g.people) < 2 {
			continue
		}
		for _, person := range g.people {
			grouped.groupsOf[person].add(len(grouped.groups))
		}
		grouped.groups = append(grouped.groups, g)
	}
	if len(members) > 0 && len(grouped.groups) == 0 {
		return nil, errors.New("no group has two people, so there is nothing to compare within one")
	}
	return &grouped, nil
}

// members returns the embeddings of each person of a group.
func (d *Dataset) members(group int) [][][]float32 {
	return column(d.groups[group].people, func(person int) [][]float32 { return d.people[person] })
}

// canEnrol counts the people who have so many samples.
func canEnrol(people [][][]float32, samples int) (count int) {
	for _, own := range people {
		if len(own) >= samples {
			count++
		}
	}
	return count
}

// Dim returns the number of values in each embedding.
func (d *Dataset) Dim() int { return len(d.people[0][0]) }

// People returns each person's embeddings, in the order of first appearance. The caller must not change them.
func (d *Dataset) People() [][][]float32 { return d.people }

// MostSamples returns the largest number of embeddings that one person has.
func (d *Dataset) MostSamples() (most int) {
	for _, samples := range d.people {
		most = max(most, len(samples))
	}
	return most
}
