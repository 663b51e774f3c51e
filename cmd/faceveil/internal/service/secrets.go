package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/faceveil/faceveil/cmd/faceveil/internal/secretfile"
	"github.com/faceveil/faceveil/internal/settings"
	"github.com/faceveil/faceveil/internal/textfile"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/database"
	"github.com/faceveil/faceveil/server/sqlstore"
)

const (
	secretHint    = "\nhint: `faceveil secret` prints a new one"
	maxSecretFile = 64 << 10
)

// givenSecrets returns nil if the secret is to be looked for in the config folder.
func givenSecrets(list, db string) ([]server.Secret, error) {
	switch {
	case list != "":
		secrets, err := server.ParseSecrets(list)
		if err != nil {
			return nil, fmt.Errorf("%s: %w%s", settings.Secret, err, secretHint)
		}
		return secrets, nil
	case database.IsPostgres(db):
		return nil, errors.New(settings.Secret + " is missing: every node on a PostgreSQL database needs the same secret" + secretHint)
	case db == sqlstore.Memory:
		return []server.Secret{server.GenerateSecret()}, nil
	}
	return nil, nil
}

// settleSecrets returns the secrets to serve with. Of the servers that start at once on a new database, one gives
// it its secret. The others then read that one from the config folder, or are refused for holding another.
func settleSecrets(ctx context.Context, store *sqlstore.Store, db string, given []server.Secret, log *slog.Logger) ([]server.Secret, error) {
	if given != nil {
		return given, nil
	}
	sealing, registered, err := store.SecretIDs(ctx)
	if err == nil && len(sealing)+len(registered) == 0 {
		err = generateSecret(ctx, store, db, log)
	}
	if err != nil {
		return nil, err
	}
	return keptSecrets(ctx, store, db)
}

// keptSecrets finds a SQLite file's secret in the user's config folder. It is filed under its id, so the database
// can be moved.
func keptSecrets(ctx context.Context, store server.Store, db string) ([]server.Secret, error) {
	folder, err := secretFolder()
	if err != nil {
		return nil, err
	}
	sealing, registered, err := store.SecretIDs(ctx)
	if err != nil {
		return nil, err
	}
	// After a rotation only the operator knows which secret should write.
	if len(registered) != 1 || slices.ContainsFunc(sealing, func(id string) bool { return id != registered[0] }) {
		return nil, errors.New(settings.Secret + " is missing: set it to the secret of this database's records")
	}
	path := secretPath(folder, registered[0])
	secrets, err := textfile.Parse(path, maxSecretFile, func(text []byte) ([]server.Secret, error) { return server.ParseSecrets(string(text)) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the secret of %s is missing: set %s, or restore %s", db, settings.Secret, path)
	}
	return secrets, err
}

func secretFolder() (string, error) {
	config, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("%s is missing, and there is no config folder to keep a secret in: %w", settings.Secret, err)
	}
	return filepath.Join(config, "faceveil"), nil
}

func secretPath(folder, id string) string { return filepath.Join(folder, filepath.Base(id)+".secret") }

// generateSecret writes the file first, so that no crash leaves a database whose secret is lost.
func generateSecret(ctx context.Context, store *sqlstore.Store, db string, log *slog.Logger) error {
	folder, err := secretFolderFor(db)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	secret := server.GenerateSecret()
	path := secretPath(folder, secret.ID())
	if err := secretfile.Create(path, []byte(secret.Text()+"\n")); err != nil {
		return err
	}
	claimed, err := store.ClaimSecret(ctx, secret.ID())
	if err != nil {
		return err
	}
	if !claimed {
		return os.Remove(path)
	}
	log.Info("made a secret for the new database; back it up apart from the database", "file", path)
	return nil
}

// checkSecretFolder refuses, before it is made, a new SQLite file that generateSecret would refuse.
func checkSecretFolder(db string) error {
	if _, err := os.Stat(db); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	_, err := secretFolderFor(db)
	return err
}

// secretFolderFor refuses a folder that a copy of the database's folder would include.
func secretFolderFor(db string) (string, error) {
	folder, err := secretFolder()
	if err != nil {
		return "", err
	}
	realFolder, folderErr := realPath(folder)
	realDB, dbErr := realPath(db)
	if err := errors.Join(folderErr, dbErr); err != nil {
		return "", err
	}
	dbFolder := filepath.Dir(realDB)
	if below, err := filepath.Rel(dbFolder, realFolder); err == nil && filepath.IsLocal(below) {
		return "", fmt.Errorf("the secret would be kept in %s, so one copy of %s would open every record: put the database elsewhere, in a folder of its own, or set %s",
			folder, dbFolder, settings.Secret)
	}
	return folder, nil
}

// realPath follows the links in as much of a path as exists.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		resolved, err = realPath(parent)
		return filepath.Join(resolved, filepath.Base(path)), err
	}
	return resolved, err
}
