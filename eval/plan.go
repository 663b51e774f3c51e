package eval

import "fmt"

// plan is a protocol laid over a dataset. Its size grows with the rows, not with the pairs.
type plan struct {
	items             []item
	genuine, impostor []span
	// genuineOf and impostorOf count the same pairs by person.
	genuineOf, impostorOf exposure
}

// item is one side of a comparison: a sample, or several that are enrolled together.
type item struct {
	person  int
	samples [][]float32
}

// span compares one item with those from index low up to high.
type span struct{ item, low, high int }

func newPlan(data *Dataset, options Options) (*plan, error) {
	if data.MostSamples() <= options.Enroll {
		return nil, fmt.Errorf("nobody has more than %d samples, so enrolling %d leaves no genuine pair", data.MostSamples(), options.Enroll)
	}
	p := &plan{genuineOf: genuineExposure(data.people, options), impostorOf: impostorExposure(data.people, options)}
	starts := make([]int, 0, len(data.people)+1)
	for person, samples := range data.people {
		starts = append(starts, len(p.items))
		for i := range samples {
			p.items = append(p.items, item{person, samples[i : i+1]})
		}
	}
	starts = append(starts, len(p.items))

	// Impostors come from the items from low up to high, among which own says where a person's stand.
	low, high := 0, data.rows
	own := func(person int) (int, int) { return starts[person], starts[person+1] }
	if options.Protocol == FVC {
		low, high = data.rows, data.rows+len(data.people)
		own = func(person int) (int, int) { return low + person, low + person + 1 }
		for person, samples := range data.people {
			p.items = append(p.items, item{person, samples[:1]})
		}
	}

	for person, samples := range data.people {
		ownLow, ownHigh := own(person)
		if options.Enroll == 1 {
			for i := starts[person]; i < starts[person+1]; i++ {
				p.genuine = append(p.genuine, span{i, i + 1, starts[person+1]})
			}
			for i := ownLow; i < ownHigh; i++ {
				p.impostor = append(p.impostor, span{i, ownHigh, high})
			}
		} else if len(samples) >= options.Enroll {
			reference := len(p.items)
			p.items = append(p.items, item{person, samples[:options.Enroll]})
			p.genuine = append(p.genuine, span{reference, starts[person] + options.Enroll, starts[person+1]})
			p.impostor = append(p.impostor, span{reference, low, ownLow}, span{reference, ownHigh, high})
		}
	}
	return p, nil
}

// impostorRoles says how often a person with so many samples stands on each side of the plan's impostor pairs: two
// people have the references of each times the probes of the other. Single samples meet once, so they count as halves.
func impostorRoles(samples int, options Options) (references, probes float64) {
	if probes = float64(samples); options.Protocol == FVC {
		probes = 1
	}
	switch {
	case options.Enroll == 1:
		return probes / 2, probes
	case samples >= options.Enroll:
		return 1, probes
	}
	return 0, probes
}

func countPairs(spans []span) (pairs int64) {
	for _, s := range spans {
		pairs += int64(s.high - s.low)
	}
	return pairs
}
