package embedfile

import "math"

// totals finds a summary row by its values, whatever it is called.
type totals struct {
	sums          []float64
	rows, squares float64
}

func (t *totals) add(row []float32) {
	t.rows++
	for i, value := range row {
		t.sums[i], t.squares = t.sums[i]+float64(value), t.squares+float64(value)*float64(value)
	}
}

// sumsUp reports whether a row that was added summarises the others. It may be their sum or mean. Among values of both
// signs it may also lie to one side as no face does: a maximum or minimum of their mean, a deviation of zero.
func (t *totals) sumsUp(row []float32) bool {
	var own, sum, offSum, offMean float64 // squared lengths
	var signs float64
	var above, below, negative bool
	others := t.rows - 1
	for i, v := range row {
		value, rest := float64(v), t.sums[i]-float64(v)
		fromMean := value - rest/others
		own, sum = own+value*value, sum+rest*rest
		offSum, offMean = offSum+(value-rest)*(value-rest), offMean+fromMean*fromMean
		above, below = above || fromMean > 0, below || fromMean < 0
		negative, signs = negative || value < 0, signs+math.Copysign(1, rest)
	}
	spread := (t.squares - own - sum/others) / others // none among copies of one row, each of which is their mean
	// The tolerance is for rounding. A sample lies about as far from the mean as the others do, and one of many copies
	// beside a single other face at 1/others of their spread.
	tolerance := min(1e-2, 0.5/others)
	if len(row) < minPlausible {
		tolerance = 1e-10 // a short row can come close by chance
	}
	oneSided := len(row) > maxToy && math.Abs(signs) < 0.4*float64(len(row)) && (above != below || !negative)
	return others >= 2 && (offSum < tolerance*sum || spread > 1e-9*own && (offMean < tolerance*spread || oneSided))
}
