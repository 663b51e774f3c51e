package fingerprint

import (
	"cmp"
	"math"
	"slices"
)

// Lengths are pixels.
const (
	nearest, farthest = 10, 170 // between the minutiae of a pair
	ringWidth         = 2
	rings             = (farthest - nearest) / ringWidth

	crowdSigma  = 13
	crowdReach  = 4 * crowdSigma
	centreSigma = 168
	centreReach = 4 * centreSigma

	// enoughPairs bounds the work. It takes about 100 minutiae, and few fingers have more true ones.
	enoughPairs = 2400
)

// trustedPoint is a minutia with a weight, in units, for how likely the next scan is to show it too.
type trustedPoint struct {
	point
	weight int64
}

// neighbourPair is two minutiae as seen from anywhere on the reader. Angles are in bearing steps.
type neighbourPair struct {
	ring    int32 // their distance
	mean    int32 // of their directions
	spread  int32 // half the difference of their directions
	bearing int32 // of the line between them
	weight  int32 // at most two units
}

func (t *lookup) pairsOf(points []point) []neighbourPair {
	const halfStep = bearingSteps / angleSteps / 2
	trusted := t.trust(points)
	pairs := make([]neighbourPair, 0, min(len(trusted)*len(trusted)/2, enoughPairs+MaxMinutiae))
	for i, a := range trusted {
		if len(pairs) >= enoughPairs {
			break
		}
		for _, b := range trusted[:i] {
			squared := squaredDistance(a.point, b.point)
			if squared < nearest*nearest || squared >= farthest*farthest {
				continue
			}
			// Most neighbours lie on parallel ridges, so those that cross say more about the finger.
			sine := int64(t.sine[a.angle-b.angle])
			rarity := unit + sine*sine>>unitBits
			pairs = append(pairs, neighbourPair{
				ring:    (int32(math.Sqrt(float64(squared))) - nearest) / ringWidth,
				mean:    (int32(a.angle) + int32(b.angle)) * halfStep,
				spread:  (int32(a.angle) - int32(b.angle)) * halfStep,
				bearing: t.bearing(a.point, b.point),
				weight:  int32(a.weight * b.weight * rarity >> (2 * unitBits)),
			})
		}
	}
	return pairs
}

// trust weighs down minutiae in a crowd, which a crease or dirt makes, and those far from the middle of the print.
// The most trusted come first.
func (t *lookup) trust(points []point) []trustedPoint {
	var sum vector
	for _, p := range points {
		sum = vector{sum.x + p.vector().x, sum.y + p.vector().y}
	}
	count := int64(max(len(points), 1))
	middle := vector{sum.x / count, sum.y / count}
	crowds := slices.Repeat([]int64{unit}, len(points))
	for i, p := range points {
		for j, other := range points[:i] {
			if squared := squaredDistance(p, other); squared < crowdReach*crowdReach {
				crowds[i] += int64(t.crowding[squared])
				crowds[j] += int64(t.crowding[squared])
			}
		}
	}
	trusted := make([]trustedPoint, len(points))
	for i, p := range points {
		offCentre := min(p.vector().minus(middle).length()/subpixel, centreReach)
		trusted[i] = trustedPoint{p, int64(t.centrality[offCentre]) * unit / crowds[i]}
	}
	slices.SortStableFunc(trusted, func(a, b trustedPoint) int { return cmp.Compare(b.weight, a.weight) })
	return trusted
}

// effectiveCount is the number of equal pairs that would spread their weight as widely: (Σw)² / Σw².
func (t *lookup) effectiveCount(pairs []neighbourPair) int64 {
	var sum, squares int64
	for _, p := range pairs {
		weight := int64(p.weigh(1<<phasorBits)) * int64(t.waves[0][p.ring]) >> factorBits
		sum, squares = sum+weight, squares+weight*weight
	}
	return sum * sum / max(squares, 1)
}
