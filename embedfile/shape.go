package embedfile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/faceveil/faceveil/core"
)

const (
	usualStep = 32  // divides the length of nearly every model's embedding
	maxToy    = 30  // so few values are no model's with a column more or less
	maxSingle = 192 // a longer run could be several embeddings
	longTable = "this looks like a long table, with a line for each value; pivot it to one embedding a row"
	// The vectors of package fingerprint have any length, and end in so many values of this size.
	ballastDim, ballastValue = 256, 0.01 / 16
)

var (
	modelLengths = []int{128, 192, 256, 512}
	shapeName    = regexp.MustCompile(`(?i)(shape|sizes?|dims?|dimensions?|cols|rows|count|batch)$`)
)

// doubtShape refuses the first rows of a file if they could be something else than one embedding each.
func (c *collector) doubtShape(rows []row) error {
	count, width := max(len(rows), c.announced), len(rows[0].values)
	from, to := withoutWholeEdges(rows)
	wholeEdges := width%usualStep != 0 && to-from < width && (to-from)*count >= minPlausible
	var doubt string
	switch {
	case width < 2 || width > core.MaxDim:
		return fmt.Errorf("an embedding has from 2 to %d values; save one a row%s", core.MaxDim, flatHint)
	case to == 0 && width > maxToy && slices.IsSorted(rows[0].values) && rows[0].values[width-1] > 0:
		doubt = "the values are whole numbers in rising order, as an index is"
	case wholeEdges && to-from == 1:
		return errors.New(longTable)
	case wholeEdges && (isModelLength(to-from) || !c.couldBeReshaped(count, width)):
		doubt = fmt.Sprintf("whole numbers at the rows' ends could be ids, labels or a box\nhint: --dim %d leaves them out", to-from)
	case c.couldBeReshaped(count, width):
		doubt = fmt.Sprintf("%d rows of %d values could be transposed or wrapped; save one embedding a row", count, width)
	case width%usualStep != 0 && (width > maxToy || c.margin):
		doubt = "the length is unusual: a value could be missing, or be a label or a score; in a table, give --column FIRST-LAST"
	case count == 1 && couldBeFlat(rows[0].values):
		doubt = "the values could be several embeddings, and then --dim gives the length of each"
	}
	offByOne := isModelLength(width-1) || isModelLength(width+1) // one small value hardly changes a row's length
	if doubt == "" || !wholeEdges && !offByOne && !slices.ContainsFunc(rows, func(r row) bool { return !isComplete(r.values) }) {
		return nil
	} else if c.Dim != 0 {
		return errors.New(doubt)
	}
	return fmt.Errorf("%s\nhint: if each row is one embedding, --dim %d says so", doubt, width)
}

func isModelLength(n int) bool { return slices.Contains(modelLengths, n) }

// couldBeReshaped reports whether the columns, or several short rows together, have the length of a model's embedding.
func (c *collector) couldBeReshaped(count, width int) bool {
	transposed := isModelLength(count) || count%128 == 0 && !isModelLength(width)
	fills := count > core.MaxDim || slices.ContainsFunc(modelLengths, func(n int) bool { return count*width%n == 0 })
	wrapped := fills && (width < minPlausible || c.loose && width < 128)
	return (transposed || wrapped) && (!c.labeled || count == width)
}

// couldBeFlat lets a run of 512 values pass for one embedding, as which it is most common, unless its parts show more.
func couldBeFlat(values []float32) bool {
	parts := slices.Collect(slices.Chunk(values, 128))
	likeFirst := func(part []float32) bool { return alike(parts[0], part, 0.4) }
	return len(values) > maxSingle &&
		(len(values) != 512 || isComplete(parts[0]) || isComplete(values[:256]) || slices.ContainsFunc(parts[1:], likeFirst))
}

func alike(a, b []float32, cosine float64) bool {
	return core.CheckOnePerson([][]float32{a, b}, cosine) == nil
}

// isComplete finds what a value more or less would destroy: the length 1, or a fingerprint's ballast at the end.
func isComplete(values []float32) bool {
	var squares float32
	for _, value := range values {
		squares += value * value
	}
	ballast := slices.IndexFunc(values, func(value float32) bool { return max(value, -value) == ballastValue })
	return max(squares-1, 1-squares) < 0.002 || ballast > 0 && ballast == len(values)-ballastDim
}

// hasShape reports whether a member says that the run of values beside it is a tensor of several rows.
func hasShape(members []node, values []float32) bool {
	isAxis := func(n float32) bool {
		other := float32(len(values)) / n
		return min(n, other) > 1 && isWhole(other) && (isModelLength(int(n)) || isModelLength(int(other)))
	}
	return len(values) > maxSingle && !isComplete(values) && slices.ContainsFunc(members, func(m node) bool {
		nested := m.rows == nil && m.texts != nil && strings.HasSuffix(strings.ToLower(m.name), "shape") // as TensorFlow's
		axes, cells := pick(m.rows, 0)[0].values, float32(1)
		for _, axis := range axes {
			cells *= axis
		}
		return nested || shapeName.MatchString(m.name) && (isAxis(m.number) || cells == float32(len(values)) && slices.ContainsFunc(axes, isAxis))
	})
}

// hasSplitDecimals finds -0,25 read as -0 and 25, among values of which no two in a row are negative.
func hasSplitDecimals(values []float32) (found bool) {
	for i := 1; i < len(values); i++ {
		if negative := math.Signbit(float64(values[i-1])); negative && values[i] < 0 {
			return false
		} else if negative && values[i-1] == 0 && values[i] >= 1 && isWhole(values[i]) {
			found = len(values) >= minPlausible
		}
	}
	return found
}

func isWhole(value float32) bool { return float64(value)-math.Trunc(float64(value)) == 0 }

// withoutWholeEdges returns the columns that are left without those of whole numbers on either side.
func withoutWholeEdges(rows []row) (from, to int) {
	others := where(len(rows[0].values), func(i int) bool {
		return slices.ContainsFunc(rows, func(r row) bool { return !isWhole(r.values[i]) })
	})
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
