package embedfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"
)

// parser reads bracketed literals. JSON is one dialect; the others differ in brackets, quotes, optional commas
// and wrappers such as array(…, dtype=float32), so encoding/json could serve only the first.
type parser struct {
	*collector
	tokens                  *bufio.Scanner
	token                   []byte // the next one, or nil at the end
	line, depth, cost, seen int
	inLabels                bool // a list keeps the spelling of its numbers
}

func (p parser) start(r io.Reader) *parser {
	p.tokens, p.seen = bufio.NewScanner(r), 0
	p.tokens.Buffer(nil, maxToken)
	p.tokens.Split(p.split)
	p.advance()
	return &p
}

var (
	closers  = [256]byte{'[': ']', '{': '}', '(': ')'}
	comments = [256]bool{'#': true, '/': true, '`': true}
	endsWord = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, ',': true, ';': true, ':': true, '=': true,
		'[': true, ']': true, '{': true, '}': true, '(': true, ')': true, '"': true, '\'': true}
	errElided = errors.New(`"..." stands for values that the printout left out; save the array with numpy.save`)
)

// split finds a string, a comment, a word or a mark.
func (p *parser) split(data []byte, atEOF bool) (int, []byte, error) {
	start := 0
	for ; start < len(data) && data[start] <= ' ' && endsWord[data[start]]; start++ {
		if data[start] == '\n' {
			p.line++
		}
	}
	end := start + max(p.seen, 1)
	switch {
	case start == len(data):
		return start, nil, nil
	case data[start] == '"' || data[start] == '\'':
		for ; end < len(data) && data[end] != data[start]; end++ {
			if data[end] == '\\' {
				end++
			}
		}
		if end++; end > len(data) && atEOF {
			return 0, nil, errors.New("the text is cut short: a quote is still open")
		}
	case comments[data[start]]:
		line, _, _ := bytes.Cut(data[end:], []byte("\n"))
		end += len(line)
	case !endsWord[data[start]]:
		for end < len(data) && !endsWord[data[end]] {
			end++
		}
	}
	if p.seen = 0; end >= len(data) && !atEOF {
		p.seen = end - 1 - start // or a photo in a string would be scanned again with each read
		return start, nil, nil
	}
	return end, data[start:end], nil
}

func (p *parser) advance() {
	for p.token = nil; p.token == nil && p.tokens.Scan(); {
		if !comments[p.tokens.Bytes()[0]] {
			p.token = p.tokens.Bytes()
		}
	}
}

// take passes the next token if it is this mark.
func (p *parser) take(mark byte) (found bool) {
	if found = p.token != nil && p.token[0] == mark; found {
		p.advance()
	}
	return found
}

// errorf lets a failure to read come first, since that looks like the end of the text.
func (p *parser) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", p.line, cmp.Or(p.tokens.Err(), fmt.Errorf(format, args...)))
}

// scanLiterals reads a sequence of literals, and streams the items of an outermost list.
func (c *collector) scanLiterals(r io.Reader) error {
	p := parser{collector: c, line: 1}.start(r)
	stream := func(n node) error {
		if p.cost = 0; c.Column != "" && n.rank != rankWanted {
			return at(n.line, c.rows+1, fmt.Errorf("no field %.40q holds an embedding", c.Column))
		}
		return c.addNode(n, "")
	}
	for p.token != nil || p.tokens.Err() != nil {
		before := c.rows
		n, err := p.value(stream)
		if err == nil && c.rows == before {
			err = stream(n)
		}
		if err != nil {
			return err
		}
		_ = p.take(',') || p.take(';')
	}
	return nil
}

// value parses one literal. If it is a list of lists or objects and stream is set, they go there.
func (p *parser) value(stream func(node) error) (n node, err error) {
	switch n.line = p.line; {
	case p.depth > maxDepth:
		return n, p.errorf("brackets nest more than %d deep", maxDepth)
	case p.token == nil:
		return n, p.errorf("the text is cut short: a bracket is still open")
	case closers[p.token[0]] != 0:
		return p.brackets(stream, false)
	case p.token[0] == '"' || p.token[0] == '\'':
		text, err := jsontext.AppendUnquote(nil, p.token)
		if p.cost += len(p.token) / 4; err != nil {
			text = p.token[1 : len(p.token)-1] // another language's escapes stay as they are
		}
		defer p.advance()
		return p.fromText(string(text)), nil
	case endsWord[p.token[0]]:
		return n, p.errorf("a value is missing before %q", p.token)
	}
	word := string(p.token)
	p.advance()
	if n.number, n.isNumber = parseNumber(word); n.isNumber && !p.inLabels && string(p.token) != ":" {
		return n, nil // without its text, which would take an allocation
	}
	switch n.text = strings.Clone(word); {
	case n.text == "..." || n.text == "…":
		err = p.errorf("%w", errElided)
	case string(p.token) == "(": // array([…], dtype=float32), np.float32(0.5) or Float32Array(128) […]
		if n, err = p.brackets(nil, true); err == nil && strings.HasSuffix(word, "Array") && string(p.token) == "[" {
			return p.brackets(stream, false)
		}
	}
	return n, err
}

// brackets parses a list, or an object if a colon follows the first item. Of a call, it returns the first argument.
func (p *parser) brackets(stream func(node) error, call bool) (node, error) {
	line, closer, commas, isObject := p.line, closers[p.token[0]], 0, false
	var values []float32 // the items, as long as all are numbers
	var items []node     // the rest, and numbers that are labels
	p.advance()
	p.depth++
	defer func() { p.depth-- }()
	for count := 0; !p.take(closer); count++ {
		item, err := p.value(nil)
		if isObject = isObject || count == 0 && string(p.token) == ":"; isObject && err == nil {
			item, err = p.member(item.text)
		}
		switch {
		case err != nil:
		case commas != 0 && commas != count:
			err = p.errorf("commas separate only some of the values; write decimals with a point, and one separator throughout")
		case p.cost > MaxValues:
			err = p.errorf("%w, or save one record a line", ErrTooLarge)
		case stream != nil && !isObject && values == nil && items == nil && (count > 0 || item.rows != nil):
			err = stream(item)
		case item.isNumber && items == nil && !isObject && !call && !p.inLabels:
			values, p.cost = append(values, item.number), p.cost+1
		default:
			items, p.cost = append(items, item), p.cost+nodeCost
		}
		if err != nil {
			return item, err
		} else if p.take(',') || call && p.take('=') { // a keyword argument counts as two
			commas++
		}
	}
	if call && items != nil {
		return items[0], nil
	} else if isObject {
		return p.object(items, line)
	}
	return list(values, items, line), nil
}

func (p *parser) member(name string) (member node, err error) {
	if !p.take(':') {
		return member, p.errorf("a name and a colon must come before each value of an object")
	}
	outer := p.inLabels
	p.inLabels = outer || named(name, p.Identity)
	member, err = p.value(nil)
	member.name, p.inLabels = name, outer
	return member, err
}
