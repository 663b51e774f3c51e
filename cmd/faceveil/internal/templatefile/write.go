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
func Protect(w io.Writer, embeddings io.Reader, reading embedfile.Options, key core.Key, profile core.Profile) error {
	var s *stream
	err := reading.Scan(embeddings, func(embedding []float32) (err error) {
		if s == nil {
			if s, err = startStream(w, key, profile, embedding); err != nil {
				return err
			}
		}
		return s.add(embedding)
	})
	if s == nil {
		return err
	}
	if err == nil {
		s.submit()
	}
	close(s.ordered)
	// A failure further down is why reading stopped, or at least came first.
	return cmp.Or(s.writer.Wait(), err)
}

// stream protects each batch in a goroutine of its own, while its caller reads and another goroutine writes.
type stream struct {
	protector     *core.Protector
	dim, rows     int
	current       *batch
	free, ordered chan *batch
	writer        *errgroup.Group
	failed        <-chan struct{}
}

func startStream(w io.Writer, key core.Key, profile core.Profile, first []float32) (*stream, error) {
	profile.Dim = len(first)
	protector, err := core.NewProtector(key, profile)
	if err != nil {
		return nil, err
	}
	s := &stream{protector: protector, dim: len(first)}
	line, err := s.appendLine(nil, first, 1)
	if err != nil {
		return nil, err
	}
	batches, rows := 2*runtime.GOMAXPROCS(0)+2, max(1, batchBytes/(4*s.dim+len(line)))
	s.free, s.ordered = make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		s.free <- &batch{values: make([]float32, 0, rows*s.dim)}
	}
	group, ctx := errgroup.WithContext(context.Background())
	s.writer, s.failed = group, ctx.Done()
	group.Go(func() error { return s.write(w) })
	return s, nil
}

func (s *stream) add(embedding []float32) error {
	s.rows++
	if s.current == nil {
		select {
		case s.current = <-s.free:
			s.current.firstRow, s.current.values = s.rows, s.current.values[:0]
		case <-s.failed:
			return context.Canceled
		}
	}
	if s.current.values = append(s.current.values, embedding...); len(s.current.values) == cap(s.current.values) {
		s.submit()
	}
	return nil
}

func (s *stream) submit() {
	if b := s.current; b != nil {
		b.work.Go(func() error { return s.protect(b) })
		s.ordered <- b
		s.current = nil
	}
}

func (s *stream) protect(b *batch) (err error) {
	b.text = b.text[:0]
	for i := range len(b.values) / s.dim {
		if b.text, err = s.appendLine(b.text, b.values[i*s.dim:][:s.dim], b.firstRow+i); err != nil {
			return err
		}
	}
	return nil
}

func (s *stream) appendLine(text []byte, embedding []float32, row int) ([]byte, error) {
	template, err := s.protector.Protect(embedding)
	if err != nil {
		return nil, fmt.Errorf("row %d: %w", row, err)
	}
	text, err = template.AppendText(text)
	return append(text, '\n'), err
}

func (s *stream) write(w io.Writer) error {
	for b := range s.ordered {
		if err := b.work.Wait(); err != nil {
			return err
		}
		if _, err := w.Write(b.text); err != nil {
			return err
		}
		s.free <- b
	}
	return nil
}
