package embedfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/faceveil/faceveil/internal/textfile"
)

var (
	// labelsLiteral asks for more than a bracket, which could start a name.
	labelsLiteral = regexp.MustCompile(`^(\s|(//|\x60).*\n)*(array\()?(\[\s*["'\d{]|\{\s*["'])`)
	afterPhoto    = regexp.MustCompile(`(?i)\.(jpe?g|png|bmp|pgm) +\S`)
	// labelsHeader names a column that may say whose row it is.
	labelsHeader = regexp.MustCompile(`(?i)^(.*[_ #])?(labels?|(file|user|image)?(names?|paths?)|ids?|identity|identities|person|people|subject|class|user|target|file|image|photo|identity/sample)[,;]*$`)
)

// ReadLabeled is Read with identities. Without a labelsPath, they are in the embeddings' file, where o.Identity says.
func (o Options) ReadLabeled(embeddingsPath, labelsPath string) (file File, err error) {
	first := o
	if first.labeled = true; labelsPath != "" {
		first.Identity = ""
	}
	if file, err = first.Read(embeddingsPath, MaxValues); err != nil || labelsPath == "" {
		return file, err
	}
	file.Identities, err = textfile.Parse(labelsPath, maxLabelsFile, func(data []byte) ([]string, error) {
		identities, err := o.parseLabels(data, len(file.Embeddings))
		if err != nil {
			if _, other := o.parseLabels(data, len(file.Embeddings[0])); other == nil {
				err = errors.New("there is a label for each column, so the embeddings look transposed; save one a row")
			}
		}
		return identities, err
	})
	return file, err
}

func (o Options) parseLabels(data []byte, rows int) (labels []string, err error) {
	switch start := data[:min(len(data), 1<<10)]; {
	case bytes.HasPrefix(start, []byte(npyMagic)):
		labels, err = readNPYLabels(bufio.NewReader(bytes.NewReader(data)), rows)
	case labelsLiteral.Match(start):
		p := parser{collector: &collector{Options: o}, line: 1, inLabels: true}.start(bytes.NewReader(data))
		for n := (node{}); p.token != nil && err == nil; {
			if n, err = p.value(nil); n.texts == nil || labels != nil || p.token != nil { // one of several records
				n.texts = []string{n.text}
			}
			labels = append(labels, n.texts...)
		}
	default:
		// Names hold spaces, so spaces part columns only after a photo's name, or where numbers make every line differ.
		identities, err := o.fromSheet(data, '\x1f', rows)
		if afterPhoto.Match(start) || err != nil && o.Identity != "" || distinct(identities) == rows && bytes.ContainsAny(start, "123456789") {
			return o.fromSheet(data, ' ', rows)
		}
		return identities, err
	}
	identities, invalid := o.identitiesOf(labels, rows)
	return identities, cmp.Or(err, invalid)
}

func (o Options) fromSheet(data []byte, otherwise rune, rows int) ([]string, error) {
	sheet, err := readSheet(data, otherwise, rows+maxTitleRows)
	if err != nil || len(sheet) == 0 {
		return nil, cmp.Or(err, errors.New("the file has no labels"))
	}
	// pandas heads its index with nothing, and a Series with 0. A line that has somebody's label is no header.
	surplus := max(len(sheet)-rows, 0)
	header := sheet[max(surplus-1, 0)].cells
	headed := slices.ContainsFunc(header, func(cell string) bool {
		return (labelsHeader.MatchString(cell) || surplus > 0 && (cell == "" || len(header) == 1 && (cell == "0" || cell[0] == '#') || named(cell, o.Identity))) &&
			!slices.ContainsFunc(sheet[max(surplus, 1):], func(r record) bool { return foldersOf(r.cells[0])[0] == cell || slices.Contains(r.cells, cell) })
	})
	if headed && surplus > 0 {
		return o.fromColumns(header, sheet[surplus:])
	} else if headed {
		return nil, fmt.Errorf("the first line looks like a header, which leaves %d labels for %d embeddings", len(sheet)-1, rows)
	} else if len(sheet) != rows {
		return nil, fmt.Errorf("%d labels for %d embeddings; write one line a row%s", len(sheet), rows, identityHint)
	}
	return o.fromColumns(nil, sheet)
}

// fromColumns takes the column that puts rows together. Row numbers and files' names put none together.
func (o Options) fromColumns(header []string, sheet []record) (found []string, _ error) {
	width := min(len(slices.MaxFunc(sheet, func(a, b record) int { return len(a.cells) - len(b.cells) }).cells), maxAttributes)
	identitiesIn := func(columns ...int) (labels []string, _ error) {
		for _, r := range sheet {
			labels = append(labels, strings.Trim(strings.Join(pick(r.cells, columns...), " "), ",;"))
		}
		return o.identitiesOf(labels, len(sheet))
	}
	columns := findColumns(cmp.Or(o.Identity, fmt.Sprint("1-", width)), header, width)
	if columns == nil {
		return nil, fmt.Errorf("the labels have no column %.40q", o.Identity)
	} else if o.Identity != "" || width == 1 {
		return identitiesIn(columns...)
	}
	for _, column := range prefer(columns, func(i int) bool { return labelsHeader.MatchString(pick(header, i)[0]) }) {
		switch identities, err := identitiesIn(column); {
		case err != nil:
			return nil, fmt.Errorf("column %d, which --identity can pass over: %w", column+1, err)
		case distinct(identities) == 1 || distinct(identities) == len(sheet):
		case found != nil && !groupAlike(found, identities):
			return nil, errors.New("several columns could name the person" + identityHint + ", or 1-2 for two together")
		case found == nil || strings.Trim(found[0], "0123456789") == "": // a name serves the groups' file better than a number
			found = identities
		}
	}
	if found == nil {
		return nil, errors.New("no column is known to name one person in several rows" + identityHint)
	}
	return found, nil
}
