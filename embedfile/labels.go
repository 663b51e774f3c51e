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
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/faceveil/faceveil/internal/textfile"
)

var (
	// labelsLiteral asks for more than a bracket, which could start a name.
	labelsLiteral = regexp.MustCompile(`^(\s|(//|\x60).*\n)*(array\()?(\[\s*["'\d{]|\{\s*["'])`)
	afterPhoto    = regexp.MustCompile(`(?i)\.(jpe?g|png|bmp|pgm) +\S`)
	bareNumber    = regexp.MustCompile(`(?m)^ *\d+ | \d+\s*$`)
	personHeader  = regexp.MustCompile(`(?i)^(pid|(identity|person|subject|user)[_ ]?(id|name)?)$`)
	fileHeader    = regexp.MustCompile(`(?i)file|path|image|img|photo`)
	// labelsHeader names a column that may say whose row it is.
	labelsHeader = regexp.MustCompile(`(?i)^(.*[_ #])?(labels?|(file|user|image)?(names?|paths?)|(p|person|subject|user)?ids?|` +
		`identity|identities|person|people|subject|class|user|target|file|image|img|photo|identity/sample)[,;]*$`)
	noLabel   = regexp.MustCompile(`^(|#?N/A|n/a|NA|NaN|nan|null|NULL|None|\\N)$`)                   // in this case only: Na and Nan are names
	typeset   = strings.NewReplacer("’", "'", "‘", "'", "–", "-", "‐", "-", "‑", "-", "\u2800", " ") // the last is a blank of braille
	splitName = regexp.MustCompile(`(?i)^(train|training|test|val|valid|validation|dev|gallery|probes?|query|enroll?|verify)$`)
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
		return o.parseLabels(data, len(file.Embeddings))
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
		if afterPhoto.Match(start) || err != nil && o.Identity != "" || distinct(identities) == rows && bareNumber.Match(start) {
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
	// pandas heads its index with nothing, and a Series with 0. A line that has somebody's label is no header,
	// unless --identity 0, which is no column's number, says that it is.
	surplus := max(len(sheet)-rows, 0)
	header := sheet[max(surplus-1, 0)].cells
	headed := slices.ContainsFunc(header, func(cell string) bool {
		isLabel := func(r record) bool { return foldersOf(r.cells[0])[0] == cell || slices.Contains(r.cells, cell) }
		asSurplus := cell == "" || len(header) == 1 && (cell == "0" || cell[0] == '#') || named(cell, o.Identity)
		return (labelsHeader.MatchString(cell) || surplus > 0 && asSurplus) && (o.Identity == "0" || !slices.ContainsFunc(sheet[max(surplus, 1):], isLabel))
	})
	if headed && surplus > 0 {
		return o.fromColumns(header, sheet[surplus:])
	} else if headed {
		return nil, fmt.Errorf("the first line looks like a header, which leaves %d labels for %d embeddings", len(sheet)-1, rows)
	} else if len(sheet) != rows {
		return nil, fmt.Errorf(countFault+identityHint, len(sheet), rows)
	}
	return o.fromColumns(nil, sheet)
}

// fromColumns takes the only column that puts rows together, or the one that is headed as a person.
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
	likely, known := prefer(columns, func(i int) bool { return labelsHeader.MatchString(pick(header, i)[0]) }), false
	for _, column := range prefer(columns, func(i int) bool { return personHeader.MatchString(pick(header, i)[0]) }) {
		switch identities, err := identitiesIn(column); {
		case err != nil:
			return nil, fmt.Errorf("column %d, which --identity can pass over: %w", column+1, err)
		case distinct(identities) == 1 || distinct(identities) == len(sheet): // row numbers, files' names
			continue
		case found != nil && !groupAlike(found, identities):
			return nil, errors.New("several columns could name the person" + identityHint + ", or 1-2 for two together")
		case found == nil || isDigits(found[0]): // a name serves the groups' file better than a number
			found = identities
		}
		known = known || slices.Contains(likely, column)
	}
	if !known {
		return nil, errors.New("no column is known to name one person in several rows" + identityHint)
	}
	return found, nil
}

// labelAmong returns the member of a JSON object that holds its label or labels, or nothing if several could.
func labelAmong(members []node) node {
	found := slices.DeleteFunc(slices.Clone(members), func(m node) bool { return fileHeader.MatchString(m.name) })
	found = prefer(prefer(found, func(m node) bool { return personHeader.MatchString(m.name) }), func(m node) bool { return m.texts != nil })
	if len(found) == 1 && (labelsHeader.MatchString(found[0].name) || len(members) == 1 && found[0].texts != nil) {
		return found[0]
	}
	return node{}
}

// identitiesOf takes the person out of each label. It refuses "Ann" beside "ann": were they one person, their pairs
// would count as false matches.
func (o Options) identitiesOf(labels []string, rows int) ([]string, error) {
	if len(labels) != rows {
		return nil, fmt.Errorf(countFault+identityHint, len(labels), rows)
	}
	paths, depth := make([][]string, len(labels)), 0
	for i, label := range labels {
		paths[i] = foldersOf(label)
		if depth = max(depth, len(paths[i])); noLabel.MatchString(visible(label)) || depth > maxDepth {
			return nil, fmt.Errorf("label %d is empty, marks a missing value, or has over %d folders; correct it%s", i+1, maxDepth, identityHint)
		}
	}
	names := func(levels ...int) (names []string) {
		for _, path := range paths {
			names = append(names, strings.Join(pick(path, levels...), "/"))
		}
		return names
	}
	levels := findColumns(cmp.Or(o.IdentityFolder, fmt.Sprint("1-", depth)), nil, depth)
	if levels == nil {
		return nil, fmt.Errorf("--identity-folder must be a number from 1 to %d, or a range of them", depth)
	} else if o.IdentityFolder == "" {
		// Folders that all labels share say nothing. The others have one reading if they group the rows alike.
		levels = prefer(levels, func(level int) bool { return distinct(names(level)) > 1 })
		last := names(levels[len(levels)-1])
		onlySplits := !slices.ContainsFunc(last, func(name string) bool { return !splitName.MatchString(name) })
		if onlySplits || slices.ContainsFunc(levels, func(level int) bool { return !groupAlike(names(level), last) }) {
			return nil, fmt.Errorf("the labels' paths do not show which folder is the person, as with person/video/frame and train/person/file\n"+
				"hint: --identity-folder gives its number: %d for the first in which labels differ, and so on", levels[0]+1)
		}
		levels = levels[len(levels)-1:]
	}
	identities, seen := names(levels...), map[string]int{}
	for i, identity := range identities {
		if identity == "" {
			return nil, fmt.Errorf("label %d has no identity before its slash", i+1)
		} else if earlier, known := seen[folded(identity)]; known && identities[earlier] != identity {
			return nil, fmt.Errorf("labels %d and %d differ only in letter case; spell one person alike, or two people apart", earlier+1, i+1)
		}
		seen[folded(identity)] = i
	}
	return identities, nil
}

// foldersOf drops the sample, so that the paths of photos serve as labels. A label without a slash is its own folder.
func foldersOf(label string) []string {
	parts := strings.Split(strings.ReplaceAll(label, `\`, "/"), "/")
	for i, part := range parts {
		parts[i] = visible(part)
	}
	return parts[:max(1, len(parts)-1)]
}

// visible is the one spelling of all that look the same: names of folders on the Mac have their accents apart,
// and text from a web page has spaces that do not break, or have no width.
func visible(text string) string {
	if !utf8.ValidString(text) { // under any code page, different names stay different
		text, _ = charmap.Windows1252.NewDecoder().String(text)
	}
	return strings.Join(strings.Fields(norm.NFKC.String(strings.Map(func(r rune) rune {
		if !unicode.IsSpace(r) && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, typeset.Replace(text)))), " ")
}

func folded(text string) string { return strings.ToLower(visible(text)) }

func distinct(names []string) int { return len(slices.Compact(slices.Sorted(slices.Values(names)))) }

// groupAlike reports whether two ways to name the rows put the same ones together.
func groupAlike(a, b []string) bool {
	pairs := map[[2]string]bool{}
	for i := range a {
		pairs[[2]string{a[i], b[i]}] = true
	}
	return len(pairs) == distinct(a) && len(pairs) == distinct(b)
}
