package fingerprint

import (
	"math"
	"sync"
)

// Fixed-point scales.
const (
	angleSteps     = 256 // of a minutia, to the turn
	degreesPerStep = 360.0 / angleSteps
	bearingSteps   = 4096 // of the line between two minutiae, to the turn
	slopeSteps     = 1024
	subpixel       = 256
	unitBits       = 15
	unit           = 1 << unitBits // 1.0 in a factor or a local similarity
	scoreUnit      = 1 << 30       // 1.0 in the similarity of two prints
	kernelUnit     = 1 << 24
	kernelSteps    = 256
)

// lookup holds every function that package math may round differently from one processor or release to the next.
// Whole numbers hide that last digit; a test checks that no entry is close to rounding the other way.
type lookup struct {
	sine          []int32           // by angle
	arctangent    []int32           // by slope from 0 to 1, in bearing steps
	spatial       []int32           // G_S by squared distance
	directional   [sections][]int32 // G_D by section and difference of angles
	root          []int32           // by count of bits
	pairsAveraged []int32           // n_P by count of cylinders
	sameLength    []int32           // the factors of ρ, by difference in subpixels,
	sameAngle     []int32           // in angle steps
	sameBearing   []int32           // and in bearing steps
	kernel        []int32           // by similarity

	circle     []phasor                  // by bearing
	crowding   []int32                   // by squared distance
	centrality []int32                   // by distance
	waves      [highestOrder + 1][]int32 // by order and ring
}

var tables = sync.OnceValue(func() *lookup { return newLookup(math.Round) })

func newLookup(round func(float64) float64) *lookup {
	tabulate := func(size int, scale float64, f func(float64) float64) []int32 {
		table := make([]int32, size)
		for i := range table {
			table[i] = int32(round(scale * f(float64(i))))
		}
		return table
	}
	const step, bearingStep = 2 * math.Pi / angleSteps, 2 * math.Pi / bearingSteps
	t := &lookup{
		sine:       tabulate(angleSteps, unit, func(i float64) float64 { return math.Sin(i * step) }),
		arctangent: tabulate(slopeSteps+1, 1/bearingStep, func(i float64) float64 { return math.Atan(i / slopeSteps) }),
		spatial: tabulate(reach*reach+1, spatialUnit, func(squared float64) float64 {
			return math.Exp(-squared/(2*spatialSigma*spatialSigma)) / (spatialSigma * math.Sqrt(2*math.Pi))
		}),
		root: tabulate(sections*baseCells+1, 4096, math.Sqrt),
		pairsAveraged: tabulate(MaxMinutiae+1, 1, func(n float64) float64 {
			return minPairs + (maxPairs-minPairs)*sigmoid(n, 20, 0.4)
		}),
		sameLength:  tabulate(lengthTolerance, unit, func(i float64) float64 { return sigmoid(i/subpixel, 5, -1.6) }),
		sameAngle:   tabulate(angleSteps/2+1, unit, func(i float64) float64 { return sigmoid(i*step, math.Pi/12, -30) }),
		sameBearing: tabulate(bearingSteps/2+1, unit, func(i float64) float64 { return sigmoid(i*bearingStep, math.Pi/12, -30) }),
		kernel: tabulate(kernelSteps+2, kernelUnit, func(i float64) float64 {
			distance := 1 - i/kernelSteps
			return math.Exp(-distance * distance / (2 * kernelSigma * kernelSigma))
		}),

		crowding: tabulate(crowdReach*crowdReach, unit, func(squared float64) float64 {
			return math.Exp(-squared / (2 * crowdSigma * crowdSigma))
		}),
		centrality: tabulate(centreReach+1, unit, func(i float64) float64 {
			return math.Exp(-i * i / (2 * centreSigma * centreSigma))
		}),
	}
	cosine := tabulate(bearingSteps, 1<<phasorBits, func(i float64) float64 { return math.Cos(i * bearingStep) })
	for i, cos := range cosine {
		t.circle = append(t.circle, newPhasor(cos, cosine[(i-bearingSteps/4)&(bearingSteps-1)]))
	}
	for r := range t.waves {
		t.waves[r] = tabulate(rings, unit, func(ring float64) float64 { return wave(r, nearest+(ring+0.5)*ringWidth) })
	}
	for section := range sections {
		const height, spread = 2 * math.Pi / sections, directionalSigma * math.Sqrt2
		middle := -math.Pi + (float64(section)+0.5)*height
		t.directional[section] = tabulate(angleSteps, unit, func(i float64) float64 {
			off := math.Remainder(middle-i*step, 2*math.Pi)
			return (math.Erf((off+height/2)/spread) - math.Erf((off-height/2)/spread)) / 2
		})
	}
	return t
}

func sigmoid(v, middle, slope float64) float64 { return 1 / (1 + math.Exp(-slope*(v-middle))) }

// bearing is the direction from one point to another, counter-clockwise in the image, in bearing steps.
func (t *lookup) bearing(from, to point) int32 {
	right, up := to.x-from.x, from.y-to.y
	run, rise := abs(right), abs(up)
	bearing := t.arctangent[min(run, rise)*slopeSteps/max(run, rise, 1)]
	if rise > run {
		bearing = bearingSteps/4 - bearing
	}
	if right < 0 {
		bearing = bearingSteps/2 - bearing
	}
	if up < 0 {
		return -bearing
	}
	return bearing
}

func abs(v int32) int32 { return max(v, -v) }

// apart is the size of a difference of bearings, whichever way round is shorter.
func apart(turn int32) int32 { return abs((turn+bearingSteps/2)&(bearingSteps-1) - bearingSteps/2) }
