package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"
)

// Memory is the path of a SQLite database that lasts until it is closed.
const Memory = ":memory:"

const (
	busyTimeout = "busy_timeout(5000)"
	// Every write waits while the log's pages go to their scattered places in the file. At SQLite's default of 1,000
	// pages that takes as long as all else in a sign-in under load.
	shortCheckpoints = "&_pragma=wal_autocheckpoint(200)"
	// synchronous(FULL) syncs the log at each commit; secure_delete zeroes what a statement removes.
	writerOptions = "?_txlock=immediate&_pragma=" + busyTimeout + "&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
		"&_pragma=fullfsync(ON)&_pragma=secure_delete(ON)&_pragma=temp_store(MEMORY)&_pragma=cache_size(-32000)" + shortCheckpoints
	readerOptions = "?_pragma=" + busyTimeout + "&_pragma=query_only(ON)"
)

// It needs no lock: the writer's transactions are immediate, which shuts out other processes.
var sqliteDialect = dialect{parameter: "?", tables: "SELECT name FROM sqlite_schema WHERE type = 'table'"}

// OpenSQLite opens and migrates a SQLite file. A new file, and any new folder above it, is private to the user.
func OpenSQLite(ctx context.Context, path string) (*Store, error) {
	name, err := sqliteName(path)
	if err != nil {
		return nil, err
	}
	writer, err := openPool(name+writerOptions, 1)
	if err != nil {
		return nil, err
	}
	readers := writer // a database in memory is private to its connection
	err = whenFree(func() error { return migrate(ctx, writer.db, sqliteDialect) })
	if err == nil && path != Memory {
		readers, err = openPool(name+readerOptions, runtime.GOMAXPROCS(0)+2)
	}
	if err != nil {
		return nil, errors.Join(err, writer.db.Close())
	}
	engine := &sqlite{readers: readers, committer: startCommitter(writer)}
	engine.scrub() // a crash may have come between an erasure and its scrub
	return newStore(engine, sqliteDialect), nil
}

// whenFree waits its turn by itself: when two connections switch a new file to WAL, SQLite fails one at once.
func whenFree(try func() error) error {
	const sqliteBusy = 5
	for deadline := time.Now().Add(5 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		var coded interface{ Code() int }
		err := try()
		if !errors.As(err, &coded) || coded.Code()&0xff != sqliteBusy || time.Now().After(deadline) {
			return err
		}
	}
}

// sqliteName creates the file if need be, and returns its URI.
func sqliteName(path string) (string, error) {
	if path == Memory {
		return path, nil
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// An existing file is not opened: closing it would drop the locks that SQLite holds on it in this process.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return uri.String(), nil
}

type sqlite struct {
	readers *pool
	*committer
}

func (s *sqlite) read(ctx context.Context, st statement) error {
	if ctx.Value(patientKey{}) == nil || s.readers == s.writer {
		// Watching a context costs two goroutines, which is more than a look-up takes.
		ctx = context.Background()
	}
	return st.run(ctx, s.readers)
}

func (s *sqlite) close() error {
	s.stop()
	return errors.Join(s.readers.db.Close(), s.writer.db.Close())
}

// pool is a set of SQLite connections that compiles each query once.
type pool struct {
	db       *sql.DB
	prepared sync.Map // query → *sql.Stmt
}

func openPool(name string, connections int) (*pool, error) {
	db, err := sql.Open("sqlite", name)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return &pool{db: db}, nil
}

func (p *pool) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := p.prepared.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	stmt, err := p.db.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	if first, raced := p.prepared.LoadOrStore(query, stmt); raced {
		return first.(*sql.Stmt), stmt.Close()
	}
	return stmt, nil
}

func (p *pool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	stmt, err := p.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(ctx, args...)
}
