package attack

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/eval"
)

const (
	// MinPeople is the number of people below which the two halves are too small to compare anything.
	MinPeople = 20

	enrolSamples   = 3
	maxSide        = 3000 // people on either side
	thresholdRows  = 2500 // three million impostor pairs
	samplesPerHead = 10   // so that no one person dominates a statistic
)

type person struct {
	samples  []vector
	enrolled vector   // what an enrolment protects
	later    []vector // the samples that the enrolment did not use
}

func newPerson(samples []vector) person {
	used := max(1, min(enrolSamples, len(samples)-1))
	return person{samples, mean(samples[:used]), samples[used:]}
}

// halves deals a person's samples to two credentials, which share a sample only if there is just one.
func (p person) halves() (first, second person) {
	n := len(p.samples)
	return newPerson(p.samples[:(n+1)/2]), newPerson(p.samples[min((n+1)/2, n-1):])
}

// population is the user's people, split into those whose faces the attacker has and the victims.
// On both sides, those with the most samples come first.
type population struct {
	known, victims []person
	prior          *prior
	// variations are differences between a sample and its person's mean.
	variations []vector
	// calibration sets the thresholds, as the operator would.
	calibration *eval.Dataset
	fmr         float64
	minCosine   float64
	crafted     []vector
}

// shufflePeople returns each person's samples, the people in random order.
func shufflePeople(data *eval.Dataset, rng *rand.Rand) ([][]vector, error) {
	people := slices.Clone(data.People())
	if len(people) < MinPeople {
		return nil, fmt.Errorf("the labels name %d people; attacks need at least %d, half of them as victims", len(people), MinPeople)
	}
	rng.Shuffle(len(people), func(i, j int) { people[i], people[j] = people[j], people[i] })
	return people, nil
}

// newPopulation scales every sample to unit length, unless the scheme depends on lengths.
func newPopulation(ctx context.Context, people [][]vector, keepLength bool, options Options) (*population, error) {
	people = slices.Clone(people)
	slices.SortStableFunc(people, func(a, b []vector) int { return cmp.Compare(len(b), len(a)) })
	p := new(population)
	for i, samples := range people[:min(len(people), 2*maxSide)] {
		if !keepLength {
			samples = slices.Clone(samples)
			for n := range samples {
				samples[n], _ = core.Average(samples[n : n+1]) // safe at any magnitude; the rows are checked
			}
		}
		if i%2 == 0 {
			p.victims = append(p.victims, newPerson(samples))
		} else {
			p.known = append(p.known, newPerson(samples))
		}
	}
	p.variations = variationsOf(p.victims)
	var err error
	if p.prior, err = learnPrior(p.known); err != nil {
		return nil, err
	}
	return p, p.calibrate(ctx, options)
}

func variationsOf(people []person) (variations []vector) {
	for _, p := range people {
		n := float64(len(p.samples))
		if n < 2 {
			break
		}
		centre := mean(p.samples)
		for _, sample := range p.samples[:min(len(p.samples), samplesPerHead)] {
			variation := plus(sample, -1, centre)
			variations = append(variations, withLength(variation, norm(variation)*math.Sqrt(n/(n-1))))
		}
	}
	return variations
}

// calibrate draws rows evenly from both sides, and raises the FMR to one that their pairs can support.
func (p *population) calibrate(ctx context.Context, options Options) (err error) {
	everyone := slices.Concat(p.victims, p.known)
	others := everyone[1:] // the first has a genuine pair
	options.random(calibrationStream, 0).Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	var rows []vector
	var identities []string
	for i := 0; i < len(everyone) && len(rows) < max(thresholdRows, int(math.Sqrt(4*eval.MinFalseMatches/options.FMR))); i++ {
		for _, sample := range everyone[i].samples[:min(len(everyone[i].samples), samplesPerHead)] {
			rows, identities = append(rows, sample), append(identities, fmt.Sprint(i))
		}
	}
	if p.calibration, err = eval.NewDataset(rows, identities); err != nil {
		return err
	}
	rates, err := eval.Plain(ctx, p.calibration, eval.Options{})
	if err != nil {
		return err
	}
	p.fmr = max(options.FMR, eval.MinFalseMatches/float64(rates.Impostor.Count))
	p.minCosine = rates.At(p.fmr).Threshold
	return nil
}

// signIns returns a person's later samples, and makes up the number with simulated ones: the person's mean
// plus a mixture of real variations.
func (p *population) signIns(who person, count int, rng *rand.Rand) []vector {
	const mixed = 3
	samples := slices.Clone(who.later[:min(count, len(who.later))])
	for centre := mean(who.samples); len(samples) < count; {
		sample := slices.Clone(centre)
		for range mixed {
			addScaled(sample, float64(1-2*rng.IntN(2))/math.Sqrt(mixed), p.variations[rng.IntN(len(p.variations))])
		}
		samples = append(samples, sample)
	}
	return samples
}
