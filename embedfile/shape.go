package embedfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
)

const (
	// usualStep divides the length of nearly every model's embedding, so rows of another length get a closer look.
	usualStep = 32
	longTable = "this looks like a long table, with a line for each value; pivot it to one embedding a row"
)

var (
	shapeName = regexp.MustCompile(`(?i)^_?(shape|sizes|dims?|dimensions?|n?_?cols)$`)
	countName = regexp.MustCompile(`(?i)count|rows|height|batch`)
)

// doubtShape refuses the first rows of a file if they could be something else than one embedding each.
func (c *collector) doubtShape(rows []row) error {
	width := len(rows[0].values)
	from, to := withoutWholeEdges(rows)
	justOver := func(step int) bool { return width > step && width%step >= 1 && width%step <= 8 }
	// Some models give many zeros, so a zero at the edge says little.
	nonZero := slices.ContainsFunc(rows, func(r row) bool { return from > 0 && r.values[0] != 0 || to < width && r.values[width-1] != 0 })
	oddRun := c.loose && width%usualStep != 0 && (nonZero || !slices.Contains(rows[0].values[from:to], 0))
	wholeEdge := to-from < width && (to-from)*len(rows) >= minPlausible && (justOver(usualStep) || oddRun || nonZero && len(rows) > 2)
	switch {
	case wholeEdge && to-from == 1:
		return fmt.Errorf("%s\nhint: --dim %d reads each line as an embedding", longTable, width)
	case c.looksTransposed(rows, from, cmp.Or(to, width)):
		return fmt.Errorf("%d rows of %d values look transposed or wrapped; save one embedding a row\n"+
			"hint: --dim %[2]d reads each row as an embedding", len(rows), width)
	case len(rows) == 1 && looksFlat(rows[0].values):
		return fmt.Errorf("the %d values look like several embeddings%s, and --dim %[1]d reads them as one", width, flatHint)
	case wholeEdge:
		return fmt.Errorf("each row starts or ends with a whole number, which could be an id or a value\n"+
			"hint: --dim %d leaves out the whole numbers, and --dim %d keeps them", to-from, width)
	case c.loose && (justOver(4*usualStep) || width%usualStep == usualStep-1):
		return fmt.Errorf("the rows have %d numbers, so a column could be empty, or be a label, a score or a box%s, and --dim %[1]d keeps all", width, columnsHint)
	}
	return nil
}

// looksTransposed goes by the values in the given columns, and by the counts where those show nothing.
func (c *collector) looksTransposed(rows []row, from, to int) bool {
	count, width := len(rows), len(rows[0].values)
	byCounts := width%usualStep != 0 && count%64 == 0 || width%128 != 0 && count%128 == 0 || width < minPlausible && width*count%128 == 0
	if c.labeled && count != width || !byCounts && count%usualStep != 0 {
		return false
	}
	byRow := func(i, j int) float64 { return float64(rows[i].values[from+j]) }
	byColumn := func(i, j int) float64 { return byRow(j, i) }
	return !areEmbeddings(count, to-from, byRow) && (byCounts && !c.labeled || areEmbeddings(to-from, count, byColumn))
}

// looksFlat tries the lengths of the usual models on a run of values.
func looksFlat(values []float32) bool {
	return slices.ContainsFunc([]int{128, 192, 512}, func(length int) bool {
		return len(values)%length == 0 && areEmbeddings(len(values)/length, length, func(i, j int) float64 { return float64(values[i*length+j]) })
	})
}

// areEmbeddings looks in several vectors for what whole embeddings have, and their parts or columns lack: each has
// the length 1, or each resembles the next, as one person's samples do and all faces under some models.
func areEmbeddings(count, length int, value func(vector, index int) float64) bool {
	var sum, squares, withNextVector, withNextValue float64
	unit := true
	for i := range count {
		before := squares
		for j := range length {
			v := value(i, j)
			sum, squares = sum+v, squares+v*v
			withNextVector += v * value((i+1)%count, j)
			withNextValue += v * value(i, (j+1)%length)
		}
		unit = unit && math.Abs(squares-before-1) < 0.004 // allows for three decimals
	}
	// The difference of two correlations. By chance it spreads by 1/√values, and a little under any model.
	values := float64(count * length)
	return count > 1 && (unit || withNextVector-withNextValue > (0.15+5/math.Sqrt(values))*(squares-sum*sum/values))
}

// doubtFlat refuses a run of values that the members beside it call bytes or a tensor. A shape does not say whether
// the tensor was stored by row or by column.
func (o Options) doubtFlat(length int, beside []node) error {
	divides := func(n float32) bool { return n >= minPlausible && n < float32(length) && length%int(n) == 0 }
	for _, member := range beside {
		isShape := divides(member.number) || len(member.rows) == 1 && member.rank == rankShort && slices.ContainsFunc(member.rows[0].values, divides)
		isCount := member.number >= 2 && math.Mod(float64(length)/float64(member.number), 128) == 0 && countName.MatchString(member.name)
		if member.text == "Buffer" && o.DType == "" {
			return errors.New("a Node Buffer holds bytes, not values" + dtypeHint)
		} else if (isCount || isShape && shapeName.MatchString(member.name)) && o.Dim == 0 && o.DType == "" {
			return fmt.Errorf("to judge by %.40q, this is a flat tensor, not one embedding%s", member.name, flatHint)
		}
	}
	return nil
}

func isWhole(value float32) bool { return math.Mod(float64(value), 1) == 0 }

// withoutWholeEdges returns the columns that are left without those of whole numbers on either side.
func withoutWholeEdges(rows []row) (from, to int) {
	others := where(len(rows[0].values), func(i int) bool { return slices.ContainsFunc(rows, func(r row) bool { return !isWhole(r.values[i]) }) })
	if others == nil {
		return 0, 0
	}
	return others[0], others[len(others)-1] + 1
}

// writtenDownwards makes one row of rows of one value, alone or after its index as in a pandas Series.
func writtenDownwards(rows []row) []row {
	column, first := row{line: rows[0].line}, rows[0].values[0]
	for i, r := range rows {
		indexed := len(r.values) == 2 && len(rows) >= minPlausible && (first == 0 || first == 1) && r.values[0] == first+float32(i)
		if len(r.values) != 1 && !indexed {
			return rows
		}
		column.values = append(column.values, r.values[len(r.values)-1])
	}
	return []row{column}
}
