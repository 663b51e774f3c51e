package maintain

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/faceveil/faceveil/protocol"
)

const (
	exportFormat = "faceveil-export-1"
	maxLine      = 1 << 20
	// maxBatchBytes keeps a batch of large records small enough for a Worker's memory.
	maxBatchBytes = 1 << 20
)

// exportLine is one line of an export: the format first, then each row, then the number of rows.
type exportLine struct {
	Format string        `json:"format,omitempty"`
	Row    *protocol.Row `json:"row,omitempty"`
	Rows   *int          `json:"rows,omitempty"`
}

// Export writes every row, still sealed, and returns how many.
func (j Job) Export(ctx context.Context, w io.Writer) (int, error) {
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	if err := encoder.Encode(exportLine{Format: exportFormat}); err != nil {
		return 0, err
	}
	rows := 0
	err := j.eachPage(ctx, func(page []protocol.Row) error {
		for _, row := range page {
			if err := encoder.Encode(exportLine{Row: &row}); err != nil {
				return err
			}
		}
		rows += len(page)
		return nil
	})
	if err != nil {
		return rows, err
	}
	return rows, errors.Join(encoder.Encode(exportLine{Rows: &rows}), buffered.Flush())
}

func (j Job) eachPage(ctx context.Context, visit func([]protocol.Row) error) error {
	rows := 0
	for request := (protocol.BatchRequest{Limit: j.Batch}); ; {
		reply, err := j.Records.Export(ctx, request)
		if err != nil {
			return err
		}
		if err := visit(reply.Rows); err != nil {
			return err
		}
		rows += len(reply.Rows)
		j.report(rows)
		if request.After = reply.Next; reply.Next == "" {
			return nil
		}
	}
}

// Imported counts what an import or a restore did.
type Imported struct {
	protocol.ImportResponse
	// Rows is how many it read.
	Rows int
}

// Import reads what Export wrote. If it fails part of the way, running it again finishes the job.
func (j Job) Import(ctx context.Context, r io.Reader) (Imported, error) {
	queue := importQueue{job: j}
	started, ended := false, false
	err := eachLine(r, func(text []byte) error {
		var line exportLine
		err := json.Unmarshal(text, &line)
		switch {
		case !started:
			if started = true; line.Format != exportFormat {
				return errors.New("this is not an export in the format " + exportFormat)
			}
		case ended:
			return errors.New("more follows the end of the export")
		case err == nil && line.Row != nil:
			return queue.add(ctx, *line.Row, len(text))
		case err != nil || line.Rows == nil:
			return errors.New("the line is damaged")
		case *line.Rows != queue.Rows:
			return fmt.Errorf("the export was written with %d rows, and holds %d", *line.Rows, queue.Rows)
		default:
			ended = true
		}
		return nil
	})
	if err == nil && !ended {
		err = errors.New("the export is empty or cut short")
	}
	if err == nil {
		err = queue.flush(ctx)
	}
	return queue.Imported, err
}

func eachLine(r io.Reader, visit func([]byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	for number := 1; lines.Scan(); number++ {
		if text := bytes.TrimSpace(lines.Bytes()); len(text) > 0 {
			if err := visit(text); err != nil {
				return fmt.Errorf("at line %d: %w", number, err)
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line is longer than %d bytes", maxLine)
	}
	return lines.Err()
}

// importQueue sends rows in batches.
type importQueue struct {
	Imported
	job   Job
	rows  []protocol.Row
	bytes int
}

func (q *importQueue) add(ctx context.Context, row protocol.Row, size int) error {
	q.rows, q.bytes = append(q.rows, row), q.bytes+size
	q.Rows++
	if len(q.rows) < q.job.Batch && q.bytes < maxBatchBytes {
		return nil
	}
	return q.flush(ctx)
}

func (q *importQueue) flush(ctx context.Context) error {
	if len(q.rows) == 0 {
		return nil
	}
	reply, err := q.job.Records.Import(ctx, protocol.ImportRequest{Rows: q.rows})
	q.Added += reply.Added
	q.Destroyed += reply.Destroyed
	q.rows, q.bytes = nil, 0
	q.job.report(q.Rows)
	return err
}
