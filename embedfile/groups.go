package embedfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/faceveil/faceveil/internal/textfile"
)

const (
	maxGroupsFile = 16 << 20
	maxAttributes = 100
	maxGroups     = 1000
	groupsAdvice  = "write a header such as identity,sex,age and then one line a person"
)

var (
	identityHeader = regexp.MustCompile(`(?i)^(labels?|names?|ids?|identity|identities|person|people|subject)$`)
	// unknownValue leaves out "none" and "NA", which can be real values.
	unknownValue = regexp.MustCompile(`^(|#?n/a|nan|null)$`)
)

// ReadGroups reads a table of people: the identity, then a column for each attribute, under a header. It returns the
// members of each group, such as "sex=female", among the given identities. Letter case does not count, and an empty
// cell puts a person in no group.
func ReadGroups(path string, identities []string) (map[string][]string, error) {
	return textfile.Parse(path, maxGroupsFile, func(text []byte) (map[string][]string, error) { return parseGroups(text, identities) })
}

// foldSpelling also joins accents to their letters: names of folders on the Mac have them apart, and sheets do not.
func foldSpelling(text string) string { return foldCase(norm.NFKC.String(text)) }

// roster finds identities by their folded spelling.
type roster map[string]string

// key is the folded identity in a cell, which may be a whole label with its sample.
func (r roster) key(cell string) string {
	if person := identityOf(foldSpelling(cell)); !r.has(foldSpelling(cell)) && r.has(person) {
		return person
	}
	return foldSpelling(cell)
}

func (r roster) has(key string) bool { return r[key] != "" }

func (r roster) lists(cell string) bool { return r.has(r.key(cell)) }

func parseGroups(text []byte, identities []string) (map[string][]string, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("this is binary data, not a table of text; save the sheet as CSV")
	}
	people := roster{}
	for _, identity := range identities {
		people[foldSpelling(identity)] = identity
	}
	open := func(delimiter rune) *records {
		var r io.Reader = bytes.NewReader(text)
		if !bytes.ContainsRune(text, '\n') {
			r = returnsAsNewlines{r}
		}
		table := newRecords(r, delimiter)
		table.isData = people.lists
		return table
	}
	delimiter := groupsDelimiter(open)
	header, err := findGroupsHeader(open(delimiter), people)
	if err != nil {
		return nil, err
	}
	groups, err := header.readMembers(open(delimiter), people)
	if errors.Is(err, errNobody) && len(identities) > 0 {
		err = fmt.Errorf("%w, such as %q; %s", err, identities[0], groupsAdvice)
	}
	return groups, err
}

// groupsDelimiter returns the delimiter that splits the most of the first records. Values may hold spaces, so a space
// serves only if nothing else does.
func groupsDelimiter(open func(delimiter rune) *records) rune {
	best, most := ' ', 0
	for _, delimiter := range strings.ReplaceAll(delimiters, " ", "") {
		table, split := open(delimiter), 0
		for range sampleRecords {
			if cells, _, err := table.next(); err == nil && (len(cells) > 1 || table.padded) {
				split++
			}
		}
		if split > most {
			best, most = delimiter, split
		}
	}
	return best
}

type groupsHeader struct {
	names    []string
	line     int
	identity int  // its column
	named    bool // that column's name says so, which proves that the line is a header
}

// findGroupsHeader passes over titles. The header is the record that names a column of identities or, failing that,
// the first of the widest that come before anyone's record.
func findGroupsHeader(table *records, people roster) (header groupsHeader, err error) {
	for range sampleRecords {
		cells, line, err := table.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return header, err
		}
		if people.lists(cells[0]) {
			break
		}
		column := slices.IndexFunc(cells, identityHeader.MatchString)
		if len(cells) > len(header.names) || len(cells) == len(header.names) && column >= 0 && !header.named {
			header = groupsHeader{groupWords(cells), line, max(column, 0), column >= 0}
		}
	}
	switch {
	case len(header.names) < 2:
		return header, errors.New("there is no header that names an attribute; " + groupsAdvice)
	case len(header.names) > 1+maxAttributes:
		return header, fmt.Errorf("line %d: more than %d attributes; %s", header.line, maxAttributes, groupsAdvice)
	}
	return header, nil
}

func groupWords(cells []string) (names []string) {
	for _, cell := range cells {
		names = append(names, groupWord(cell))
	}
	return names
}

// groupWord is the one spelling of an attribute or a value, fit to be printed.
func groupWord(cell string) string {
	return strings.Join(strings.FieldsFunc(foldSpelling(cell), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

var errNobody = errors.New("no line names a person of the labels")

func (h groupsHeader) readMembers(table *records, people roster) (map[string][]string, error) {
	type fact struct{ person, attribute string }
	type source struct {
		value string
		line  int
	}
	facts, groups, found := map[fact]source{}, map[string][]string{}, false
	for {
		cells, line, err := table.next()
		switch {
		case errors.Is(err, io.EOF) && !found:
			return nil, errNobody
		case errors.Is(err, io.EOF) && len(groups) == 0:
			return nil, errors.New("every attribute is empty for the people of the labels")
		case errors.Is(err, io.EOF):
			return groups, nil
		case err != nil:
			return nil, err
		case line <= h.line:
			continue
		case slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, "\n") }):
			return nil, fmt.Errorf("line %d: a cell runs over several lines; close its quotation mark, or join them", line)
		case len(cells) > len(h.names):
			return nil, fmt.Errorf("line %d has %d columns, and the header on line %d has %d", line, len(cells), h.line, len(h.names))
		case len(cells) <= h.identity || cells[h.identity] == "":
			return nil, fmt.Errorf("line %d has no identity in column %d", line, h.identity+1)
		}
		person := people.key(cells[h.identity])
		found = found || people.has(person)
		for column, cell := range cells {
			attribute, value := h.names[column], groupWord(cell)
			earlier, repeated := facts[fact{person, attribute}]
			switch {
			case column == h.identity || unknownValue.MatchString(value) || repeated && earlier.value == value:
				continue
			case attribute == "" && column < h.identity: // row numbers
				continue
			case attribute == "":
				return nil, fmt.Errorf("line %d: column %d has a value, but no name in the header", line, column+1)
			case attribute == value && !h.named && person != h.names[h.identity]:
				return nil, fmt.Errorf("line %d looks like a person, not a header; %s", h.line, groupsAdvice)
			case repeated:
				return nil, fmt.Errorf("lines %d and %d give %q two values for %q", earlier.line, line, cells[h.identity], attribute)
			}
			facts[fact{person, attribute}] = source{value, line}
			if name := attribute + "=" + value; people.has(person) {
				groups[name] = append(groups[name], people[person])
			}
			if len(groups) > maxGroups {
				return nil, fmt.Errorf("line %d: %q takes the groups past %d; remove the column, or put its values in bands", line, attribute, maxGroups)
			}
		}
	}
}
