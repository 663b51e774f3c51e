package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxGroup   = 256
	scrubRetry = time.Second
	// After a group of busyGroup or more, the next waits until busyInterval has passed. Under load that saves
	// syncs, and a lone write never waits.
	busyGroup    = 5
	busyInterval = 3 * time.Millisecond
)

var errClosed = errors.New("the store is closed")

// job is statements to commit or, with none, a request to scrub.
type job struct {
	statements []statement
	done       chan error
}

// committer owns SQLite's one writer. Writes that arrive during a commit share the next one, and its wait for the disk.
type committer struct {
	writer   *pool
	jobs     chan job
	stopping chan struct{}
	stop     func()
	// failing says that a commit has failed since writable last succeeded.
	failing atomic.Bool
}

func startCommitter(writer *pool) *committer {
	c := &committer{writer: writer, jobs: make(chan job), stopping: make(chan struct{})}
	var running sync.WaitGroup
	running.Go(c.run)
	c.stop = sync.OnceFunc(func() {
		close(c.stopping)
		running.Wait()
	})
	return c
}

func (c *committer) write(ctx context.Context, statements []statement) error {
	if len(statements) == 0 {
		return nil
	}
	return c.submit(ctx, statements)
}

// writable tries a write of its own after a failure, since a node that is not ready is sent no other.
func (c *committer) writable(ctx context.Context) error {
	if !c.failing.Load() {
		return nil
	}
	// SQLite would skip an update that leaves the bytes as they are.
	err := c.submit(ctx, []statement{
		{"INSERT OR IGNORE INTO faceveil_schema (version) VALUES (0)", nil, ignore},
		{"DELETE FROM faceveil_schema WHERE version = 0", nil, ignore},
	})
	c.failing.Store(err != nil)
	return err
}

// scrub has no error to return: the change is already durable, and a scrub that fails is tried again.
func (c *committer) scrub() { _ = c.submit(context.Background(), nil) }

func (c *committer) submit(ctx context.Context, statements []statement) error {
	j := job{statements, make(chan error, 1)}
	select {
	case c.jobs <- j:
		return <-j.done
	case <-c.stopping:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *committer) run() {
	var retry <-chan time.Time
	var notBefore time.Time
	for {
		var group []job
		select {
		case first := <-c.jobs:
			time.Sleep(time.Until(notBefore))
			if group = c.gather(first); len(group) >= busyGroup {
				notBefore = time.Now().Add(busyInterval)
			}
		case <-retry:
			group = []job{{done: make(chan error, 1)}}
		case <-c.stopping:
			return
		}
		var statements []statement
		scrub := false
		for _, j := range group {
			statements = append(statements, j.statements...)
			scrub = scrub || j.statements == nil
		}
		// No statement can break a constraint, so an error is the disk's and concerns the whole group.
		err := c.commit(statements)
		if err != nil {
			c.failing.Store(true)
		}
		if scrub {
			if retry = nil; c.emptyLog() != nil {
				retry = time.After(scrubRetry)
			}
		}
		for _, j := range group {
			j.done <- err
		}
	}
}

func (c *committer) gather(first job) []job {
	group := []job{first}
	for len(group) < maxGroup {
		select {
		case next := <-c.jobs:
			group = append(group, next)
		default:
			return group
		}
	}
	return group
}

func (c *committer) commit(statements []statement) error {
	if len(statements) == 0 {
		return nil
	}
	ctx := context.Background()
	// Preparing needs the connection that the transaction is about to take.
	for _, s := range statements {
		if _, err := c.writer.prepare(ctx, s.query); err != nil {
			return err
		}
	}
	return inTransaction(ctx, c.writer.db, func(tx *sql.Tx) error {
		return runAll(ctx, preparedTx{tx, c.writer}, statements)
	})
}

type preparedTx struct {
	tx   *sql.Tx
	pool *pool
}

func (p preparedTx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	stmt, err := p.pool.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return p.tx.StmtContext(ctx, stmt).QueryContext(ctx, args...)
}

// emptyLog moves the write-ahead log into the file and truncates it, since it holds earlier versions of pages.
// It waits only briefly for readers, such as a backup, because every write waits for it.
func (c *committer) emptyLog() error {
	db := c.writer.db
	_, err := db.Exec("PRAGMA busy_timeout(100)")
	var blocked, ignored int
	if err == nil {
		err = db.QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&blocked, &ignored, &ignored)
	}
	if blocked != 0 {
		err = errors.New("a reader is using the log")
	}
	_, restoreErr := db.Exec("PRAGMA " + busyTimeout)
	return errors.Join(err, restoreErr)
}
