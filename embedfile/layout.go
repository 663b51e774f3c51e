package embedfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// summaryName labels a row that a spreadsheet or pandas computes from those above it.
var summaryName = regexp.MustCompile(`(?i)^((.* |sub-?)?(totals?|average)|sum|mean|avg|median):?$`)

// layout says where a table keeps its embeddings.
type layout struct {
	values []int // the columns of the values, or the one column of lists
	lists  bool
	width  int   // cells in a full record
	labels []int // columns taken for labels only because their first cell is text
	row    []float32

	// A column that starts with a bare 0 and has no other integer may start with pandas' header.
	startsAtZero bool
	integers     int
	// An empty first cell is a margin only if further rows have one too.
	margin bool
}

func (l *layout) emit(cells []string, line int, out *collector) error {
	if l.lists {
		return l.emitList(cells, line, out)
	}
	fail := func(err error) error { return fmt.Errorf("line %d (row %d): %w", line, out.rows+1, err) }
	first, last := slices.Min(l.values), slices.Max(l.values)
	if len(cells) > l.width || len(cells) <= last {
		return fail(fmt.Errorf("%d columns, where the table has %d", len(cells), l.width))
	}
	if out.rows > 0 && slices.ContainsFunc(slices.Concat(cells[:first], cells[last+1:]), summaryName.MatchString) {
		return fail(errors.New("the row is named as a total or an average of the others; remove it, or rename it if it is an embedding"))
	}
	for _, column := range l.labels {
		if column < len(cells) && fraction.MatchString(cells[column]) {
			return fail(fmt.Errorf("column %d holds a value here, but not in the first row", column+1))
		}
	}
	l.row = l.row[:0]
	for index, column := range l.values {
		value, ok := parseCell(cells[column])
		switch {
		case !ok && (slices.Contains(cells, "...") || slices.Contains(cells, "…")):
			return fail(errElided)
		case !ok:
			return fail(fmt.Errorf("the value at index %d (column %d) is empty or not a number", index, column+1))
		}
		l.row = append(l.row, value)
	}
	if l.startsAtZero && integer.MatchString(cells[0]) {
		l.integers++
	}
	return out.add(l.row, line)
}

func (l *layout) emitList(cells []string, line int, out *collector) error {
	cell := ""
	if l.values[0] < len(cells) {
		cell = cells[l.values[0]]
	}
	list, err := parseListCell(cell, line)
	if errors.Is(err, errNoList) {
		return fmt.Errorf("line %d (row %d): %w", line, out.rows+1, err)
	}
	if err != nil {
		return err
	}
	return emitRecord(list, out)
}
