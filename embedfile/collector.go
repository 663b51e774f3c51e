package embedfile

import (
	"errors"
	"fmt"

	"github.com/faceveil/faceveil/core"
)

// collector applies the rules that all forms share to the rows that a form finds.
type collector struct {
	visit  func([]float32) error
	rows   int
	width  int
	column []float32 // rows of one value each are one embedding written downwards
	model  string    // as lines of faceveil-embed name it
}

// add takes a row that starts at the given line, which is 0 in a binary file.
func (c *collector) add(row []float32, line int) error {
	c.rows++
	if c.rows == 1 {
		c.width = len(row)
	}
	var err error
	switch {
	case len(row) != c.width:
		err = fmt.Errorf("%d values, but the first row has %d", len(row), c.width)
	case len(row) == 1 && c.rows > core.MaxDim:
		err = errTooLong
	case len(row) == 1:
		c.column = append(c.column, row[0])
		return nil
	default:
		if err = core.CheckEmbedding(row); err == nil {
			return c.visit(row)
		}
	}
	if line > 0 {
		return fmt.Errorf("line %d (row %d): %w", line, c.rows, err)
	}
	return fmt.Errorf("row %d: %w", c.rows, err)
}

var errTooLong = fmt.Errorf("an embedding has at most %d values", core.MaxDim)

func (c *collector) finish() error {
	if c.rows == 0 {
		return errors.New("no embedding: the file is empty or has no row of numbers")
	}
	if c.column == nil {
		return nil
	}
	if err := core.CheckEmbedding(c.column); err != nil {
		return err
	}
	return c.visit(c.column)
}
