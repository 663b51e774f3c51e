package service

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"
)

// logPatience is how long a request waits for a log.
const logPatience = time.Second

var errStalled = errors.New("an earlier line is still waiting to be written")

// impatient keeps a log that has stalled, such as a pipe that nobody reads, from holding up requests. It gives up on
// a record after logPatience, and then refuses others at once until that one is written.
type impatient struct {
	slog.Handler
	overdue atomic.Int64
}

func (h *impatient) Handle(ctx context.Context, record slog.Record) error {
	if h.overdue.Load() > 0 {
		return errStalled
	}
	var err error
	done, record := make(chan struct{}), record.Clone()
	go func() {
		defer close(done)
		err = h.Handler.Handle(ctx, record)
	}()
	select {
	case <-done:
		return err
	case <-time.After(logPatience):
	}
	h.overdue.Add(1)
	go func() {
		<-done
		h.overdue.Add(-1)
	}()
	return errStalled
}
