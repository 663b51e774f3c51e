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

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// decoration is a comment, a code fence, Excel's "sep=;", or the rule and the footer that psql prints.
var decoration = regexp.MustCompile(`^(#( |$|-?\d+\.\d)|\x60{3}|(?i)sep=.?$|[-+=|: ]{3,}$|\(\d+( rows?\))?$)`)

// record is a row of delimited text: its trimmed cells up to the last full one.
type record struct {
	cells []string
	line  int
}

// eachRecord visits the rows that hold anything in a text that starts with head, until visit fails. The cells are valid only during the call.
func eachRecord(r io.Reader, head []byte, delimiter rune, visit func(record) error) error {
	if bytes.IndexByte(head, '\n') < 0 { // spreadsheets on the Mac can still end lines with a bare return
		isReturn := runes.Predicate(func(r rune) bool { return r == '\r' }) // mapping all runes would damage a legacy code page
		r = transform.NewReader(r, runes.If(isReturn, runes.Map(func(rune) rune { return '\n' }), nil))
	}
	input := &io.LimitedReader{R: r}
	reader := csv.NewReader(input)
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.ReuseRecord = delimiter, -1, true, true
	reader.TrimLeadingSpace = delimiter != '\t' // it would swallow the tab after an empty cell
	for {
		input.N = headSize
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		end := 0
		for i := range cells {
			if cells[i] = strings.TrimSpace(cells[i]); cells[i] != "" {
				end = i + 1
			}
		}
		// A first cell such as "#" or "---" may also head or name a row.
		skip := end == 0 || (cells[0] == "" || decoration.MatchString(cells[0])) && decoration.MatchString(strings.Join(cells[:end], string(delimiter)))
		if input.N == 0 {
			err = fmt.Errorf("line %d is longer than %d bytes", line, headSize)
		} else if !skip {
			err = visit(record{cells[:end], line})
		}
		if err != nil {
			return err
		}
	}
}

// bestDelimiter returns the delimiter under which the first records score the most, if that is above 0.
func bestDelimiter(text []byte, delimiters string, otherwise rune, score func(cells []string, delimiter rune) int) rune {
	best, most, sample := otherwise, 0, text[:min(len(text), sampleSize)]
	for _, delimiter := range delimiters {
		total := 0
		_ = eachRecord(bytes.NewReader(sample), text, delimiter, func(r record) error { // the reading proper reports faults
			total += score(r.cells, delimiter)
			return nil
		})
		if total > most {
			best, most = delimiter, total
		}
	}
	return best
}

// readSheet returns a table of text with at most so many records. Names hold spaces, so the caller says what parts
// the cells if no tab, semicolon, bar or comma does.
func readSheet(text []byte, otherwise rune, limit int) (sheet []record, err error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("this is binary data, not text; save a sheet as CSV")
	}
	delimiter := bestDelimiter(text, "\t;|,", otherwise, func(cells []string, _ rune) int { return 4*min(len(cells)-1, 1) - 1 })
	err = eachRecord(bytes.NewReader(text), text, delimiter, func(r record) error {
		if sheet = append(sheet, record{slices.Clone(r.cells), r.line}); len(sheet) > limit {
			return fmt.Errorf("more than %d lines", limit)
		} else if strings.Contains(strings.Join(r.cells, ""), "\n") {
			return fmt.Errorf("line %d: a cell runs over several lines; close its quotation mark, or join them", r.line)
		}
		return nil
	})
	return sheet, err
}
