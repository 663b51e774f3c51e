package sqlstore

import (
	"context"
	"database/sql"
)

// statement is SQL with its arguments, and what to do with each row of its result.
type statement struct {
	query string
	args  []any
	scan  func(*sql.Rows) error
}

func ignore(*sql.Rows) error { return nil }

// engine is the little that differs between the databases.
type engine interface {
	read(context.Context, statement) error
	// write returns once the statements are durable. Each is atomic; the list as a whole need not be.
	write(context.Context, []statement) error
	// writable fails if the database is known to refuse writes. It is cheap while the database takes them.
	writable(context.Context) error
	// scrub removes old versions of rows from the disk, where the database allows it.
	scrub()
	close() error
}

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func (s statement) run(ctx context.Context, db querier) error {
	rows, err := db.QueryContext(ctx, s.query, s.args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := s.scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func runAll(ctx context.Context, db querier, statements []statement) error {
	for _, s := range statements {
		if err := s.run(ctx, db); err != nil {
			return err
		}
	}
	return nil
}

type patientKey struct{}

// patiently marks a read that may scan the whole table, and so must not have a sign-in's time limit.
func patiently(ctx context.Context) context.Context {
	return context.WithValue(ctx, patientKey{}, true)
}

type repeatedKey struct{}

// noteRepeats returns a flag that is set if a write under the context runs again after an unknown outcome.
func noteRepeats(ctx context.Context) (context.Context, *bool) {
	repeated := new(bool)
	return context.WithValue(ctx, repeatedKey{}, repeated), repeated
}

func markRepeated(ctx context.Context) {
	if repeated, noted := ctx.Value(repeatedKey{}).(*bool); noted {
		*repeated = true
	}
}
