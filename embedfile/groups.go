package embedfile

import (
	"fmt"
	"regexp"
	"slices"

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

func parseGroups(data []byte, identities []string) (map[string][]string, error) {
	sheet, err := readSheet(data, ' ', maxGroupsFile/16)
	if err != nil {
		return nil, err
	}
	people := map[string]string{}
	for _, identity := range identities {
		people[folded(identity)] = identity
	}
	// A cell may be a whole label with its sample.
	personIn := func(cell string) string {
		return prefer(append([]string{folded(cell)}, foldersOf(folded(cell))...), func(key string) bool { return people[key] != "" })[0]
	}
	// The header is the record that names a column of identities or, failing that, the first of the widest that come before anyone's.
	header, identity := record{}, -1
	for i := 0; i < min(len(sheet), maxTitleRows) && people[personIn(sheet[i].cells[0])] == ""; i++ {
		column := slices.IndexFunc(sheet[i].cells, identityHeader.MatchString)
		if wider := len(sheet[i].cells) - len(header.cells); wider > 0 || wider == 0 && column >= 0 && identity < 0 {
			header, identity = sheet[i], column
		}
	}
	if len(header.cells) < 2 || len(header.cells) > 1+maxAttributes {
		return nil, fmt.Errorf("there is no header that names an attribute, or it has more than %d attributes; %s", maxAttributes, groupsAdvice)
	}
	proven, identity := identity >= 0, max(identity, 0)
	facts, groups := map[[2]string]record{}, map[string][]string{} // a fact is about a person and an attribute
	for _, r := range slices.DeleteFunc(sheet, func(r record) bool { return r.line <= header.line }) {
		person := personIn(pick(r.cells, identity)[0])
		if len(r.cells) > len(header.cells) {
			return nil, fmt.Errorf("line %d has %d columns, and the header on line %d has %d", r.line, len(r.cells), header.line, len(header.cells))
		} else if person == "" {
			return nil, fmt.Errorf("line %d has no identity in column %d", r.line, identity+1)
		}
		for column, cell := range r.cells {
			attribute, value := folded(header.cells[column]), folded(cell)
			earlier, repeated := facts[[2]string{person, attribute}]
			switch name := attribute + "=" + value; {
			case column == identity, attribute == "" && column < identity, // the latter are row numbers
				unknownValue.MatchString(value), repeated && earlier.cells[0] == value:
				continue
			case attribute == "":
				return nil, fmt.Errorf("line %d: column %d has a value, but no name in the header", r.line, column+1)
			case attribute == value && !proven && person != folded(header.cells[identity]):
				return nil, fmt.Errorf("line %d looks like a person, not a header; %s", header.line, groupsAdvice)
			case repeated:
				return nil, fmt.Errorf("lines %d and %d give %q two values for %q", earlier.line, r.line, r.cells[identity], attribute)
			case people[person] != "" && groups[name] == nil && len(groups) == maxGroups:
				return nil, fmt.Errorf("line %d: %q takes the groups past %d; remove it, or put its values in bands", r.line, attribute, maxGroups)
			case people[person] != "":
				groups[name] = append(groups[name], people[person])
			}
			facts[[2]string{person, attribute}] = record{[]string{value}, r.line}
		}
	}
	if len(groups) == 0 {
		return nil, fmt.Errorf("no line names a person of the labels, or every attribute is empty; %s", groupsAdvice)
	}
	return groups, nil
}
