package service

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"

	"github.com/faceveil/faceveil/internal/settings"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/database"
)

// OpenRecords opens a database for maintenance, finding its secrets as Open does. It never makes a new secret,
// and makes a new SQLite file only if create is set.
func OpenRecords(ctx context.Context, db, secretList string, create bool) (*server.Records, io.Closer, error) {
	secrets, err := givenSecrets(secretList, db)
	if err != nil {
		return nil, nil, err
	}
	if !database.IsPostgres(db) {
		if err := database.CheckPath(db); err != nil {
			return nil, nil, err
		}
		if _, err := os.Stat(db); err != nil && !create {
			return nil, nil, err
		} else if err != nil && secrets == nil {
			return nil, nil, errors.New(settings.Secret + " is missing: a new database needs the secret that sealed the rows")
		}
	}
	store, err := database.Open(ctx, db)
	if err != nil {
		return nil, nil, err
	}
	quiet := slog.New(slog.DiscardHandler)
	if secrets == nil {
		secrets, err = keptSecrets(ctx, store, db, false, quiet)
	}
	var records *server.Records
	if err == nil {
		records, err = server.OpenRecords(ctx, server.Config{Store: store, Secrets: secrets, Audit: quiet})
	}
	if err != nil {
		return nil, nil, errors.Join(err, store.Close())
	}
	return records, store, nil
}
