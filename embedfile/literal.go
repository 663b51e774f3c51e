package embedfile

import (
	"bufio"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/faceveil/faceveil/core"
)

const (
	maxDepth = 32
	// maxNodes bounds the members, strings and lists of one record, each of which takes the memory of dozens of values.
	maxNodes = 1 << 20
)

type nodeKind int

const (
	kindOther nodeKind = iota // true, a bare word
	kindNull
	kindNumber
	kindString
	kindList
	kindObject
)

// node is a parsed literal.
type node struct {
	kind     nodeKind
	line     int
	number   float32
	packed   bool      // the list was an object with numbered members
	text     string    // of a string
	name     string    // of an object's member
	numbers  []float32 // a list's items, as long as all are numbers
	children []node    // a list's items from the first that is no number, or an object's members
}

// parser reads bracketed literals. JSON is one dialect; the others differ in brackets, quotes, optional commas
// and wrappers such as array(…, dtype=float32), so encoding/json could serve only the first.
type parser struct {
	input
	held  int // values in memory
	nodes int // everything else in memory
}

var closers = [256]byte{'[': ']', '{': '}', '(': ')'}

// scanLiterals reads a sequence of literals, and streams the items of an outermost list.
func scanLiterals(r *bufio.Reader, out *collector) error {
	p := &parser{r: r, line: 1}
	emit := func(n node) error {
		p.held, p.nodes = 0, 0
		return emitRecord(n, out)
	}
	for {
		c := p.skipSpace()
		if c == endOfInput {
			return p.err
		}
		if c == ',' || c == ';' {
			p.next()
			continue
		}
		n, err := p.value(0, emit)
		if err == nil && (n.kind != kindList || n.numbers != nil || n.children != nil) {
			err = emit(n)
		}
		if p.err != nil {
			return p.err
		}
		if err != nil {
			return err
		}
	}
}

// parseEmbedded parses a list that was stored as text, in a JSON string or a table's cell.
func parseEmbedded(text string, line int) (node, error) {
	p := &parser{ahead: []byte(text), drained: true, line: line}
	n, err := p.value(0, nil)
	if err == nil && p.skipSpace() != endOfInput {
		err = p.errorf("text follows the list")
	}
	return n, err
}

// value parses one literal. If it is a list and stream is set, the items that are lists or objects go there.
func (p *parser) value(depth int, stream func(node) error) (node, error) {
	if depth > maxDepth {
		return node{}, p.errorf("brackets nest more than %d deep", maxDepth)
	}
	c := p.skipSpace()
	n := node{line: p.line}
	switch {
	case closers[c] != 0:
		return p.brackets(depth, stream)
	case c == '"' || c == '\'':
		return p.quoted()
	case c == endOfInput:
		return n, p.errorf("the text is cut short: a bracket is still open")
	}
	word := string(p.word())
	switch c = p.peek(); {
	case word == "":
		return n, p.errorf("a value is missing before %q", c)
	case len(word) > maxWord:
		return n, p.errorf("a word is longer than %d bytes", maxWord)
	case word == "..." || word == "…":
		return n, p.errorf("%w", errElided)
	case c == '(':
		return p.call(strings.HasSuffix(word, "Array"), depth, stream)
	case c == '=':
		return p.keywordArgument(depth)
	case c == ':':
		n.kind, n.text = kindString, strings.Clone(word) // an unquoted key
	default:
		if number, ok := parseNumber(word); ok {
			n.kind, n.number = kindNumber, number
		} else if missing.MatchString(word) {
			n.kind = kindNull
		}
	}
	return n, nil
}

var errElided = errors.New(`"..." stands for values that the printout left out; save the array with numpy.save`)

// call unwraps array([…], dtype=float32), np.float32(0.5) and Float32Array(128) […].
func (p *parser) call(sized bool, depth int, stream func(node) error) (node, error) {
	arguments, err := p.brackets(depth, nil)
	switch {
	case err != nil:
		return arguments, err
	case len(arguments.numbers) == 1 && sized:
		return p.value(depth+1, stream)
	case len(arguments.numbers) == 1:
		return node{kind: kindNumber, line: arguments.line, number: arguments.numbers[0]}, nil
	case len(arguments.children) == 0:
		return node{line: arguments.line}, nil
	}
	return arguments.children[0], nil
}

func (p *parser) keywordArgument(depth int) (node, error) {
	p.next()
	_, err := p.value(depth+1, nil)
	return node{line: p.line}, err
}

func (p *parser) quoted() (node, error) {
	n := node{kind: kindString, line: p.line}
	var text strings.Builder
	for quote := p.next(); ; {
		c := p.next()
		switch c {
		case endOfInput:
			return n, fmt.Errorf("line %d: the text is cut short: a quote is still open", n.line)
		case quote:
			n.text = text.String()
			p.held += len(n.text) / 4
			return n, nil
		case '\\':
			// Strings matter only as names and as lists of numbers, where an escape can only be a blank.
			if c = p.next(); c == 'n' || c == 'r' || c == 't' {
				c = ' '
			}
		}
		if text.Len() < headSize { // a longer string is a photo or the like
			text.WriteByte(c)
		}
	}
}

// brackets parses a list, or an object if a colon follows the first item.
func (p *parser) brackets(depth int, stream func(node) error) (node, error) {
	n := node{kind: kindList, line: p.line}
	closer := closers[p.next()]
	commas := 0
	for items := 0; ; items++ {
		c := p.skipSpace()
		if c == closer {
			p.next()
			if n = n.pack(); n.packed {
				p.held, p.nodes = p.held+items, p.nodes-items
			}
			return n, nil
		}
		if commas != 0 && commas != items && c != endOfInput {
			return n, p.errorf("commas separate only some of the values; write decimals with a point, and one separator throughout")
		}
		item, err := p.value(depth+1, nil)
		if err != nil {
			return n, err
		}
		if items == 0 && item.kind == kindString && p.skipSpace() == ':' {
			n.kind = kindObject
		}
		if n.kind == kindObject {
			if item, err = p.member(item, depth); err != nil {
				return n, err
			}
		}
		if err := p.keep(&n, item, items, stream); err != nil {
			return n, err
		}
		if p.skipSpace() == ',' {
			p.next()
			commas++
		}
	}
}

func (p *parser) member(key node, depth int) (node, error) {
	if key.kind != kindString || p.skipSpace() != ':' {
		return key, p.errorf("a name and a colon must come before each value of an object")
	}
	p.next()
	member, err := p.value(depth+1, nil)
	member.name = key.text
	return member, err
}

// keep adds the item with the given index to its parent.
func (p *parser) keep(parent *node, item node, index int, stream func(node) error) error {
	switch {
	case stream != nil && len(parent.numbers) == core.MaxDim: // deeper down, a long list may be pixels to pass over
		return p.errorf("%w", errTooLong)
	case parent.kind == kindList && item.kind == kindNumber && index == len(parent.numbers):
		parent.numbers = append(parent.numbers, item.number)
		p.held++
	case parent.kind == kindList && stream != nil && parent.numbers == nil && parent.children == nil && !item.scalar():
		return stream(item)
	case stream != nil && index > len(parent.numbers)+len(parent.children):
		return p.errorf("item %d of the list is not an embedding", index+1)
	default:
		parent.children = append(parent.children, item)
		p.nodes++
	}
	if p.nodes > maxNodes {
		return p.errorf("one object holds more than %d members and lists; save one record a line", maxNodes)
	}
	if p.held > MaxValues {
		return p.errorf("%w", ErrTooLarge)
	}
	return nil
}

// parseNumber lets NaN and infinity through, for core.CheckEmbedding to name.
func parseNumber(text string) (float32, bool) {
	// Going through float64 gives the float32 that NumPy and JavaScript make of the same text.
	number, err := strconv.ParseFloat(text, 64)
	if err != nil && strings.Contains(text, "−") {
		number, err = strconv.ParseFloat(strings.ReplaceAll(text, "−", "-"), 64)
	}
	return float32(number), (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.Contains(text, "_") // "1_2" is a name
}
