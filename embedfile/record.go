package embedfile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var embeddingName = regexp.MustCompile(`(?i)embed|descriptor|encoding|vector|feature`)

// A field is taken for the embedding by the first of these that finds any. The last matches every name.
var fieldNames = []*regexp.Regexp{
	embeddingName,
	regexp.MustCompile(`(?i)^_?(data|values)$`),
	nil,
}

// emitRecord passes on the embeddings in a list or an object, and refuses one that has none:
// skipping it would pair every later row with the wrong label.
func emitRecord(record node, out *collector) error {
	if record.kind != kindObject {
		return emitValue(record, out)
	}
	if numbered := record.numberedMembers(); numbered != nil {
		return emitNumbered(record, numbered, out)
	}
	if len(record.children) == 2 && record.children[0].text == "Buffer" {
		return fmt.Errorf("line %d: a Node Buffer holds bytes, not values; save Array.from(embedding)", record.line)
	}
	if err := notePhotoLine(record, out); err != nil {
		return err
	}
	for _, name := range fieldNames {
		var fields []node
		for _, member := range record.children {
			if member.isField(name) {
				fields = append(fields, member)
			}
		}
		if len(fields) > 1 && name != nil {
			return fmt.Errorf("line %d: both %.40q and %.40q could be the embedding; keep one", record.line, fields[0].name, fields[1].name)
		}
		if name == nil || fields == nil {
			fields = record.membersHolding(name)
		}
		if fields == nil {
			continue
		}
		// Several fields are a collection, such as one by person, in which a gap is a row without its embedding.
		if gap := slices.IndexFunc(record.children, func(member node) bool { return member.lacks(name) }); gap >= 0 && len(fields) > 1 {
			return fmt.Errorf("line %d: member %d of the object has no embedding; fill or remove it", record.children[gap].line, gap+1)
		}
		return emitAll(fields, out)
	}
	return fmt.Errorf(`line %d (row %d): the object has no list of numbers in a field such as "embedding" or "descriptor"`, record.line, out.rows+1)
}

// notePhotoLine keeps the model of a line that faceveil-embed printed. Other tools' names for models are not the server's.
func notePhotoLine(record node, out *collector) error {
	text := func(name string) string {
		if at := slices.IndexFunc(record.children, func(member node) bool { return member.name == name && member.kind == kindString }); at >= 0 {
			return record.children[at].text
		}
		return ""
	}
	if text("photo") == "" {
		return nil
	}
	model := text("model")
	if model != "" && out.model != "" && model != out.model {
		return fmt.Errorf("line %d: the embedding is from the model %.40q, and an earlier one from %.40q", record.line, model, out.model)
	}
	out.model = cmp.Or(model, out.model)
	return nil
}

func emitAll(records []node, out *collector) error {
	for _, record := range records {
		if err := emitRecord(record, out); err != nil {
			return err
		}
	}
	return nil
}

// emitValue passes on a list of numbers, a list of records, or either as a string.
func emitValue(n node, out *collector) error {
	switch {
	case n.isListText():
		list, err := parseEmbedded(n.text, n.line)
		if err != nil {
			return err
		}
		return emitRecord(list, out)
	case n.kind != kindList || len(n.numbers)+len(n.children) == 0:
		return fmt.Errorf("line %d (row %d): no embedding here: a list of numbers was expected", n.line, out.rows+1)
	case n.numbers == nil && !n.children[0].scalar():
		return emitAll(n.children, out)
	}
	row, err := appendNumbers(n.numbers, n.children, out)
	if err != nil {
		return err
	}
	return out.add(row, n.line)
}

func emitNumbered(object node, numbered *series, out *collector) error {
	if numbered.err != nil {
		return fmt.Errorf("line %d: %w", object.line, numbered.err)
	}
	members := make([]node, len(numbered.places))
	for i, place := range numbered.places {
		members[i] = object.children[place]
	}
	switch first := members[0]; {
	case first.isNumbered():
		return fmt.Errorf("line %d: %w", object.line, errNumberedTwice)
	case !first.scalar():
		return emitAll(object.children, out) // rows keep the file's order, which is that of the labels
	}
	row, err := appendNumbers(nil, members, out)
	if err != nil {
		return err
	}
	return out.add(row, object.line)
}

var errNumberedTwice = errors.New(`numbered objects inside a numbered object could be rows or columns; from pandas, use to_json(orient="values")`)

func appendNumbers(row []float32, items []node, out *collector) ([]float32, error) {
	for _, item := range items {
		number, ok := item.asNumber()
		if !ok {
			return nil, fmt.Errorf("line %d (row %d): the value at index %d is null or not a number", item.line, out.rows+1, len(row))
		}
		row = append(row, number)
	}
	return row, nil
}

func (n node) asNumber() (float32, bool) {
	if n.kind == kindString {
		return parseNumber(strings.TrimSpace(n.text))
	}
	return n.number, n.kind == kindNumber
}

func (n node) scalar() bool { return n.kind < kindList && !n.isListText() }

func (n node) isListText() bool {
	return n.kind == kindString && literalStart.MatchString(n.text[:min(len(n.text), 64)])
}

// numberedMembers finds the members "0", "1", … that JSON.stringify makes of a Float32Array, or "e0", "e1", ….
func (n node) numberedMembers() *series {
	names := make([]string, len(n.children))
	for i, member := range n.children {
		names[i] = member.name
	}
	numbered := findSeries(names)
	if numbered == nil {
		return nil
	}
	first := n.children[numbered.places[0]]
	if !first.scalar() && (numbered.err != nil || len(numbered.places) < len(names) && !first.isNumbered()) {
		return nil // people's numbers may have gaps, and "ann_1", "ann_2", … are only some of the rows
	}
	if len(numbered.places) < min(len(names), minPlausible) {
		return nil // "x1" and "x2" of a box
	}
	return numbered
}

func (n node) isNumbered() bool {
	return n.packed || n.kind == kindObject && n.numberedMembers() != nil
}

// pack turns an object that is nothing but the members "0", "1", … into their list, in a small part of the memory.
func (n node) pack() node {
	if n.kind != kindObject || len(n.children) < minPlausible || n.children[0].name != "0" ||
		slices.ContainsFunc(n.children, func(member node) bool { return member.kind != kindNumber }) {
		return n
	}
	numbered := n.numberedMembers()
	if numbered == nil || numbered.err != nil || len(numbered.places) < len(n.children) {
		return n
	}
	list := node{kind: kindList, line: n.line, packed: true, numbers: make([]float32, len(n.children))}
	for i, place := range numbered.places {
		list.numbers[i] = n.children[place].number
	}
	return list
}

// lacks reports whether n is null or empty, or has only that in its field of this name.
func (n node) lacks(name *regexp.Regexp) bool {
	if n.kind == kindObject && name != nil && !n.holds(name) {
		return slices.ContainsFunc(n.children, func(member node) bool { return name.MatchString(member.name) && member.lacks(nil) })
	}
	return n.kind == kindNull || n.kind == kindList && len(n.numbers)+len(n.children) == 0
}

// isField reports whether a member is the embedding, by its name or, without one, by its length.
func (n node) isField(name *regexp.Regexp) bool {
	if name != nil {
		return name.MatchString(n.name) && n.hasRun(2)
	}
	return n.hasRun(minPlausible)
}

// hasRun reports whether n is, or starts with, a run of at least so many values.
func (n node) hasRun(length int) bool {
	switch {
	case n.isListText():
		return strings.Count(n.text, ",")+strings.Count(n.text, " ")+1 >= length
	case n.kind == kindObject:
		numbered := n.numberedMembers()
		return numbered != nil && len(numbered.places) >= length && n.children[numbered.places[0]].scalar() ||
			len(n.children) > 0 && n.children[0].kind == kindList && n.children[0].hasRun(max(length, minPlausible))
	case n.numbers == nil && len(n.children) > 0 && !n.children[0].scalar():
		return n.children[0].hasRun(length)
	case n.numbers == nil && len(n.children) > 0:
		_, last := n.children[len(n.children)-1].asNumber()
		return last && len(n.children) >= length
	}
	return len(n.numbers)+len(n.children) >= length
}

// holds reports whether n is such a field or has one at any depth.
func (n node) holds(name *regexp.Regexp) bool {
	if n.isField(name) {
		return true
	}
	for _, child := range n.children {
		if child.holds(name) {
			return true
		}
	}
	return false
}

func (n node) membersHolding(name *regexp.Regexp) (members []node) {
	for _, member := range n.children {
		if member.holds(name) {
			members = append(members, member)
		}
	}
	return members
}
