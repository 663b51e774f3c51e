package report

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Table is text in rows and columns, for a terminal or a [Page]. Columns of figures align right.
type Table struct {
	Caption string // optional
	Header  []string
	Rows    [][]string
	below   map[int][]string // by row
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Below gives the cells of the last row a second, lesser line, such as their intervals.
func (t *Table) Below(cells ...string) {
	if t.below == nil {
		t.below = map[int][]string{}
	}
	t.below[len(t.Rows)-1] = cells
}

// SecondLine returns what [Table.Below] gave a cell.
func (t Table) SecondLine(row, column int) string {
	if column < len(t.below[row]) {
		return t.below[row][column]
	}
	return ""
}

// Absent is the cell for a figure that does not apply or was not measured.
const Absent = "-"

// Percent spells a fraction as a percentage with so many decimals, and NaN as [Absent].
func Percent(fraction float64, decimals int) string {
	if math.IsNaN(fraction) {
		return Absent
	}
	return fmt.Sprintf("%.*f%%", decimals, 100*fraction)
}

var figure = regexp.MustCompile(`^([-+<>≤≥~]? ?\d|-?$)`)

// Numeric reports whether a column holds only figures.
func (t Table) Numeric(column int) bool {
	for _, row := range t.Rows {
		if column < len(row) && !figure.MatchString(row[column]) {
			return false
		}
	}
	return true
}

// WriteText writes the table for a terminal, with control characters replaced.
func (t Table) WriteText(w io.Writer) error {
	rows := [][]string{t.Header}
	for i, row := range t.Rows {
		if rows = append(rows, row); t.below[i] != nil {
			rows = append(rows, t.below[i])
		}
	}
	widths := map[int]int{}
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], utf8.RuneCountInString(cell))
		}
	}
	for column := range len(widths) {
		if !t.Numeric(column) {
			widths[column] *= -1 // a negative width pads on the right
		}
	}
	var text strings.Builder
	if t.Caption != "" {
		text.WriteString(Printable(t.Caption) + "\n")
	}
	for _, row := range rows {
		var line string
		for column, cell := range row {
			line += fmt.Sprintf("%*s  ", widths[column], Printable(cell))
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// WriteText writes lines for a terminal, then each table after an empty line. Control characters are replaced.
func WriteText(w io.Writer, lines []string, tables ...Table) error {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(Printable(line) + "\n")
	}
	for _, table := range tables {
		text.WriteString("\n")
		if err := table.WriteText(&text); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// Printable replaces what would steer a terminal or reorder the text around it, and bytes that are not UTF-8.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
