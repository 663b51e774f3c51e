package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
)

// Contents says what a database held before it was opened, since opening adds the tables.
type Contents int

// What a database can hold.
const (
	// Nothing is also what a SQLite file that does not exist holds.
	Nothing Contents = iota
	OtherTables
	OwnTables
)

// InspectSQLite neither makes nor changes the file.
func InspectSQLite(ctx context.Context, path string) (contents Contents, err error) {
	if _, err := os.Stat(path); path == Memory || errors.Is(err, fs.ErrNotExist) {
		return Nothing, nil
	}
	name, err := sqliteName(path)
	if err != nil {
		return Nothing, err
	}
	db, err := sql.Open("sqlite", name+readerOptions)
	if err != nil {
		return Nothing, err
	}
	err = whenFree(func() (err error) {
		contents, err = inspect(ctx, db, sqliteDialect)
		return err
	})
	return contents, errors.Join(err, db.Close())
}

// InspectPostgres looks at the schema in which OpenPostgres would put the tables.
func InspectPostgres(ctx context.Context, url string) (Contents, error) {
	db, err := connectPostgres(ctx, url)
	if err != nil {
		return Nothing, err
	}
	contents, err := inspect(ctx, db, postgresDialect)
	return contents, errors.Join(err, db.Close())
}

func inspect(ctx context.Context, db querier, d dialect) (contents Contents, err error) {
	err = statement{d.tables, nil, func(rows *sql.Rows) error {
		var name string
		err := rows.Scan(&name)
		if contents = max(contents, OtherTables); name == "faceveil_schema" {
			contents = OwnTables
		}
		return err
	}}.run(ctx, db)
	return contents, err
}
