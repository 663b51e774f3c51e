package embedfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// delimiters are in order of preference. The comma is last because it may be the decimal mark.
const delimiters = "\t;| ,"

// sampleRecords is how many records of a table's head decide its delimiter.
const sampleRecords = 32

var (
	// decoration is a comment, a code fence, Excel's "sep=;", or the rule and the footer that psql prints.
	decoration = regexp.MustCompile(`^\s*(#|\x60{3}|(?i)sep=.?$|[-+=|: ]{3,}$|\(\d+( rows?\))?$)`)
	// decimalComma is one number written with a decimal comma.
	decimalComma = regexp.MustCompile(`^[-+−]?\d+,\d+([eE][-+]?\d+)?$`)
)

// records reads the rows of delimited text that hold anything.
type records struct {
	input *io.LimitedReader
	csv   *csv.Reader
	// padded says that the last record had empty cells after its last full one.
	padded bool
	// isData rescues a record whose first cell looks like decoration.
	isData func(first string) bool
}

func newRecords(r io.Reader, delimiter rune) *records {
	input := &io.LimitedReader{R: r}
	reader := csv.NewReader(input)
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.ReuseRecord = delimiter, -1, true, true
	reader.TrimLeadingSpace = delimiter != '\t' // it would swallow the tab after an empty cell
	return &records{input: input, csv: reader, isData: missing.MatchString}
}

// next returns the trimmed cells of a record up to its last full one, and its line.
func (r *records) next() ([]string, int, error) {
	for {
		r.input.N = headSize
		cells, err := r.csv.Read()
		if err != nil {
			return nil, 0, err
		}
		line, _ := r.csv.FieldPos(0)
		if r.input.N == 0 {
			return nil, 0, fmt.Errorf("line %d is longer than %d bytes, and %w", line, headSize, errTooLong)
		}
		end := 0
		for i := range cells {
			if cells[i] = strings.TrimSpace(cells[i]); cells[i] != "" {
				end = i + 1
			}
		}
		// "#" alone heads a column of row numbers, and "#N/A" is a spreadsheet's missing value.
		if end > 0 && (!decoration.MatchString(cells[0]) || r.isData(cells[0]) || cells[0] == "#" && r.csv.Comma != ' ') {
			r.padded = end < len(cells) && r.csv.Comma != ' '
			return cells[:end], line, nil
		}
	}
}

// chooseDelimiter returns the delimiter that finds the most values in a record.
func chooseDelimiter(head []byte) rune {
	lines := bytes.Fields(head[:min(len(head), 4096)])
	if len(lines) > minPlausible && !slices.ContainsFunc(lines[1:minPlausible], func(line []byte) bool { return !decimalComma.Match(line) }) &&
		bytes.Count(head[:min(len(head), 4096)], []byte("\n")) >= minPlausible {
		return ';' // one column with decimal commas
	}
	best, most := ',', 0
	for _, delimiter := range delimiters {
		sample := newRecords(bytes.NewReader(head), delimiter)
		for range sampleRecords {
			cells, _, err := sample.next()
			if err != nil {
				break
			}
			if n := countValues(cells); n > most {
				best, most = delimiter, n
			}
		}
	}
	return best
}

func countValues(cells []string) (n int) {
	for _, cell := range cells {
		if _, ok := parseCell(cell); ok {
			n++
		} else if list, err := parseListCell(cell, 0); err == nil {
			n += len(list.numbers)
		}
	}
	return n
}

func parseCell(cell string) (float32, bool) {
	if strings.Contains(cell, ",") && decimalComma.MatchString(cell) {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	return parseNumber(cell)
}

// parseListCell parses a cell that ends in a whole embedding, such as "[0.1, 0.2]".
func parseListCell(cell string, line int) (node, error) {
	start := strings.IndexAny(cell, "[{(")
	if start < 0 {
		return node{}, errNoList
	}
	if literalStart.MatchString(cell[:start+1]) {
		start = 0
	}
	return parseEmbedded(cell[start:], line)
}

var errNoList = errors.New("no embedding here: a list of numbers was expected")

// scanTable reads delimited text whose first bytes are head.
func scanTable(r io.Reader, head []byte, out *collector) error {
	table := newRecords(r, chooseDelimiter(head))
	var finder layoutFinder
	var columns *layout
	for {
		cells, line, err := table.next()
		if errors.Is(err, io.EOF) {
			return finder.finish(columns, out)
		}
		if err != nil {
			return err
		}
		if columns == nil {
			if columns, err = finder.consider(cells, table.padded, line); err != nil {
				return fmt.Errorf("line %d: %w", line, err)
			}
		}
		if columns != nil && !finder.repeatsHeader(cells) {
			if err := columns.emit(cells, line, out); err != nil {
				return err
			}
		}
	}
}
