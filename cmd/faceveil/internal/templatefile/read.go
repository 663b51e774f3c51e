package templatefile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/internal/textfile"
)

// templatesOf yields the templates of a file, of which there is at least one, or ends with an error.
func templatesOf(path string) iter.Seq2[core.Template, error] {
	return func(yield func(core.Template, error) bool) {
		err := textfile.With(path, func(r io.Reader) error {
			lines := bufio.NewScanner(textfile.Decode(r))
			lines.Buffer(make([]byte, 2*core.MaxTemplateSize), 0)
			line, empty := 1, true
			for ; lines.Scan(); line++ {
				text := bytes.TrimSpace(lines.Bytes())
				if len(text) == 0 {
					continue
				}
				var template core.Template
				if err := template.UnmarshalText(text); err != nil {
					return fmt.Errorf("line %d: %w\nhint: faceveil protect makes templates from embeddings", line, err)
				}
				if empty = false; !yield(template, nil) {
					return nil
				}
			}
			switch err := lines.Err(); {
			case errors.Is(err, bufio.ErrTooLong):
				return fmt.Errorf("line %d is longer than any template", line)
			case err == nil && empty:
				return errors.New("no template: the file is empty")
			default:
				return err
			}
		})
		if err != nil {
			yield(core.Template{}, err)
		}
	}
}

// cursor is a place in a file of templates. Past the end it stays on the last one.
type cursor struct {
	next     func() (core.Template, error, bool)
	template core.Template
	read     int
}

func (c *cursor) advance() error {
	template, err, more := c.next()
	if more {
		c.template = template
		c.read++
	}
	return err
}

// Match returns the scores of two files: pair by pair, or of one template against each of the others.
// "-" is standard input. It holds one template of each at a time.
func Match(pathA, pathB string) (scores []float64, err error) {
	nextA, stopA := iter.Pull2(templatesOf(pathA))
	defer stopA()
	nextB, stopB := iter.Pull2(templatesOf(pathB))
	defer stopB()
	a, b := &cursor{next: nextA}, &cursor{next: nextB}
	for pair := 1; ; pair++ {
		if err := cmp.Or(a.advance(), b.advance()); err != nil {
			return nil, err
		}
		switch fewer := min(a.read, b.read); {
		case max(a.read, b.read) < pair:
			return scores, nil
		case fewer < pair && fewer > 1:
			return nil, fmt.Errorf("one file holds %d templates and the other more; give the same number in both, or one in either", fewer)
		}
		score, err := core.Match(a.template, b.template)
		if err != nil {
			return nil, fmt.Errorf("pair %d: %w: %s and %s", pair, err, a.template.Profile(), b.template.Profile())
		}
		scores = append(scores, score)
	}
}
