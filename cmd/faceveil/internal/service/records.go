package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/faceveil/faceveil/internal/settings"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/sqlstore"
)

// OpenRecords opens a database for maintenance, finding its secrets as Open does. It never makes a new secret,
// and makes a new database only if create is set.
func OpenRecords(ctx context.Context, db, secretList string, create bool, stderr io.Writer) (*server.Records, io.Closer, error) {
	secrets, err := givenSecrets(secretList, db)
	if err != nil {
		return nil, nil, err
	}
	var store *sqlstore.Store
	if create && secrets != nil {
		store, err = openOrCreate(ctx, db, slog.New(slog.NewTextHandler(stderr, nil)))
	} else if store, err = openExisting(ctx, db); err != nil && create {
		err = fmt.Errorf("%w\nhint: for a new database, set %s to the secret that sealed the rows", err, settings.Secret)
	}
	if err != nil {
		return nil, nil, err
	}
	if secrets == nil {
		secrets, err = keptSecrets(ctx, store, db)
	}
	var records *server.Records
	if err == nil {
		records, err = server.OpenRecords(ctx, server.Config{Store: store, Secrets: secrets, Audit: slog.New(slog.DiscardHandler)})
	}
	if err != nil {
		return nil, nil, errors.Join(err, store.Close())
	}
	return records, store, nil
}
