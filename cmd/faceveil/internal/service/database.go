package service

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/faceveil/faceveil/server/database"
	"github.com/faceveil/faceveil/server/sqlstore"
)

// openExisting refuses a database that faceveil has never used, and leaves it as it was.
func openExisting(ctx context.Context, name string) (*sqlstore.Store, error) {
	contents, err := database.Inspect(ctx, name)
	if err != nil {
		return nil, err
	}
	if contents == sqlstore.OwnTables {
		return database.Open(ctx, name)
	}
	if !database.IsPostgres(name) {
		if _, err := os.Stat(name); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s is not a faceveil database: it has none of its tables", database.Describe(name))
}

// openOrCreate says so when it starts a new database, which may mean a wrong path or working folder.
// A PostgreSQL database may be shared with other programs. A SQLite file is not, since opening it changes its journal.
func openOrCreate(ctx context.Context, name string, log *slog.Logger) (*sqlstore.Store, error) {
	contents, err := database.Inspect(ctx, name)
	if err != nil {
		return nil, err
	}
	if contents == sqlstore.OtherTables && !database.IsPostgres(name) {
		return nil, fmt.Errorf("%s is not a faceveil database: it holds another program's tables\nhint: name a file that does not exist yet", name)
	}
	store, err := database.Open(ctx, name)
	if err != nil || contents == sqlstore.OwnTables || name == sqlstore.Memory {
		return store, err
	}
	place := database.Describe(name)
	if path, err := filepath.Abs(name); err == nil && !database.IsPostgres(name) {
		place = path
	}
	log.Warn("started a new, empty database; if you have one already, name it with --db", "database", place)
	return store, nil
}
