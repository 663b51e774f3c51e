package embedfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

const (
	maxTitleRows = 1000
	// usualStep divides the length of nearly every model's embedding, so a table that is one off has lost or gained a column.
	usualStep = 32
)

var (
	// missing is how spreadsheets, R, pandas and SQL write a value that is not there.
	missing = regexp.MustCompile(`(?i)^(#?n/?a|null|none|\\N|#[a-z/0]+[!?]|\.\.\.|…)$`)
	// fraction looks like a value, damaged or not, where a name or a row number would not.
	fraction = regexp.MustCompile(`^[-+−]?\d*[.,]\d|\pN[.,．]\pN{3}`)
	integer  = regexp.MustCompile(`^[-+]?\d+$`)
	// labelName heads a column that says whose row it is.
	labelName = regexp.MustCompile(`(?i)^(|#|unnamed.*|(.*[_ ])?(id|index|label|class|name|no|row|person|subject|user|identity))$`)
)

// layoutFinder looks at a table's records until the first that holds values.
type layoutFinder struct {
	header     []string
	headerLine int
	titles     int
	widest     int // cells in the widest of the titles
	numbered   *series
}

// consider returns the layout if the record is the first of the data, and nil for a title or a header.
func (f *layoutFinder) consider(cells []string, padded bool, line int) (*layout, error) {
	if f.numbered != nil {
		return f.byHeader(cells)
	}
	full, values, absent := 0, 0, 0
	names := slices.Clone(cells)
	var lists, longLists []int
	for i, cell := range cells {
		list, err := parseListCell(cell, line)
		if errors.Is(err, errElided) {
			return nil, errElided
		}
		if err == nil && list.hasRun(2) {
			if lists = append(lists, i); list.hasRun(minPlausible) {
				longLists = append(longLists, i)
			}
		}
		if cell != "" {
			full++
		}
		if value, ok := parseCell(cell); ok {
			values++
			names[i] = fmt.Sprint(value) // a spreadsheet may have made "3.0" of the name "3"
		} else if missing.MatchString(cell) {
			absent++
		}
	}
	// A short list beside a long run is a box or the like.
	if longLists != nil {
		return f.byList(longLists, len(cells))
	}
	if lists != nil && values < minPlausible {
		return f.byList(lists, len(cells))
	}
	numbered := findSeries(names)
	if numbered != nil && 2*len(numbered.places) > full {
		counts := numbered.rising && (numbered.first == 0 && numbered.err == nil || len(numbered.places) >= minPlausible)
		if values == 0 || counts && values == len(numbered.places) {
			f.header, f.headerLine, f.numbered = slices.Clone(cells), line, numbered
			return nil, numbered.err
		}
	}
	if 2*(values+absent) <= full {
		if f.titles++; f.titles > maxTitleRows {
			return nil, fmt.Errorf("no embedding: the first %d rows are text, not numbers", maxTitleRows)
		}
		f.header, f.headerLine, f.widest = slices.Clone(cells), line, max(f.widest, len(cells))
		return nil, nil
	}
	return f.byContent(cells, padded)
}

// repeatsHeader finds the header again in files that were joined, where pandas' 0,1,… would pass for values.
func (f *layoutFinder) repeatsHeader(cells []string) bool {
	return f.numbered != nil && slices.Equal(cells, f.header)
}

// byList picks the embedding among the columns that hold lists, in a record of so many cells.
func (f *layoutFinder) byList(columns []int, width int) (*layout, error) {
	named := slices.DeleteFunc(slices.Clone(columns), func(i int) bool { return i >= len(f.header) || !embeddingName.MatchString(f.header[i]) })
	if len(named) > 0 {
		columns = named
	}
	if len(columns) > 1 {
		return nil, fmt.Errorf(`both column %d and column %d could be the embedding; keep one, or head only one "embedding"`, columns[0]+1, columns[1]+1)
	}
	return &layout{values: columns, lists: true}, f.checkNoRowSkipped(columns[0], width)
}

// checkNoRowSkipped refuses a last title that follows a header and is empty where the values start.
// That is a row without its embedding, and skipping it would shift all the others.
func (f *layoutFinder) checkNoRowSkipped(column, width int) error {
	if f.titles > 1 && f.widest >= width && (column >= len(f.header) || missing.MatchString(f.header[column])) {
		return fmt.Errorf("the row before, in line %d, has no embedding; fill or remove it", f.headerLine)
	}
	return nil
}

func (f *layoutFinder) byHeader(cells []string) (*layout, error) {
	l := &layout{values: f.numbered.places, width: len(f.header)}
	if len(cells) == len(f.header)+1 && !fraction.MatchString(cells[0]) { // R writes no name above the row names
		l.width++
		for i := range l.values {
			l.values[i]++
		}
	}
	// Numbers from 1 are a whole series only if the column before them is not a number 0 that lost its name.
	if before := l.values[0] - 1; f.numbered.first == 1 && before >= 0 && before < len(cells) && l.width == len(f.header) &&
		integer.MatchString(f.header[before+1]) && fraction.MatchString(cells[before]) {
		return nil, fmt.Errorf("column %d holds a value, but the header gives it no number", before+1)
	}
	return l, nil
}

// byContent takes the run of numbers in the first record for the values, and the text on either side for labels.
func (f *layoutFinder) byContent(cells []string, padded bool) (*layout, error) {
	named := len(f.header) == len(cells)
	isLabel := func(i int) bool {
		_, number := parseCell(cells[i])
		return named && len(cells) > 1 && labelName.MatchString(f.header[i]) && !fraction.MatchString(cells[i]) ||
			!number && !missing.MatchString(cells[i]) && !fraction.MatchString(cells[i])
	}
	l := &layout{width: len(cells)}
	start, end := 0, len(cells)
	for ; start < end && isLabel(start); start++ {
		l.labels = append(l.labels, start)
	}
	for ; start < end && isLabel(end-1); end-- {
		l.labels = append(l.labels, end-1)
	}
	for i := start; i < end; i++ {
		l.values = append(l.values, i)
	}
	l.startsAtZero = len(cells) == 1 && cells[0] == "0" && f.header == nil
	l.margin = start > 0 && cells[start-1] == "" && !named
	if end-start == 0 {
		return nil, errors.New("every column is headed as a label")
	}
	emptyBeside := start > 0 && cells[start-1] == "" || end < len(cells) && cells[end] == "" || end == len(cells) && padded
	if emptyBeside && (end-start+1)%usualStep == 0 {
		return nil, fmt.Errorf("%d values stand beside an empty column, which could be a missing value or a margin; fill or remove it", end-start)
	}
	return l, cmp.Or(f.checkNoRowSkipped(start, len(cells)), checkUnambiguous(cells[start:end], start))
}

// checkUnambiguous refuses a first row of values, found after so many columns, that can be read in two ways.
func checkUnambiguous(values []string, offset int) error {
	if len(values) < minPlausible {
		return nil
	}
	var integers []int
	for i, cell := range values {
		if integer.MatchString(cell) {
			integers = append(integers, i)
		}
	}
	if len(integers) > len(values)*3/4 && slices.Contains(values, "-0") && !strings.Contains(strings.Join(values, ""), ".") {
		return errors.New("commas seem to mark both decimals and columns; save the file with semicolons between the values")
	}
	const edge = 3
	if len(integers) > 0 && (integers[0] == 0 || integers[len(integers)-1] == len(values)-1) &&
		!slices.ContainsFunc(integers, func(i int) bool { return i >= edge && i < len(values)-edge }) {
		return idOrValue(offset + integers[0])
	}
	// numpy.savetxt spells an id as it does the values, so only the row's length betrays it.
	for _, i := range []int{0, len(values) - 1} {
		if value, ok := parseCell(values[i]); ok && len(values)%usualStep == 1 && float64(value) == math.Trunc(float64(value)) {
			return idOrValue(offset + i)
		}
	}
	return nil
}

func idOrValue(column int) error {
	return fmt.Errorf("column %d is a whole number, so it could be an id or a value; add a header such as id,e0,e1,… or remove the column", column+1)
}

func (f *layoutFinder) finish(l *layout, out *collector) error {
	if l == nil && f.numbered != nil {
		return fmt.Errorf("no embedding: no row follows the header in line %d", f.headerLine)
	}
	if l != nil && l.margin && out.rows == 1 {
		return errors.New("the row has an empty cell before its values, which could be a missing value or a margin; fill or remove it")
	}
	if l != nil && l.startsAtZero && l.integers == 1 && out.rows > minPlausible {
		return errors.New(`the first line is a bare 0, which could be a header or a value; remove it, or write it as "0.0"`)
	}
	return nil
}
