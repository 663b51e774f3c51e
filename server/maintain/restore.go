package maintain

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// recordStart is how slog's JSON handler begins a line.
var recordStart = []byte(`{"time":`)

// Restore destroys each credential that an audit log shows to have ended, so that a restored backup does not
// revive it. The order of the events does not matter, nor does replaying one twice. Other lines are skipped,
// as is any prefix that a log collector puts before the JSON.
func (j Job) Restore(ctx context.Context, log io.Reader) (Imported, error) {
	queue := importQueue{job: j}
	events, damaged := 0, 0
	err := eachLine(log, func(text []byte) error {
		var record struct {
			Event                  server.Event
			Msg, Credential, Grant string
			Version                int
		}
		// A record that a crash cut short has the next one on its line.
		start := bytes.LastIndex(text, recordStart)
		if start < 0 {
			start = max(0, bytes.IndexByte(text, '{'))
		}
		if json.Unmarshal(text[start:], &record) != nil || record.Msg != server.AuditMessage || record.Version == 0 {
			if bytes.Contains(text, []byte("credential")) && bytes.Contains(text, []byte(server.AuditMessage)) {
				damaged++
			}
			return nil
		}
		if record.Version != server.AuditVersion {
			return fmt.Errorf("the record has version %d, and this release of faceveil reads version %d", record.Version, server.AuditVersion)
		}
		events++
		if !record.Event.Final() {
			return nil
		}
		return queue.add(ctx, protocol.Row{ID: record.Credential, Grant: record.Grant}, len(text))
	})
	if err == nil {
		err = queue.flush(ctx)
	}
	switch {
	case err == nil && damaged > 0:
		err = fmt.Errorf("%d lines look like audit records but are not whole JSON ones, and were not replayed", damaged)
	case err == nil && events == 0:
		err = errors.New("there is no audit record in it")
	}
	return queue.Imported, err
}
