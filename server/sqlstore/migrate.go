package sqlstore

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// migrations are in order, and the nth brings the schema to version n. The pattern is valid, so Glob cannot fail.
var migrations, _ = fs.Glob(migrationFiles, "migrations/*.sql")

func selectVersion(version *int) statement {
	return statement{"SELECT max(version) FROM faceveil_schema", nil, func(rows *sql.Rows) error { return rows.Scan(version) }}
}

func checkVersion(version int) error {
	if version != len(migrations) {
		return fmt.Errorf("the database has schema version %d, and this release of faceveil needs version %d", version, len(migrations))
	}
	return nil
}

func migrate(ctx context.Context, db *sql.DB, d dialect) error {
	return inTransaction(ctx, db, func(tx *sql.Tx) error {
		if err := runAll(ctx, tx, d.lock); err != nil {
			return err
		}
		contents, err := inspect(ctx, tx, d)
		if err != nil {
			return err
		}
		var version int
		if contents == OwnTables {
			if err := selectVersion(&version).run(ctx, tx); err != nil {
				return err
			}
		}
		for ; version < len(migrations); version++ {
			script, err := migrationFiles.ReadFile(migrations[version])
			if err != nil {
				return err
			}
			if _, err := tx.ExecContext(ctx, string(script)); err != nil {
				return fmt.Errorf("%s: %w", migrations[version], err)
			}
		}
		return checkVersion(version)
	})
}

func inTransaction(ctx context.Context, db *sql.DB, do func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // the first error is the one that explains
		return err
	}
	return tx.Commit()
}
