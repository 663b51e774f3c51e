package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
)

// D1 returns a BLOB as a JSON array of numbers, which for a long record is slower than text.
var d1Dialect = dialect{parameter: "?", record: "hex(record)"}

// OpenD1 uses a Cloudflare D1 database to which the files of the migrations folder have been applied.
// It starts no timer and no goroutine, which a Worker could not keep between requests.
func OpenD1(ctx context.Context, db *sql.DB) (*Store, error) {
	store := newStore(d1{db}, d1Dialect)
	if err := store.Ping(ctx); err != nil {
		return nil, fmt.Errorf("D1 is not ready; have its migrations been applied? %w", err)
	}
	return store, nil
}

type d1 struct{ db *sql.DB }

func (d d1) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return d.db.QueryContext(context.WithoutCancel(ctx), query, args...)
}

func (d d1) read(ctx context.Context, s statement) error { return s.run(ctx, d) }

func (d d1) write(ctx context.Context, statements []statement) error {
	return runAll(ctx, d, statements)
}

func (d1) scrub() {}

func (d d1) close() error { return d.db.Close() }
