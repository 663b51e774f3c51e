package maintain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// Replay brings a restored backup up to date from audit logs. It destroys each credential that they show to have
// ended, and gives the others their last sign-in, so that an expiry spares them.
// The order of the events does not matter, nor does replaying one twice.
type Replay struct {
	job Job
	// signIns holds the time of each credential's last one.
	signIns map[string]int64
}

// Replayed counts what one log held, and what it changed.
type Replayed struct {
	Imported
	// Torn is the number of records that a crash or a full disk cut short.
	Torn int
}

// Replay starts a replay. Read each log, then call Finish.
func (j Job) Replay() *Replay { return &Replay{j, map[string]int64{}} }

// Restore replays a single log.
func (j Job) Restore(ctx context.Context, log io.Reader) (Replayed, error) {
	replay := j.Replay()
	done, err := replay.Read(ctx, log)
	_, finishErr := replay.Finish(ctx)
	return done, errors.Join(err, finishErr)
}

// Read takes a log in slog's JSON or text form. Other lines are skipped, as is any prefix that a collector adds.
func (r *Replay) Read(ctx context.Context, log io.Reader) (Replayed, error) {
	queue, now := importQueue{job: r.job}, time.Now()
	events, torn, damaged := 0, 0, 0
	err := eachLine(log, func(text []byte) error {
		line := parseAuditLine(text)
		if events, torn = events+len(line.records), torn+line.torn; line.damaged {
			damaged++
		}
		for _, record := range line.records {
			switch {
			case record.Version != server.AuditVersion:
				return fmt.Errorf("the record has version %d, and this release of faceveil reads version %d", record.Version, server.AuditVersion)
			case record.Event == server.EventSignIn:
				r.signIns[record.Credential] = max(r.signIns[record.Credential], record.at(now).UnixMicro())
			case record.Event.Final():
				if err := queue.add(ctx, protocol.Row{ID: record.Credential, Grant: record.Grant}, len(text)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err == nil {
		err = queue.flush(ctx)
	}
	switch {
	case err == nil && damaged > 0:
		err = fmt.Errorf("%d lines look like audit records but are not whole ones, and were not replayed", damaged)
	case err == nil && events == 0:
		err = errors.New("there is no audit record in it")
	}
	return Replayed{queue.Imported, torn}, err
}

// Finish stores the sign-ins of all the logs, in one pass over the rows, and returns how many rows had missed one.
func (r *Replay) Finish(ctx context.Context) (updated int, err error) {
	if len(r.signIns) == 0 {
		return 0, nil
	}
	err = r.job.eachPage(ctx, func(rows []protocol.Row) error {
		var behind []protocol.Row
		for _, row := range rows {
			if at := r.signIns[row.ID]; at > row.LastUsed && !row.Destroyed() {
				row.LastUsed = at
				behind = append(behind, row)
			}
		}
		sent, err := r.sendBack(ctx, behind)
		updated += sent
		return err
	})
	return updated, err
}

// sendBack imports rows that the store has, which raises their times. A damaged one must not hold up the others.
func (r *Replay) sendBack(ctx context.Context, rows []protocol.Row) (int, error) {
	if len(rows) == 0 {
		return 0, nil
	}
	_, err := r.job.Records.Import(ctx, protocol.ImportRequest{Rows: rows})
	refusal, refused := errors.AsType[*protocol.Error](err)
	switch {
	case err == nil:
		return len(rows), nil
	case !refused || (refusal.Code != protocol.CodeBadRecord && refusal.Code != protocol.CodeTooLarge):
		return 0, err
	case len(rows) == 1:
		return 0, nil
	}
	first, err := r.sendBack(ctx, rows[:len(rows)/2])
	if err != nil {
		return first, err
	}
	second, err := r.sendBack(ctx, rows[len(rows)/2:])
	return first + second, err
}
