package embedfile

import "slices"

// totals finds a summary row by its values, whatever it is called.
type totals struct {
	first         []float32
	sums          []float64
	rows, squares float64
}

// sumsUp counts a row in (sign 1) or takes it out again (-1), and reports whether it is the sum or the mean of the others.
func (t *totals) sumsUp(row []float32, sign float64) bool {
	if t.first == nil {
		t.first, t.sums = slices.Clone(row), make([]float64, len(row))
	}
	var own, sum, offSum, offMean float64 // squared lengths
	others := t.rows + min(sign, 0)
	for i, v := range row {
		value := float64(v)
		rest := t.sums[i] + min(sign, 0)*value
		own, sum, t.sums[i] = own+value*value, sum+rest*rest, t.sums[i]+sign*value
		offSum, offMean = offSum+(value-rest)*(value-rest), offMean+(value-rest/others)*(value-rest/others)
	}
	spread := (t.squares + min(sign, 0)*own - sum/others) / others // none among copies of one row, each of which is their mean
	t.rows, t.squares = t.rows+sign, t.squares+sign*own
	// The tolerance is for rounding. A sample lies about as far from the mean as the others do, and one of many copies
	// beside a single other face at 1/others of their spread.
	tolerance := min(1e-2, 0.5/others)
	if len(row) < minPlausible {
		tolerance = 1e-10 // a short row can come close by chance
	}
	return others >= 2 && (offSum < tolerance*sum || offMean < tolerance*spread && spread > 1e-9*own)
}
