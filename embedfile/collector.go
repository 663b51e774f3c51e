package embedfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/faceveil/faceveil/core"
)

const (
	// usualStep divides the length of nearly every model's embedding, so rows of another length get a closer look.
	usualStep    = 32
	longTable    = "this looks like a long table, with a line for each value; pivot it to one embedding a row"
	summaryRow   = "the row is a total or an average of the others; remove it"
	columnsHint  = "\nhint: --column FIRST-LAST picks the embedding's columns"
	dtypeHint    = "\nhint: --dtype gives the values' type, such as float32 or float64"
	flatHint     = "\nhint: if several embeddings follow each other in one run, --dim gives the length of each"
	identityHint = "\nhint: --identity gives the name or number of the person's column"
)

var (
	errTooLong = fmt.Errorf("an embedding has at most %d values%s", core.MaxDim, flatHint)
	shapeName  = regexp.MustCompile(`(?i)^_?(shape|sizes|dims?|dimensions?|n?_?cols)$`)
	countName  = regexp.MustCompile(`(?i)count|rows|height|batch`)
)

// collector applies the rules that all forms share to the rows that a form finds. It holds back the first rows,
// until their shape is beyond doubt.
type collector struct {
	Options
	dtype       dtype
	visit       func([]float32) error
	model       string   // as lines of faceveil-embed name it
	labels      []string // from where Options.Identity says
	rows, width int
	loose       bool // nothing in the file marks where an embedding starts and ends
	held        []row
	from, to    int // the part of each row that is the embedding; to is 0 until that is settled
	totals      totals
}

func (c *collector) checkOptions() (err error) {
	if c.dtype, err = parseDType(c.DType); err != nil || c.dtype.isText {
		return errors.New("--dtype must be float16, float32, float64, int8, uint8, or a NumPy code such as >f4")
	} else if c.Dim != 0 && (c.Dim < 2 || c.Dim > core.MaxDim) {
		return fmt.Errorf("--dim must be from 2 to %d", core.MaxDim)
	}
	return nil
}

// length is that of an embedding, if anything gives it, or else 0.
func (c *collector) length() int {
	if c.Dim == 0 && c.Expected != nil {
		return c.Expected()
	}
	return c.Dim
}

// at puts the place before an error. The line is 0 in a binary file.
func at(line, row int, err error) error {
	if line > 0 {
		return fmt.Errorf("line %d (row %d): %w", line, row, err)
	}
	return fmt.Errorf("row %d: %w", row, err)
}

func (c *collector) add(r row) error {
	if r.err == nil && (r.encoded != "" || r.raw != nil || c.DType != "" && areBytes(r.values)) {
		r.values, r.err = c.decodeBytes(r)
	}
	c.rows, c.width = c.rows+1, cmp.Or(c.width, len(r.values))
	if r.label != "" {
		c.labels = append(c.labels, r.label)
	}
	switch {
	case r.err != nil:
		return at(r.line, c.rows, r.err)
	case len(r.values) != c.width:
		return at(r.line, c.rows, fmt.Errorf("%d values, but the first row has %d", len(r.values), c.width))
	case c.to > 0:
		return c.pass(r, c.rows)
	case c.width > 2*core.MaxDim && c.rows > 1, c.width == 1 && c.rows > core.MaxDim:
		return at(r.line, c.rows, fmt.Errorf("an embedding has at most %d values; save one a row", core.MaxDim))
	}
	c.held = append(c.held, row{values: slices.Clone(r.values), line: r.line})
	if c.rows > core.MaxDim || c.width%(4*usualStep) == 0 && c.rows == minPlausible {
		return c.settle()
	}
	return nil
}

// settle decides which part of a row is the embedding, and passes on the held rows.
func (c *collector) settle() (err error) {
	c.to = len(c.held[0].values)
	doubt := c.doubtShape(c.held)
	if doubt == nil && c.Dim != 0 && c.Dim != c.to {
		doubt = fmt.Errorf("the rows have %d values, and --dim says %d", c.to, c.Dim)
	}
	if doubt != nil && c.length() != c.to {
		if c.from, c.to = withoutWholeEdges(c.held); c.to == 0 || c.to-c.from != c.length() {
			return doubt
		}
	}
	for i := 0; i < len(c.held) && err == nil; i++ {
		err = c.pass(c.held[i], i+1)
	}
	return err
}

func (c *collector) pass(r row, number int) error {
	embedding := r.values[c.from:c.to]
	switch err := core.CheckEmbedding(embedding); {
	case err != nil && areBytes(embedding) && slices.Max(embedding) > 0:
		return at(r.line, number, fmt.Errorf("%w%s", err, dtypeHint))
	case err != nil:
		return at(r.line, number, err)
	case r.line > 0 && c.totals.sumsUp(embedding, 1): // spreadsheets and pandas write text
		return at(r.line, number, errors.New(summaryRow))
	}
	return c.visit(embedding)
}

func (c *collector) finish(err error) error {
	if err != nil || c.rows == 0 {
		return cmp.Or(err, errors.New("no embedding: the file is empty or has no row of numbers"))
	} else if c.to == 0 {
		c.held = writtenDownwards(c.held)
		if flat := c.held[0]; len(c.held) == 1 && c.Dim > 0 && len(flat.values)%c.Dim == 0 {
			c.held = nil
			for values := range slices.Chunk(flat.values, c.Dim) {
				c.held = append(c.held, row{values: values, line: flat.line})
			}
		}
		err = c.settle()
	}
	if err == nil && c.totals.sumsUp(c.totals.first, -1) {
		return at(c.held[0].line, 1, errors.New(summaryRow))
	}
	return err
}

// doubtShape refuses the first rows of a file if they could be something else than one embedding each.
func (c *collector) doubtShape(rows []row) error {
	width := len(rows[0].values)
	from, to := withoutWholeEdges(rows)
	odd := width%usualStep != 0
	justOver := func(step int) bool { return width > step && width%step >= 1 && width%step <= 8 }
	nonZero := func(r row) bool { return from > 0 && r.values[0] != 0 || to < width && r.values[width-1] != 0 } // some models give many zeros
	wholeEdge := to-from < width && (to-from)*len(rows) >= minPlausible &&
		(justOver(usualStep) || c.loose && odd || len(rows) > 2 && slices.ContainsFunc(rows, nonZero))
	switch {
	case wholeEdge && to-from == 1:
		return fmt.Errorf("%s\nhint: --dim %d reads each line as an embedding", longTable, width)
	case !c.labeled && (odd && len(rows)%usualStep == 0 || width%128 != 0 && len(rows)%128 == 0 || width < minPlausible && width*len(rows)%128 == 0):
		return fmt.Errorf("%d rows of %d values look transposed or wrapped; save one embedding a row\n"+
			"hint: --dim %[2]d reads each row as an embedding", len(rows), width)
	case wholeEdge:
		return fmt.Errorf("each row starts or ends with a whole number, which could be an id or a value\n"+
			"hint: --dim %d leaves out the whole numbers, and --dim %d keeps them", to-from, width)
	case c.loose && (justOver(4*usualStep) || width%usualStep == usualStep-1):
		return fmt.Errorf("the rows have %d numbers, so a column could be empty, or be a label, a score or a box%s, and --dim %[1]d keeps all", width, columnsHint)
	}
	return nil
}

// doubtFlat refuses a run of values that the members beside it call bytes or a tensor. A shape does not say whether
// the tensor was stored by row or by column.
func (o Options) doubtFlat(length int, beside []node) error {
	divides := func(n float32) bool { return n >= minPlausible && n < float32(length) && length%int(n) == 0 }
	for _, member := range beside {
		isShape := divides(member.number) || len(member.rows) == 1 && member.rank == rankShort && slices.ContainsFunc(member.rows[0].values, divides)
		isCount := member.number >= 2 && math.Mod(float64(length)/float64(member.number), 128) == 0 && countName.MatchString(member.name)
		if member.text == "Buffer" && o.DType == "" {
			return errors.New("a Node Buffer holds bytes, not values" + dtypeHint)
		} else if (isCount || isShape && shapeName.MatchString(member.name)) && o.Dim == 0 && o.DType == "" {
			return fmt.Errorf("to judge by %.40q, this is a flat tensor, not one embedding%s", member.name, flatHint)
		}
	}
	return nil
}

func isWhole(value float32) bool { return math.Mod(float64(value), 1) == 0 }

// withoutWholeEdges returns the columns that are left without those of whole numbers on either side.
func withoutWholeEdges(rows []row) (from, to int) {
	others := where(len(rows[0].values), func(i int) bool { return slices.ContainsFunc(rows, func(r row) bool { return !isWhole(r.values[i]) }) })
	if others == nil {
		return 0, 0
	}
	return others[0], others[len(others)-1] + 1
}

// writtenDownwards makes one row of rows of one value, alone or after its index as in a pandas Series.
func writtenDownwards(rows []row) []row {
	column, first := row{line: rows[0].line}, rows[0].values[0]
	for i, r := range rows {
		indexed := len(r.values) == 2 && len(rows) >= minPlausible && (first == 0 || first == 1) && r.values[0] == first+float32(i)
		if len(r.values) != 1 && !indexed {
			return rows
		}
		column.values = append(column.values, r.values[len(r.values)-1])
	}
	return []row{column}
}

// totals finds a summary row by its values, whatever it is called.
type totals struct {
	first         []float32
	sums          []float64
	rows, squares float64
}

// sumsUp counts a row in (sign 1) or takes it out again (-1), and reports whether it is the sum or the mean of the others.
func (t *totals) sumsUp(row []float32, sign float64) bool {
	if t.first == nil {
		t.first, t.sums = slices.Clone(row), make([]float64, len(row))
	}
	var own, sum, offSum, offMean float64 // squared lengths
	others := t.rows + min(sign, 0)
	for i, v := range row {
		value := float64(v)
		rest := t.sums[i] + min(sign, 0)*value
		own, sum, t.sums[i] = own+value*value, sum+rest*rest, t.sums[i]+sign*value
		offSum, offMean = offSum+(value-rest)*(value-rest), offMean+(value-rest/others)*(value-rest/others)
	}
	spread := (t.squares + min(sign, 0)*own - sum/others) / others // none among copies of one row, each of which is their mean
	t.rows, t.squares = t.rows+sign, t.squares+sign*own
	tolerance := 1e-2 // for rounding: a real sample lies as far from the mean as the others do, not a tenth as far
	if len(row) < minPlausible {
		tolerance = 1e-10 // a short row can come close by chance
	}
	return others >= 2 && (offSum < tolerance*sum || offMean < tolerance*spread && spread > 1e-9*own)
}
