package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

const (
	// postgresConnections lets five nodes fit in PostgreSQL's default limit of 100.
	postgresConnections = 16
	// postgresTimeout turns a database that has gone silent into an error.
	postgresTimeout = 5 * time.Second
)

var postgresDialect = dialect{
	parameter: "$",
	record:    "record",
	// The number is arbitrary. Under read committed, a node that waited for the lock sees what the holder did.
	lock:      "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(7377286591447558508)",
	hasSchema: "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'faceveil_schema'",
}

// OpenPostgres connects to a postgres:// URL and migrates the database. Several nodes may do so at once.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	db, err := sql.Open("pgx", url)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	db.SetConnMaxLifetime(time.Hour)
	connecting, cancel := context.WithTimeout(ctx, 3*postgresTimeout)
	defer cancel()
	if err = db.PingContext(connecting); err == nil {
		err = migrate(ctx, db, postgresDialect)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return newStore(postgres{db}, postgresDialect), nil
}

type postgres struct{ db *sql.DB }

func (p postgres) read(ctx context.Context, s statement) error {
	if ctx.Value(patientKey{}) != nil {
		return s.run(ctx, p.db)
	}
	// Cancelling a query costs its connection, so a client that hangs up must not be able to.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), postgresTimeout)
	defer cancel()
	return s.run(ctx, p.db)
}

func (p postgres) write(ctx context.Context, statements []statement) error {
	switch len(statements) {
	case 0:
		return nil
	case 1:
		return p.read(ctx, statements[0])
	}
	// One commit for a batch, since each waits for the disk.
	ctx, cancel := context.WithTimeout(ctx, 6*postgresTimeout)
	defer cancel()
	return inTransaction(ctx, p.db, func(tx *sql.Tx) error { return runAll(ctx, tx, statements) })
}

// scrub leaves old row versions to autovacuum.
func (postgres) scrub() {}

func (p postgres) close() error { return p.db.Close() }
