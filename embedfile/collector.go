package embedfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/faceveil/faceveil/core"
)

const (
	summaryRow   = "the row is a total, an average or another summary of the others; remove it"
	countFault   = "%d labels for %d embeddings; give one for each row, and see that the embeddings are not transposed"
	dtypeHint    = "\nhint: --dtype gives the values' type, such as float32 or float64"
	flatHint     = "\nhint: if several embeddings follow each other in one run, --dim gives the length of each"
	identityHint = "\nhint: --identity gives the name or number of the person's column"
)

// collector applies the rules that all forms share to the rows that a form finds. It holds back the first rows,
// until their shape is beyond doubt.
type collector struct {
	Options
	dtype         dtype
	visit         func([]float32) error
	model         string   // as lines of faceveil-embed name it
	labels        []string // from where Options.Identity says
	rows, width   int
	announced     int  // rows of a model's length that a header promises, so that none need be held to count them
	loose, margin bool // only line ends mark the rows; a cell beside the first one's values could be a lost one
	held          []row
	from, to      int // the part of each row that is the embedding; to is 0 until that is settled
	totals        totals
}

// at puts the place before an error. The line is 0 in a binary file.
func at(line, row int, err error) error {
	if line > 0 {
		return fmt.Errorf("line %d (row %d): %w", line, row, err)
	}
	return fmt.Errorf("row %d: %w", row, err)
}

func (c *collector) add(r row) error {
	if r.err == nil && c.holdsBytes(r) {
		r.values, r.err = c.decodeBytes(r)
	}
	c.rows, c.width = c.rows+1, cmp.Or(c.width, len(r.values))
	if r.label != "" {
		c.labels = append(c.labels, r.label)
	}
	switch {
	case r.err != nil:
		return at(r.line, c.rows, r.err)
	case c.rows == 1 && hasSplitDecimals(r.values):
		return at(r.line, c.rows, errors.New("commas seem to mark both decimals and columns; save the file with semicolons between the values"))
	case len(r.values) != c.width:
		return at(r.line, c.rows, fmt.Errorf("%d values, but the first row has %d", len(r.values), c.width))
	case c.to > 0:
		return c.pass(r, c.rows)
	}
	c.held = append(c.held, row{values: slices.Clone(r.values), line: r.line})
	// Past these counts the rows are no transposed table, and a long row is no flat run.
	if c.rows > core.MaxDim || isModelLength(c.width) && max(c.rows, c.announced) > slices.Max(modelLengths) || c.width > core.MaxDim && c.rows > 1 {
		return c.settle()
	}
	return nil
}

// settle decides which part of a row is the embedding, and passes on the held rows.
func (c *collector) settle() (err error) {
	width, stated, doubt := len(c.held[0].values), cmp.Or(c.Dim, c.Expected), c.doubtShape(c.held)
	if doubt == nil && c.Dim != 0 && c.Dim != width {
		doubt = fmt.Errorf("the rows have %d values, and --dim says %d", width, c.Dim)
	}
	// A policy's length does not say which way a square table lies.
	if c.to = width; doubt != nil && (stated != width || c.Dim == 0 && len(c.held) == width) {
		if c.from, c.to = withoutWholeEdges(c.held); c.to == 0 || c.to-c.from == width || c.to-c.from != stated {
			return doubt
		}
	}
	c.totals.sums = make([]float64, c.to-c.from)
	for i := 0; i < len(c.held) && err == nil; i++ {
		err = c.pass(c.held[i], i+1)
	}
	return err
}

func (c *collector) pass(r row, number int) error {
	embedding := r.values[c.from:c.to]
	if err := core.CheckEmbedding(embedding); err != nil {
		return at(r.line, number, err)
	} else if r.line > 0 { // spreadsheets and pandas write text
		if c.totals.add(embedding); c.totals.sumsUp(embedding) {
			return at(r.line, number, errors.New(summaryRow))
		}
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
	for i := 0; i < len(c.held) && err == nil; i++ { // a summary may stand before some of its rows
		if r := c.held[i]; r.line > 0 && c.totals.sumsUp(r.values[c.from:c.to]) {
			err = at(r.line, i+1, errors.New(summaryRow))
		}
	}
	return err
}
