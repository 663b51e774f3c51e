// Package database links the SQL drivers, and opens the store that a --db flag names.
package database

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver of sqlstore.OpenPostgres
	_ "modernc.org/sqlite"             // the driver of sqlstore.OpenSQLite

	"github.com/faceveil/faceveil/server/sqlstore"
)

const connectTimeout = 15 * time.Second

// IsPostgres reports whether name is a PostgreSQL URL.
func IsPostgres(name string) bool {
	return strings.HasPrefix(name, "postgres://") || strings.HasPrefix(name, "postgresql://")
}

// checkPath refuses what was not meant as a file's path. Its error omits the name, which may hold a password.
func checkPath(name string) error {
	if name == "" || strings.Contains(name, "://") || strings.Contains(name, "host=") || strings.Contains(name, "password=") {
		return errors.New("the database must be the path of a SQLite file or a postgres:// URL")
	}
	return nil
}

// Open opens a postgres:// URL, a SQLite file or sqlstore.Memory, and adds the tables if they are missing.
func Open(ctx context.Context, name string) (*sqlstore.Store, error) {
	return byKind(ctx, name, openPostgres, sqlstore.OpenSQLite)
}

// Inspect says what Open would find, and changes nothing.
func Inspect(ctx context.Context, name string) (sqlstore.Contents, error) {
	return byKind(ctx, name, sqlstore.InspectPostgres, sqlstore.InspectSQLite)
}

// Describe names a database without giving away a password.
func Describe(name string) string {
	if IsPostgres(name) {
		return "PostgreSQL"
	}
	return name
}

func byKind[T any](ctx context.Context, name string, postgres, sqlite func(context.Context, string) (T, error)) (result T, err error) {
	open := postgres
	if !IsPostgres(name) {
		if err := checkPath(name); err != nil {
			return result, err
		}
		open = sqlite
	}
	if result, err = open(ctx, name); err != nil {
		return result, fmt.Errorf("opening %s: %w", Describe(name), err)
	}
	return result, nil
}

func openPostgres(ctx context.Context, url string) (*sqlstore.Store, error) {
	pooled, err := isPooled(ctx, url)
	if err != nil {
		return nil, err
	}
	if !pooled {
		url = sqlstore.Unpooled(url)
	}
	return sqlstore.OpenPostgres(ctx, url)
}

// isPooled compares the process that a connection is greeted with to the one that serves it. A pooler makes the first up.
func isPooled(ctx context.Context, url string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return false, err
	}
	var serving uint32
	err = conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeExec).Scan(&serving)
	return serving != conn.PgConn().PID(), errors.Join(err, conn.Close(ctx))
}
