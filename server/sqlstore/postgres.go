package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"strings"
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
	tables:    "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()",
	// The numbers are arbitrary.
	lock: []statement{readCommitted, {"SELECT pg_advisory_xact_lock(7377286591447558508)", nil, ignore}},
	lockUser: func(hash int) []statement {
		return []statement{readCommitted, {"SELECT pg_advisory_xact_lock(1717658469, $1)", []any{hash}, ignore}}
	},
}

// readCommitted lets a node that waited for a lock see what the holder did.
var readCommitted = statement{"SET TRANSACTION ISOLATION LEVEL READ COMMITTED", nil, ignore}

// OpenPostgres connects to a postgres:// URL and migrates the database. Several nodes may do so at once.
// The URL may lead to a pooler in transaction mode.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	db, err := connectPostgres(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, db, postgresDialect); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return newStore(postgres{db}, postgresDialect), nil
}

func connectPostgres(ctx context.Context, url string) (*sql.DB, error) {
	// This mode keeps nothing in a session, and still takes one round trip for a query.
	db, err := sql.Open("pgx", withQueryMode(url, "cache_describe"))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	db.SetConnMaxLifetime(time.Hour)
	ctx, cancel := context.WithTimeout(ctx, 3*postgresTimeout)
	defer cancel()
	if err := db.PingContext(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Unpooled returns a URL with which OpenPostgres prepares each statement once, which saves the database much work.
// It is only for a URL that leads to PostgreSQL itself: a pooler such as PgBouncer swaps sessions between transactions.
func Unpooled(url string) string { return withQueryMode(url, "cache_statement") }

// withQueryMode sets an option of pgx, unless the URL has it.
func withQueryMode(url, mode string) string {
	const setting = "default_query_exec_mode="
	switch {
	case strings.Contains(url, strings.TrimSuffix(setting, "=")):
		return url
	case !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://"):
		return setting + mode + " " + url // pgx also takes keywords
	case strings.Contains(url, "?"):
		return url + "&" + setting + mode
	}
	return url + "?" + setting + mode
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

// writable changes no row, but a replica, a read-only setting and a missing privilege all refuse it.
func (p postgres) writable(ctx context.Context) error {
	return p.read(ctx, statement{"UPDATE faceveil_credentials SET failures = failures WHERE false", nil, ignore})
}

// scrub leaves old row versions to autovacuum.
func (postgres) scrub() {}

func (p postgres) close() error { return p.db.Close() }
