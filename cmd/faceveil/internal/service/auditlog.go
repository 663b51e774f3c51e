package service

import (
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
)

// openAuditLog returns a logger of JSON lines, to the end of a file or, with no path, to stdout.
func openAuditLog(path string, stdout, stderr io.Writer) (*slog.Logger, io.Closer, error) {
	spare := slog.New(slog.NewJSONHandler(stderr, nil))
	if path == "" {
		return slog.New(auditHandler{slog.NewJSONHandler(stdout, nil), func() error { return nil }, spare}), io.NopCloser(nil), nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, nil, err
	}
	file := &logFile{path: path}
	if err := file.follow(); err != nil {
		return nil, nil, err
	}
	return slog.New(auditHandler{slog.NewJSONHandler(file, nil), file.sync, spare}), file, nil
}

// auditHandler takes care of the events that a restore has to replay. It syncs each, or else gives it to spare.
type auditHandler struct {
	slog.Handler
	sync  func() error
	spare *slog.Logger
}

func (a auditHandler) Handle(ctx context.Context, record slog.Record) error {
	err := a.Handler.Handle(ctx, record)
	if record.Level < slog.LevelWarn {
		return err
	}
	if err == nil {
		err = a.sync()
	}
	if err != nil {
		// A full log must not hold up a revocation, so the event goes where a restore can still read it.
		a.spare.Error("the audit log did not take the next event", "error", err)
		return a.spare.Handler().Handle(ctx, record)
	}
	return nil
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
