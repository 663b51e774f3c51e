package eval

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/faceveil/faceveil/core"
)

// Plain returns the rates of cosine similarity on the unprotected embeddings.
func Plain(ctx context.Context, data *Dataset, options Options) (Rates, error) {
	options, plan, err := prepare(data, options)
	if err != nil {
		return Rates{}, err
	}
	cosine, _, err := plan.plainRates(ctx, options.Progress)
	return cosine.Rates, err
}

func prepare(data *Dataset, options Options) (Options, *plan, error) {
	options, err := options.resolve()
	if err != nil {
		return options, nil, err
	}
	plan, err := newPlan(data, options)
	return options, plan, err
}

// plainRates gets both metrics from one product a pair. The Euclidean score is minus the distance. An enrolment
// has the direction that core gives it, and the mean length of its samples.
func (p *plan) plainRates(ctx context.Context, progress func(float64)) (cosine, euclidean measurement, err error) {
	dim := len(p.items[0].samples[0])
	units, err := p.directions()
	if err != nil {
		return cosine, euclidean, err
	}
	lengths, longest := make([]float64, len(p.items)), 0.0
	for i, item := range p.items {
		for _, sample := range item.samples {
			lengths[i] += length(sample) / float64(len(item.samples))
		}
		longest = max(longest, lengths[i])
	}
	for i := range lengths {
		lengths[i] /= 2 * longest // so that no distance exceeds 1
	}

	blas := blas32.Implementation()
	gap := func(a, b int) float64 { return 1 - float64(blas.Sdot(dim, units[a*dim:], 1, units[b*dim:], 1)) }
	byCosine := p.newLedger(func(a, b int) int { return gapBin(gap(a, b) / 2) }, gapBins)
	byDistance := p.newLedger(func(a, b int) int { return distanceBin(lengths[a], lengths[b], gap(a, b)) }, gapBins)
	genuine, impostor, err := p.tally(ctx, 2*gapBins, func(counts []int64, pairs span) {
		unit, own := units[pairs.item*dim:][:dim], lengths[pairs.item]
		for j := pairs.low; j < pairs.high; j++ {
			gap := 1 - float64(blas.Sdot(dim, unit, 1, units[j*dim:], 1))
			angle, distance := gapBin(gap/2), distanceBin(own, lengths[j], gap)
			counts[angle]++
			counts[gapBins+distance]++
			byCosine.note(pairs.item, j, angle)
			byDistance.note(pairs.item, j, distance)
		}
	}, progress)
	if err != nil {
		return cosine, euclidean, err
	}
	byCosine.close()
	byDistance.close()
	cosine = byCosine.measured(newRates(genuine[:gapBins], impostor[:gapBins], cosineOfBin))
	euclidean = byDistance.measured(newRates(genuine[gapBins:], impostor[gapBins:], func(bin int) float64 { return -2 * longest * math.Sqrt(widestGap(bin)) }))
	return cosine, euclidean, nil
}

// directions returns the unit vectors of all items, one after another.
func (p *plan) directions() ([]float32, error) {
	units := make([]float32, 0, len(p.items)*len(p.items[0].samples[0]))
	for _, item := range p.items {
		direction, err := core.Average(item.samples)
		if err != nil {
			return nil, err
		}
		scale := 1 / length(direction)
		for _, value := range direction {
			units = append(units, float32(float64(value)*scale))
		}
	}
	return units, nil
}

func length(v []float32) float64 {
	return math.Sqrt(blas32.Implementation().Dsdot(len(v), v, 1, v, 1))
}

// A gap is a squared distance from 0 to 1. Its bin is the leading bits of its float, counted down from those of 1,
// so that bins are as fine for embeddings in a narrow cone as for any others: one part in 8,192.
const (
	gapMantissaBits = 13
	gapOctaves      = 32
	gapBins         = gapOctaves << gapMantissaBits
	gapShift        = 52 - gapMantissaBits
	gapTop          = 1023 << gapMantissaBits
)

func gapBin(gap float64) int {
	// A gap that rounding made negative has negative bits, and joins the smallest.
	return int(max(0, min(gapBins-1, gapTop-1-int64(math.Float64bits(gap))>>gapShift)))
}

// distanceBin takes two lengths, and one minus the cosine.
func distanceBin(a, b, gap float64) int { return gapBin((a-b)*(a-b) + 2*a*b*gap) }

func cosineOfBin(bin int) float64 { return 1 - 2*widestGap(bin) }

func widestGap(bin int) float64 { return math.Float64frombits(uint64(gapTop-bin) << gapShift) }
