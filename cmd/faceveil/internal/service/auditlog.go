package service

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server/sqlstore"
)

var errNoAuditLog = &protocol.Error{Code: protocol.CodeUnavailable, Message: "the server cannot write its audit log", RetryAfter: 1}

// auditLog is a slog.Handler of JSON lines. A log that is full, closed or stalled must not hold up a sign-in or a
// revocation, so what it does not take goes to spare, where a restore can still read it.
type auditLog struct {
	slog.Handler
	io.Closer
	spare slog.Handler
	// diverted says that the last record went to spare, and lost counts the events that went nowhere.
	diverted atomic.Bool
	lost     atomic.Int64
}

// openAuditLog writes to the end of a file or, with no path, to stdout.
func openAuditLog(path string, stdout, stderr io.Writer) (*auditLog, error) {
	a := &auditLog{spare: &impatient{Handler: slog.NewJSONHandler(stderr, nil)}}
	if path == "" {
		a.Handler, a.Closer = &impatient{Handler: slog.NewJSONHandler(stdout, nil)}, io.NopCloser(nil)
		return a, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file := &logFile{path: path}
	a.Handler, a.Closer = &impatient{Handler: syncing{slog.NewJSONHandler(file, nil), file}}, file
	return a, file.follow()
}

func (a *auditLog) Handle(ctx context.Context, record slog.Record) error {
	if err := a.write(ctx, record); err != nil {
		a.lost.Add(1)
		return err
	}
	return a.ready(ctx)
}

func (a *auditLog) write(ctx context.Context, record slog.Record) error {
	err := a.Handler.Handle(ctx, record)
	if already := a.diverted.Swap(err != nil); err == nil {
		return nil
	} else if !already {
		slog.New(a.spare).Error("the audit log does not take events, so they follow here", "error", err)
	}
	return a.spare.Handle(ctx, record)
}

// ready fails from the loss of an event until a log has taken word of it.
func (a *auditLog) ready(ctx context.Context) error {
	lost := a.lost.Load()
	if lost == 0 {
		return nil
	}
	notice := slog.NewRecord(time.Now(), slog.LevelError, "events were lost, since no log took them", 0)
	notice.Add("count", lost)
	if a.write(ctx, notice) != nil {
		return errNoAuditLog
	}
	a.lost.CompareAndSwap(lost, 0)
	return nil
}

// auditedStore makes the audit log part of the server's readiness.
type auditedStore struct {
	*sqlstore.Store
	audit *auditLog
}

func (s auditedStore) Ping(ctx context.Context) error {
	return cmp.Or(s.audit.ready(ctx), s.Store.Ping(ctx))
}

// syncing puts each event that ends a credential on the disk.
type syncing struct {
	slog.Handler
	file *logFile
}

func (s syncing) Handle(ctx context.Context, record slog.Record) error {
	if err := s.Handler.Handle(ctx, record); err != nil || record.Level < slog.LevelWarn {
		return err
	}
	return s.file.sync()
}

// logFile appends to whichever file has its path, so that a log can be rotated by renaming it.
type logFile struct {
	path string

	mu     sync.RWMutex
	file   *os.File
	opened os.FileInfo
}

// follow opens the path, unless it still names the open file.
func (l *logFile) follow() error {
	if named, err := os.Stat(l.path); err == nil && os.SameFile(named, l.opened) {
		return nil
	}
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil {
		_, _ = l.file.Sync(), l.file.Close() // a fault of the old file must not cost the new one an event
	}
	l.file = file
	l.opened, err = file.Stat()
	return err
}

// Write relies on the JSON handler, which makes one call at a time.
func (l *logFile) Write(line []byte) (int, error) {
	if err := l.follow(); err != nil {
		return 0, err
	}
	return l.file.Write(line)
}

func (l *logFile) sync() error {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.file.Sync()
}

func (l *logFile) Close() error {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.file.Close()
}
