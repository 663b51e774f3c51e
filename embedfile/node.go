package embedfile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A node's rank says how sure it is to hold the embeddings. Of an object's members, those of the highest rank do.
const (
	rankNone    = iota
	rankShort   // a list that could be a box
	rankEncoded // base64 or hex
	rankLong
	rankData   // by its name
	rankVacant // named as the embedding, but null or empty
	rankNamed
	rankWanted // named by Options.Column
)

// node is a parsed literal or a table's cell, cut down to what can matter.
type node struct {
	name, text       string // the name is that of a member or a column
	number           float32
	isNumber, byName bool // byName: its own name gives it its rank
	numbered         bool // an object with the members "0", "1", …
	line, rank       int
	rows             []row
	texts            []string // of the items, which may be labels
}

// row is a run of values. Its error matters only if it turns out to be an embedding.
type row struct {
	values         []float32
	raw            []byte
	encoded, label string
	line           int
	err            error
}

var (
	embeddingName = regexp.MustCompile(`(?i)embed|^embs?$|descriptor|encoding|vector|feature`)
	dataName      = regexp.MustCompile(`(?i)^_?(data|values)$`)
	photoName     = regexp.MustCompile(`(?i)\.(jpe?g|png|bmp|pgm|webp)$`)
	// missing is how spreadsheets, R, pandas and SQL write a value that is not there.
	missing          = regexp.MustCompile(`(?i)^(#?n/?a|null|none|\\N|#[a-z/0]+[!?]|\.\.\.|…|\[\])$`)
	encoded          = regexp.MustCompile(`^(\\+x)?[\w+/-]{64}[\w+/\r\n-]{16}`) // longer than a SHA-256 in hex
	joined           = regexp.MustCompile(`^([-+]?[\d.][\d.eE+-]*[\s,;|]+){15}`)
	errNumberedTwice = errors.New(`numbered objects in a numbered object could be rows or columns; in pandas, use orient="values"`)
	errNoList        = errors.New(`no embedding here: a list of numbers was expected, alone or in a field such as "embedding"`)
)

func run(length int, r row) node {
	if length < minPlausible {
		return node{line: r.line, rank: rankShort, rows: []row{r}}
	}
	return node{line: r.line, rank: rankLong, rows: []row{r}}
}

// fromText finds the number, the bytes or the list that a string or a cell may hold.
func (p *parser) fromText(text string) (n node) {
	list := strings.TrimSpace(text)
	switch n.number, n.isNumber = parseNumber(list); {
	case len(list) >= 80 && encoded.MatchString(list) && !strings.ContainsAny(list, ". "):
		n = node{rank: rankEncoded, rows: []row{{encoded: list, line: p.line}}}
	case n.isNumber:
	case len(list) > minPlausible && joined.MatchString(list):
		list = "[" + strings.NewReplacer(";", " ", "|", " ").Replace(list) + "]"
		fallthrough
	case strings.ContainsAny(list, "[{(") && literalStart.MatchString(list[:min(len(list), 64)]):
		inner := p.start(strings.NewReader(list))
		var err error
		if n, err = inner.value(nil); err != nil || inner.token != nil || inner.tokens.Err() != nil {
			err = cmp.Or(errors.Unwrap(err), errors.New("text follows the list"))
			n = run(len(decimal.FindAllString(list, minPlausible)), row{line: p.line, err: err})
		}
		p.cost = inner.cost
	}
	n.text, n.line = text, p.line
	return n
}

// list makes one row of numbers, or gathers the rows of the items.
func list(values []float32, items []node, line int) (n node) {
	switch {
	case items == nil && values == nil:
		return node{line: line, text: "[]"}
	case values != nil || slices.ContainsFunc(items, func(item node) bool { return item.isNumber }):
		r := row{line: line, values: values}
		for _, item := range items {
			if r.values = append(r.values, item.number); !item.isNumber && r.err == nil {
				r.err = fmt.Errorf("the value at index %d is null or not a number", len(r.values)-1)
			}
		}
		n = run(len(r.values), r)
	default:
		n = gather(items, line)
	}
	for _, item := range items {
		n.texts = append(n.texts, item.text)
	}
	return n
}

// gather marks an item without an embedding, since skipping it would pair every later row with the wrong label.
func gather(items []node, line int) node {
	n := node{line: line, rank: slices.MaxFunc(items, byRank).rank}
	for _, item := range items {
		if item.rank == rankNone || item.rank < n.rank && n.rank > rankLong {
			item.rows = []row{{line: item.line, err: errNoList}}
		}
		n.rows = append(n.rows, item.rows...)
	}
	return n
}

func byRank(a, b node) int       { return a.rank - b.rank }
func byNameLength(a, b node) int { return len(a.name) - len(b.name) }

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

func named(name, wanted string) bool { return wanted != "" && strings.EqualFold(name, wanted) }

// ranked raises a member's rank for its name.
func (c *collector) ranked(n node) node {
	rank := rankNone
	switch {
	case n.rank != rankNone && named(n.name, c.Column):
		rank = rankWanted
	case photoName.MatchString(n.name): // whatever words it has
	case named(n.name, c.Identity) || n.rank <= rankLong && strings.Contains(strings.ToLower(n.name), "landmark"):
		n.rank = rankNone
	case n.rank != rankNone && n.rank < rankLong && (shapeName.MatchString(n.name) || labelsHeader.MatchString(n.name)): // as vector_id
	case n.rank != rankNone && embeddingName.MatchString(n.name):
		rank = rankNamed
	case n.rank != rankNone && dataName.MatchString(n.name) && (n.rank != rankEncoded || c.DType != ""): // or it is a photo
		rank = rankData
	case !n.isNumber && missing.MatchString(n.text) && embeddingName.MatchString(n.name):
		rank, n.rows = rankVacant, []row{{line: n.line, err: errNoList}}
	}
	n.rank, n.byName = max(n.rank, rank), rank != rankNone && rank >= n.rank
	return n
}

// onlyOne returns the candidate. One that points the same way as another is its normalised twin, and does not count.
func onlyOne(candidates []node) node {
	slices.SortStableFunc(candidates, byNameLength)
	best := candidates[0]
	twins := func(a, b row) bool { return alike(a.values, b.values, 0.9999) }
	if i := slices.IndexFunc(candidates[1:], func(other node) bool { return !slices.EqualFunc(best.rows, other.rows, twins) }); i >= 0 {
		err := fmt.Errorf("both %.40q and %.40q could be the embedding\nhint: --column names one", best.name, candidates[i+1].name)
		best.rows = []row{{line: best.line, err: err}}
	}
	return best
}

func (p *parser) object(members []node, line int) (node, error) {
	if members[0].name == "0" && slices.IsSortedFunc(members, func(a, b node) int { return cmp.Compare(a.name, b.name) }) &&
		!slices.ContainsFunc(members, func(m node) bool { return !isDigits(m.name) }) {
		slices.SortStableFunc(members, byNameLength) // a writer that sorts its keys puts "10" before "2"
	}
	names, texts := make([]string, len(members)), make([]string, len(members))
	for i, member := range members {
		names[i], texts[i], members[i] = member.name, member.text, p.ranked(member)
	}
	field := func(name string) node {
		return pick(members, slices.IndexFunc(names, func(other string) bool { return named(other, name) }))[0]
	}
	n, label := p.fields(members, names, line), field(p.Identity)
	// Other tools' names for models are not the server's.
	if model := field("model").text; model != "" && field("photo").text != "" {
		if p.model = cmp.Or(p.model, model); p.model != model {
			return n, fmt.Errorf("line %d: the embedding is from the model %.40q, and an earlier one from %.40q", line, model, p.model)
		}
	}
	inDoubt := len(n.rows) == 1 && p.DType == ""
	if inDoubt && field("type").text == "Buffer" {
		n.rows[0].err = errors.New("a Node Buffer holds bytes, not values" + dtypeHint)
	} else if inDoubt && p.Dim == 0 && len(n.rows[0].values) != p.Expected && hasShape(members, n.rows[0].values) {
		n.rows[0].err = errors.New("to judge by the shape beside it, this is a flat tensor, not one embedding" + flatHint)
	}
	if p.inLabels && p.Identity == "" {
		label = labelAmong(members)
	}
	for i := range n.rows {
		if n.rows[i].label = cmp.Or(n.rows[i].label, label.text); len(label.texts) == len(n.rows) {
			n.rows[i].label = label.texts[i]
		}
	}
	if n.text, n.texts = "", texts; label.line > 0 {
		n.text, n.texts = label.text, label.texts
	}
	return n, nil
}

// fields gathers the rows of an object's members.
func (p *parser) fields(members []node, names []string, line int) node {
	rank := slices.MaxFunc(members, byRank).rank
	// JSON.stringify writes a Float32Array as the members "0", "1", ….
	if numbered := findSeries(names, p.Column); len(numbered.places) >= max(2, min(len(names), minPlausible)) && rank < rankWanted {
		items := pick(members, numbered.places...)
		if items[0].numbered && numbered.err == nil {
			return run(minPlausible, row{line: line, err: errNumberedTwice})
		}
		if slices.ContainsFunc(items, func(item node) bool { return item.isNumber }) {
			n := list(nil, items, line)
			n.rows[0].err, n.numbered, p.cost = cmp.Or(numbered.err, n.rows[0].err), true, p.cost-(nodeCost-1)*len(items)
			if numbered.wanted {
				n.rank = rankWanted
			}
			return n
		}
	}
	best := prefer(members, func(n node) bool { return n.rank == rank })
	switch best = prefer(best, func(n node) bool { return n.byName }); {
	case rank <= rankShort:
		return node{line: line}
	case len(best) == 1 || best[0].byName:
		return onlyOne(best)
	}
	// Several fields are a collection, such as one by person, in which a null is a row without its embedding.
	return gather(prefer(members, func(n node) bool { return n.rank == rank || n.rank == rankVacant || missing.MatchString(n.text) }), line)
}

func (c *collector) addNode(n node, label string) (err error) {
	if n.rank == rankNone {
		return at(n.line, c.rows+1, errNoList)
	}
	for i := 0; i < len(n.rows) && err == nil; i++ {
		n.rows[i].label = cmp.Or(label, n.rows[i].label)
		err = c.add(n.rows[i])
	}
	return err
}
