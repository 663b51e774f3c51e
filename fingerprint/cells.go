package fingerprint

import (
	"encoding/csv"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// separators are tried in this order, because a comma may also be a decimal mark.
const separators = "\t;|,"

// yDown names the column of y in a table that could be taken for an NBIS .xyt.
const yDown = "y_down"

var (
	columnNames = [3][]string{
		{"x"}, {"y", yDown}, {"degrees", "degree", "deg", "angle", "theta", "θ", "direction", "dir", "orientation"},
	}
	otherColumnNames = []string{"", "type", "quality", "id", "index"}
	unitsInName      = regexp.MustCompile(`\s*(\(.*?\)|\[.*?\]|_(px|deg|degrees)\b)`)
)

// header is a row that names the columns.
type header struct {
	columns        [3]int // of x, y and the angle
	width          int
	separator      rune
	onlyKnownNames bool
	saysDown       bool
	hasNBISNames   bool
}

// parseHeader returns nil for a line that is only a title.
func parseHeader(line string) (*header, error) {
	line = unitsInName.ReplaceAllString(strings.ToLower(line), "")
	h := &header{separator: separatorOf(line), onlyKnownNames: true}
	names := split(line, h.separator)
	h.width, h.saysDown = len(names), slices.Contains(names, yDown)
	h.hasNBISNames = slices.Contains(names, "theta") || slices.Contains(names, "quality")
	for i, synonyms := range columnNames {
		h.columns[i] = slices.IndexFunc(names, func(name string) bool { return slices.Contains(synonyms, name) })
	}
	if h.columns[0] < 0 || h.columns[1] < 0 {
		return nil, nil
	}
	if h.columns[2] < 0 {
		return nil, errors.New("the header names x and y but no angle: call that column `degrees`")
	}
	for i, name := range names {
		known := slices.Contains(h.columns[:], i) || slices.Contains(otherColumnNames, name)
		h.onlyKnownNames = h.onlyKnownNames && known
	}
	return h, nil
}

// splitRow returns the cells of a line below the header, which may be nil.
func splitRow(line string, h *header) []string {
	if h != nil && h.separator != ' ' && strings.ContainsRune(line, h.separator) {
		return split(line, h.separator)
	}
	notNumber := func(cell string) bool { _, ok := parseNumber(cell); return !ok }
	if cells := split(line, ' '); len(cells) >= 3 && !slices.ContainsFunc(cells[:3], notNumber) {
		return cells
	}
	return split(line, separatorOf(line))
}

func separatorOf(line string) rune {
	for _, separator := range separators {
		if strings.ContainsRune(line, separator) {
			return separator
		}
	}
	return ' '
}

func split(line string, separator rune) []string {
	cells := strings.Fields(line)
	if separator != ' ' {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes = separator, true
		cells, _ = reader.Read() // with lazy quotes, every line is a record
	}
	for i, cell := range cells {
		cells[i] = strings.Trim(strings.TrimSpace(cell), `"'`)
	}
	return cells
}

var numberSpellings = strings.NewReplacer(",", ".", "−", "-", "°", "")

func parseNumber(cell string) (float64, bool) {
	if value, err := strconv.ParseFloat(cell, 64); err == nil {
		return value, true
	}
	value, err := strconv.ParseFloat(numberSpellings.Replace(cell), 64)
	return value, err == nil && !strings.HasSuffix(cell, ",")
}
