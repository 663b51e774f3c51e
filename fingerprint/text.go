package fingerprint

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	textForm      = "`x y degrees [type]`"
	maxTitleLines = 100
	digits        = "0123456789"
)

// textReader gathers the minutiae of a text, line by line.
type textReader struct {
	header   *header
	titles   int
	declared int // the count on a line of its own above the minutiae, if any
	minutiae []Minutia

	typed      bool // some line has a type
	mayBeShort int  // a line of three values whose last could be a type

	qualities   int  // lines whose angle is followed by what could be a quality
	graded      bool // one of those is too high for a type
	unexplained int  // the first line with a fourth number that is no type, and that no header names
}

func parseText(text string) ([][]Minutia, error) {
	var r textReader
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		if err := r.readLine(number, strings.TrimSuffix(line, "\n")); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	return [][]Minutia{r.minutiae}, nil
}

func (r *textReader) readLine(number int, line string) error {
	if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "#"); ok {
		// numpy writes its header as a comment, but a comment may also be prose about x and y.
		if h, _ := parseHeader(comment); h != nil && h.onlyKnownNames && len(r.minutiae) == 0 {
			r.header = h
		}
		return nil
	}
	if strings.TrimSpace(line) == "" {
		return nil
	}
	cells := splitRow(line, r.header)
	if strings.Join(cells, "") == "" {
		return nil
	}
	if len(r.minutiae) == 0 && r.header == nil && !looksLikeMinutia(cells) {
		return r.readTitle(line, cells)
	}
	if len(r.minutiae) == 0 && !strings.ContainsAny(line, digits) {
		return nil // units, under the header
	}
	if len(r.minutiae) == MaxMinutiae {
		return fmt.Errorf("too many minutiae: a file holds one print, of at most %d", MaxMinutiae)
	}
	columns, err := r.columns(number, cells)
	if err != nil {
		return err
	}
	if next := columns[2] + 1; next < len(cells) && isQuality(cells[next]) {
		r.qualities++
		r.graded = r.graded || !isType(cells[next])
	}
	var values [3]float64
	for i, column := range columns {
		var ok bool
		if values[i], ok = parseNumber(cells[column]); !ok {
			return fmt.Errorf("column %d (%s) is not a number", column+1, columnNames[i][0])
		}
	}
	m := Minutia{values[0], values[1], values[2]}
	r.minutiae = append(r.minutiae, m)
	if r.unexplained != 0 {
		return nil // these may not be the right columns, which finish will say
	}
	return m.check()
}

// looksLikeMinutia tells a first row, even a mistyped one, from a title.
func looksLikeMinutia(cells []string) bool {
	numbers := 0
	for _, cell := range cells[:min(3, len(cells))] {
		if _, ok := parseNumber(cell); ok {
			numbers++
		}
	}
	return numbers >= 2 && (numbers == 3 || cells[0] == "" || strings.ContainsAny(cells[0], digits))
}

func (r *textReader) readTitle(line string, cells []string) (err error) {
	if r.titles++; r.titles > maxTitleLines {
		return errors.New("still no minutiae: expected lines of " + textForm)
	}
	if count, ok := parseNumber(cells[0]); ok && len(cells) == 1 {
		if r.declared != 0 || !(count >= 0 && count <= MaxMinutiae) {
			return errors.New("a lone number that is not the count of minutiae: expected " + textForm)
		}
		r.declared = int(count)
		return nil
	}
	r.header, err = parseHeader(line)
	return err
}

// columns says which cells of a row hold x, y and the angle.
func (r *textReader) columns(number int, cells []string) ([3]int, error) {
	usual := [3]int{0, 1, 2}
	if h := r.header; h != nil && (h.columns != usual || len(cells) == h.width) {
		if len(cells) <= slices.Max(h.columns[:]) || (h.separator == ' ' && len(cells) != h.width) {
			return usual, fmt.Errorf("%d values under a header of %d columns", len(cells), h.width)
		}
		r.typed = r.typed || h.columns == usual && h.width > 3
		return h.columns, nil
	}
	switch {
	case len(cells) < 3:
		return usual, fmt.Errorf("too few values: %d, expected %s", len(cells), textForm)
	case len(cells) == 3:
		if len(cells[2]) == 1 && isType(cells[2]) {
			r.mayBeShort = number
		}
	case !isType(cells[3]):
		r.unexplained = cmp.Or(r.unexplained, number)
	default:
		r.typed = r.typed || cells[3] != ""
	}
	return usual, nil
}

func isType(cell string) bool {
	value, isNumber := parseNumber(cell)
	return !isNumber || value == 0 || value == 1 || value == 2 || value == 3
}

// convertXYT reads the rows as mindtct's if they are. Under a header, someone may have converted them already.
func (r *textReader) convertXYT() error {
	convert, hasQualities := xytConversion(r.minutiae), r.graded && r.qualities == len(r.minutiae)
	if convert == nil {
		return nil
	}
	switch h := r.header; {
	case h == nil && hasQualities:
		for i, m := range r.minutiae {
			r.minutiae[i] = convert(m)
		}
		r.unexplained = 0
	case h != nil && !h.saysDown && (hasQualities || h.hasNBISNames):
		return errHeaderOnXYT
	}
	return nil
}

func (r *textReader) finish() error {
	if err := r.convertXYT(); err != nil {
		return err
	}
	switch {
	case r.unexplained != 0:
		return fmt.Errorf("line %d: column 4 is not a type (0 to 3, or a word), so the others may not be x, y and degrees: "+
			"name the columns in a header row, and check that y runs down the image", r.unexplained)
	case len(r.minutiae) == 0:
		return errors.New("no minutiae: expected an ISO or ANSI record, binary or in base64, or lines of " + textForm)
	case r.declared != 0 && r.declared != len(r.minutiae):
		return fmt.Errorf("the file announces %d minutiae and holds %d", r.declared, len(r.minutiae))
	case r.typed && r.mayBeShort != 0:
		return fmt.Errorf("line %d: one value fewer than on other lines, and it is unclear which is missing", r.mayBeShort)
	case len(r.minutiae) >= MinMinutiae && !slices.ContainsFunc(r.minutiae, func(m Minutia) bool { return math.Abs(m.Degrees) > 6.3 }):
		return errors.New("every angle is within 2π, so they look like radians: give them in degrees")
	}
	return nil
}
