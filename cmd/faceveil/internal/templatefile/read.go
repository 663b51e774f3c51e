package templatefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/internal/textfile"
)

// ReadAll returns the templates of a file, of which there is at least one; "-" is standard input.
func ReadAll(path string) (templates []core.Template, err error) {
	err = textfile.With(path, func(r io.Reader) error {
		lines := bufio.NewScanner(textfile.Decode(r))
		lines.Buffer(make([]byte, 2*core.MaxTemplateSize), 0)
		line := 1
		for ; lines.Scan(); line++ {
			text := bytes.TrimSpace(lines.Bytes())
			if len(text) == 0 {
				continue
			}
			var template core.Template
			if err := template.UnmarshalText(text); err != nil {
				return fmt.Errorf("line %d: %w\nhint: faceveil protect makes templates from embeddings", line, err)
			}
			templates = append(templates, template)
		}
		switch err := lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return fmt.Errorf("line %d is longer than any template", line)
		case err == nil && templates == nil:
			return errors.New("no template: the file is empty")
		default:
			return err
		}
	})
	return templates, err
}

// Match returns the scores of two lists of templates: pair by pair, or of one template against each of the others.
func Match(a, b []core.Template) ([]float64, error) {
	if len(a) != len(b) && len(a) != 1 && len(b) != 1 {
		return nil, fmt.Errorf("the files hold %d and %d templates; give the same number in both, or one in either", len(a), len(b))
	}
	scores := make([]float64, max(len(a), len(b)))
	for i := range scores {
		first, second := a[i%len(a)], b[i%len(b)]
		var err error
		if scores[i], err = core.Match(first, second); err != nil {
			return nil, fmt.Errorf("pair %d: %w: %s and %s", i+1, err, first.Profile(), second.Profile())
		}
	}
	return scores, nil
}
