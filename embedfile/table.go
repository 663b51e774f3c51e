package embedfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	decimalComma = regexp.MustCompile(`^[-+−]?\d+,\d+([eE][-+]?\d+)?$`)
	commaColumn  = regexp.MustCompile(`^(.*\n)?(-?\d+,\d+([eE][-+]?\d+)?\s*\n){16}`) // one value a line, with decimal commas
	decimal      = regexp.MustCompile(`\d\.\d|\.\.\.`)
	// fraction looks like a value, damaged or not, where a name or a row number would not.
	fraction  = regexp.MustCompile(`^[-+−(\[{]?\d*[.,]\d|\pN[.,．]\pN{3}`)
	lostValue = regexp.MustCompile(`^$|\pN[.,．]\pN`)
	// labelName heads a column that says whose row it is.
	labelName = regexp.MustCompile(`(?i)^(|#|unnamed.*|(.*[_ ])?(id|index|label|class|name|no|row|person|subject|user|identity))$`)
	// summaryName labels a row that is computed from the others, but cannot always be told by its values.
	summaryName  = regexp.MustCompile(`(?i)^((.* |sub-?)?(totals?|average)|sum|mean|avg|median):?$`)
	errNoNumbers = errors.New("no embedding: the rows are a header or text, not numbers; a long table must be pivoted")
)

// parseNumber lets NaN and infinity through, for core.CheckEmbedding to name.
func parseNumber(text string) (float32, bool) {
	// Going through float64 gives the float32 that NumPy and JavaScript make of the same text.
	number, err := strconv.ParseFloat(text, 64)
	if err != nil && (strings.Contains(text, "−") || strings.Contains(text, ",") && decimalComma.MatchString(text)) {
		number, err = strconv.ParseFloat(strings.Replace(strings.ReplaceAll(text, "−", "-"), ",", ".", 1), 64)
	}
	return float32(number), (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.Contains(text, "_") // "1_2" is a name
}

// parseCell lets a name stand before a list, as in "ann: [0.1, 0.2]".
func (c *collector) parseCell(text string, line int) node {
	if start := strings.IndexAny(text, "[{("); start > 0 && (text[start] != '(' || text[start-1] == ' ') { // not array(…)
		text = text[start:]
	}
	return (&parser{collector: c, line: line}).fromText(text)
}

func isList(cell node) bool {
	only := pick(cell.rows, 0)[0]
	return cell.rank > rankShort || errors.Is(only.err, errElided) || only.err == nil && len(only.values) > 1
}

// table says where delimited text keeps its embeddings.
type table struct {
	*collector
	header           record   // the last title
	titles, widest   int      // how many there are, and the cells in the widest
	first            []string // the cells of the first row of embeddings
	width            int      // cells in a full record
	values, identity []int    // their columns
	lists            bool     // one column holds whole embeddings
}

// scanTable reads delimited text whose first bytes are head.
func (c *collector) scanTable(r io.Reader, head []byte) error {
	// The comma is last because it may be the decimal mark.
	delimiter := bestDelimiter(head, "\t;| ,", ',', func(cells []string, delimiter rune) (values int) {
		for _, text := range cells {
			if cell := c.parseCell(text, 0); cell.isNumber {
				values++
			} else if cell.rows != nil && (len(cells) > 1 && delimiter != ' ' || strings.ContainsAny(text, "[{(")) {
				values += len(cell.rows[0].values) // but not a whole line that has another delimiter
			}
		}
		return values
	})
	if commaColumn.Match(head) && bytes.Contains(head, []byte("\n-")) {
		delimiter = ';'
	}
	t := &table{collector: c}
	err := eachRecord(r, head, delimiter, t.take)
	if err == nil && t.first == nil && t.titles > 0 {
		return errNoNumbers
	}
	return err
}

func (t *table) take(r record) error {
	if t.first == nil && !t.isData(r.cells) {
		t.header, t.widest = record{slices.Clone(r.cells), r.line}, max(t.widest, len(r.cells))
		if t.titles++; t.titles > maxTitleRows {
			return fmt.Errorf("line %d: %w", r.line, errNoNumbers)
		}
		return nil
	} else if t.first == nil {
		if err := t.findLayout(r); err != nil {
			return fmt.Errorf("line %d: %w", r.line, err)
		}
	}
	if slices.Equal(r.cells, t.header.cells) { // the header comes again in files that were joined
		return nil
	}
	label := strings.Join(pick(r.cells, t.identity...), " ")
	if t.lists {
		return t.addNode(t.parseCell(pick(r.cells, t.values...)[0], r.line), label)
	}
	values, err := t.parse(r.cells)
	return t.add(row{values: values, label: label, line: r.line, err: err})
}

// isData tells the first row of embeddings, even a damaged one, from a title or a header.
func (t *table) isData(cells []string) bool {
	full, values := 0, 0
	for _, text := range cells {
		cell := t.parseCell(text, 0)
		if full += min(len(text), 1); isList(cell) || len(decimal.FindAllString(text, minPlausible)) == minPlausible {
			return true
		} else if cell.isNumber || fraction.MatchString(text) || missing.MatchString(text) {
			values++
		}
	}
	// Numbers that count the columns are pandas' header.
	numbered := findSeries(cells, "")
	counts := len(numbered.places) == values && slices.IsSorted(numbered.places) && len(cells) > 1 &&
		(distinct(cells) >= minPlausible || numbered.first == 0 && numbered.err == nil)
	return 2*values > full && !counts
}

// findLayout goes by Options.Column, or else by numbered names, by a cell that holds a list, or by the run of numbers.
func (t *table) findLayout(first record) (err error) {
	header := slices.Clip(t.header.cells)
	if len(first.cells) == len(header)+1 && !fraction.MatchString(first.cells[0]) && 2*len(findSeries(header, "").places) > len(header) {
		header = slices.Insert(header, 0, "") // R writes no name above the row names
	}
	t.first, t.width = slices.Clone(first.cells), max(len(first.cells), len(header))
	t.identity, t.values = findColumns(t.Identity, header, t.width), findColumns(t.Column, header, t.width)
	if t.identity != nil {
		// Where the column that is headed "1" holds values, the flag means the first column.
		if value, _ := parseNumber(pick(t.first, t.identity...)[0]); !isWhole(value) {
			t.identity = findColumns(t.Identity, nil, t.width)
		}
	}
	cells, names := make([]node, t.width), make([]string, t.width)
	for _, i := range where(t.width, func(i int) bool { return !slices.Contains(t.identity, i) }) {
		cells[i], names[i] = t.parseCell(pick(t.first, i)[0], first.line), pick(header, i)[0]
		cells[i].name = cmp.Or(names[i], fmt.Sprint("column ", i+1))
	}
	// A box or a thumbnail may stand beside a long run of numbers.
	numbers := len(where(t.width, func(i int) bool { return cells[i].isNumber }))
	byName := func(i int) bool { return !cells[i].isNumber && embeddingName.MatchString(cells[i].name) }
	lists := prefer(where(t.width, func(i int) bool {
		return cells[i].rank >= rankLong || numbers < minPlausible && (isList(cells[i]) || byName(i))
	}), byName)
	lists = prefer(prefer(lists, func(i int) bool { return cells[i].rank >= rankLong }), func(i int) bool { return cells[i].rank > rankShort })
	switch numbered := findSeries(names, t.Column); {
	case t.values != nil:
		t.lists = len(t.values) == 1 && !cells[t.values[0]].isNumber
	case t.Column != "" && !numbered.wanted:
		return fmt.Errorf("the table has no column %.40q", t.Column)
	case numbered.wanted || len(numbered.places) >= minPlausible || lists == nil && len(numbered.places) > 1 && 2*len(numbered.places) > len(header):
		t.values, err = numbered.places, numbered.err
	case lists != nil:
		best := onlyOne(pick(cells, lists...))
		t.values, t.lists, err = prefer(lists, func(i int) bool { return cells[i].name == best.name })[:1], true, pick(best.rows, 0)[0].err
	default:
		err = t.findRun(cells, header)
	}
	// A last title that is empty where the values start, or holds values, is a damaged row. Skipping it would shift the others.
	damaged := t.loose && len(header) == t.width && t.width > 2 && slices.ContainsFunc(header, fraction.MatchString)
	if err == nil && (damaged || missing.MatchString(pick(header, t.values[0])[0]) || t.values[0] >= len(header) && t.widest >= t.width) {
		return fmt.Errorf("the row before, in line %d, has no embedding; fill or remove it", t.header.line)
	}
	return err
}

// findRun takes the run of numbers in the first row for the values, and the text on either side for labels.
func (t *table) findRun(cells []node, header []string) error {
	headed := len(header) == len(t.first) && len(header) > 2 // of two columns, one may be the index of a Series
	run := where(len(t.first), func(i int) bool {
		isLabel := headed && labelName.MatchString(header[i])
		return fraction.MatchString(cells[i].text) || (cells[i].isNumber || missing.MatchString(cells[i].text)) && !isLabel
	})
	if run == nil {
		return errors.New("every column is headed as a label\nhint: --column FIRST-LAST picks the embedding's columns")
	}
	start, end := run[0], run[len(run)-1]+1
	t.values = where(end, func(i int) bool { return i >= start })
	t.loose = true
	t.margin = start > 0 && lostValue.MatchString(t.first[start-1]) || end < t.width && lostValue.MatchString(pick(t.first, end)[0])
	if end-start == 1 && (len(t.first) > 1 || t.width > 1 && t.first[0] == "0") {
		return errors.New(longTable + "\nhint: --column NUMBER reads one column as one embedding")
	}
	return nil
}

func (t *table) parse(cells []string) ([]float32, error) {
	first, last := slices.Min(t.values), slices.Max(t.values)
	if len(cells) > t.width || len(cells) <= last {
		return nil, fmt.Errorf("%d columns, where the table has %d", len(cells), t.width)
	} else if t.rows > 0 && slices.ContainsFunc(slices.Concat(cells[:first], cells[last+1:]), summaryName.MatchString) {
		return nil, errors.New("the row is named as a total or an average of the others; remove it, or rename it if it is an embedding")
	}
	values := make([]float32, len(t.values))
	for index, column := range t.values {
		value, isNumber := parseNumber(cells[column])
		if values[index] = value; !isNumber {
			return nil, fmt.Errorf("the value at index %d (column %d) is empty, left out or not a number", index, column+1)
		}
	}
	return values, nil
}
