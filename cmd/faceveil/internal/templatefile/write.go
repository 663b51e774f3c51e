// Package templatefile writes and reads files of templates, one a line.
package templatefile

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/embedfile"
)

// batchBytes is roughly the input and output of one batch, which should stay in a core's cache.
const batchBytes = 256 << 10

// batch is a run of rows on their way to text. Batches are reused, so memory does not grow with the file.
type batch struct {
	firstRow int
	values   []float32
	text     []byte
	work     errgroup.Group
}

// Protect writes the template of each embedding of a stream, in order. The embeddings decide the profile's
// dimension. After an error, w has the templates of some of the rows before it.
func Protect(w io.Writer, embeddings io.Reader, key core.Key, profile core.Profile) error {
	// While this goroutine reads and another writes, each batch in between is protected by one of its own.
	batches := 2*runtime.GOMAXPROCS(0) + 2
	free, ordered := make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		free <- new(batch)
	}
	writer, writing := errgroup.WithContext(context.Background())
	writer.Go(func() error { return write(w, ordered, free) })

	var protector *core.Protector
	var current *batch
	submit := func(b *batch) {
		b.work.Go(func() error { return b.protect(protector) })
		ordered <- b
	}
	row, batchRows := 0, 0
	err := embedfile.Scan(embeddings, func(embedding []float32) (err error) {
		if row++; row == 1 {
			profile.Dim = len(embedding)
			if protector, err = core.NewProtector(key, profile); err != nil {
				return err
			}
			line, err := appendLine(nil, protector, embedding, row)
			if err != nil {
				return err
			}
			batchRows = max(1, batchBytes/(4*len(embedding)+len(line)))
		}
		if current == nil {
			select {
			case current = <-free:
				current.firstRow, current.values = row, current.values[:0]
			case <-writing.Done():
				return context.Canceled
			}
		}
		if current.values = append(current.values, embedding...); row%batchRows == 0 {
			submit(current)
			current = nil
		}
		return nil
	})
	if err == nil && current != nil {
		submit(current)
	}
	close(ordered)
	// A failure further down is why reading stopped, or at least came first.
	return cmp.Or(writer.Wait(), err)
}

func (b *batch) protect(protector *core.Protector) (err error) {
	b.text = b.text[:0]
	for i, dim := 0, protector.Profile().Dim; i*dim < len(b.values) && err == nil; i++ {
		b.text, err = appendLine(b.text, protector, b.values[i*dim:][:dim], b.firstRow+i)
	}
	return err
}

func appendLine(text []byte, protector *core.Protector, embedding []float32, row int) ([]byte, error) {
	template, err := protector.Protect(embedding)
	if err != nil {
		return nil, fmt.Errorf("row %d: %w", row, err)
	}
	text, err = template.AppendText(text)
	return append(text, '\n'), err
}

func write(w io.Writer, ordered <-chan *batch, free chan<- *batch) error {
	for b := range ordered {
		if err := b.work.Wait(); err != nil {
			return err
		}
		if _, err := w.Write(b.text); err != nil {
			return err
		}
		free <- b
	}
	return nil
}
