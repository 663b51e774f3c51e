package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// D1 returns a BLOB as a JSON array of numbers, which for a long record is slower than text.
var d1Dialect = dialect{parameter: "?", blobAs: "hex"}

// d1Passing are the faults after which Cloudflare advises another try. It repeats only reads by itself.
var d1Passing = []string{"Network connection lost", "storage caused object to be reset", "reset because its code was updated"}

const (
	d1Retries    = 4
	d1FirstPause = 50 * time.Millisecond
)

// OpenD1 uses a Cloudflare D1 database to which the files of the migrations folder have been applied.
// It starts no timer and no goroutine, which a Worker could not keep between requests, so it waits by calling sleep.
func OpenD1(ctx context.Context, db *sql.DB, sleep func(time.Duration)) (*Store, error) {
	store := newStore(d1{db, sleep}, d1Dialect)
	if err := store.Ping(ctx); err != nil {
		return nil, fmt.Errorf("D1 is not ready; have its migrations been applied? %w", err)
	}
	return store, nil
}

type d1 struct {
	db    *sql.DB
	sleep func(time.Duration)
}

func (d d1) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return d.db.QueryContext(context.WithoutCancel(ctx), query, args...)
}

func (d d1) read(ctx context.Context, s statement) error { return s.run(ctx, d) }

// write may repeat a statement that took effect and whose reply was lost. So each statement of this package must
// change nothing the second time.
func (d d1) write(ctx context.Context, statements []statement) error {
	for _, s := range statements {
		err := s.run(ctx, d)
		for retry := 0; retry < d1Retries && isPassing(err); retry++ {
			markRepeated(ctx)
			pause := d1FirstPause << retry
			d.sleep(pause + rand.N(pause))
			err = s.run(ctx, d)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isPassing(err error) bool {
	return err != nil && slices.ContainsFunc(d1Passing, func(fault string) bool { return strings.Contains(err.Error(), fault) })
}

// writable asks nothing: a binding always writes to the primary.
func (d1) writable(context.Context) error { return nil }

func (d1) scrub() {}

func (d d1) close() error { return d.db.Close() }
