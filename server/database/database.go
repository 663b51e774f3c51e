// Package database links the SQL drivers, and opens the store that a --db flag names.
package database

import (
	"context"
	"errors"
	"fmt"
	"strings"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver of sqlstore.OpenPostgres
	_ "modernc.org/sqlite"             // the driver of sqlstore.OpenSQLite

	"github.com/faceveil/faceveil/server/sqlstore"
)

// IsPostgres reports whether name is a PostgreSQL URL.
func IsPostgres(name string) bool {
	return strings.HasPrefix(name, "postgres://") || strings.HasPrefix(name, "postgresql://")
}

// CheckPath refuses what was not meant as a file's path. Its error omits the name, which may hold a password.
func CheckPath(name string) error {
	if name == "" || strings.Contains(name, "://") || strings.Contains(name, "host=") || strings.Contains(name, "password=") {
		return errors.New("the database must be the path of a SQLite file or a postgres:// URL")
	}
	return nil
}

// Open opens a postgres:// URL, a SQLite file or sqlstore.Memory.
func Open(ctx context.Context, name string) (*sqlstore.Store, error) {
	if IsPostgres(name) {
		store, err := sqlstore.OpenPostgres(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("opening PostgreSQL: %w", err)
		}
		return store, nil
	}
	if err := CheckPath(name); err != nil {
		return nil, err
	}
	store, err := sqlstore.OpenSQLite(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", name, err)
	}
	return store, nil
}
