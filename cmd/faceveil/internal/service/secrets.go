package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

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

// keptSecrets finds a SQLite file's secret in the user's config folder. It is filed under its id, so the database
// can be moved. Only a database that has never had a secret gets a new one, and only if generate is set.
func keptSecrets(ctx context.Context, store server.Store, db string, generate bool, log *slog.Logger) ([]server.Secret, error) {
	config, err := os.UserConfigDir()
	if err != nil {
		return nil, fmt.Errorf("%s is missing, and there is no config folder to keep a secret in: %w", settings.Secret, err)
	}
	folder := filepath.Join(config, "faceveil")
	sealing, registered, err := store.SecretIDs(ctx)
	if err != nil {
		return nil, err
	}
	switch {
	case len(sealing)+len(registered) == 0 && generate:
		return generateSecret(folder, db, log)
	case len(sealing) == 0 && len(registered) == 1:
	case len(registered) != 1 || len(sealing) > 1 || sealing[0] != registered[0]:
		// After a rotation only the operator knows which secret should write.
		return nil, errors.New(settings.Secret + " is missing: set it to the secret of this database's records")
	}
	path := secretPath(folder, registered[0])
	secrets, err := textfile.Parse(path, maxSecretFile, func(text []byte) ([]server.Secret, error) { return server.ParseSecrets(string(text)) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the secret of %s is missing: set %s, or restore %s", db, settings.Secret, path)
	}
	return secrets, err
}

func secretPath(folder, id string) string { return filepath.Join(folder, filepath.Base(id)+".secret") }

func generateSecret(folder, db string, log *slog.Logger) ([]server.Secret, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	secretFolder, secretErr := realPath(folder)
	dbFile, dbErr := realPath(db)
	if err := errors.Join(secretErr, dbErr); err != nil {
		return nil, err
	}
	dbFolder := filepath.Dir(dbFile)
	if dbFolder == secretFolder {
		return nil, fmt.Errorf("%s is where the secret is kept, so one copy of it would open every record: put the database elsewhere", folder)
	}
	if strings.HasPrefix(secretFolder, dbFolder+string(filepath.Separator)) {
		log.Warn("the config folder lies under the database's: back up the database's files, never that whole folder", "folder", dbFolder)
	}
	secret := server.GenerateSecret()
	path := secretPath(folder, secret.ID())
	if err := secretfile.Create(path, []byte(secret.Text()+"\n")); err != nil {
		return nil, err
	}
	log.Info("made a secret for the new database; back it up apart from the database", "file", path)
	return []server.Secret{secret}, nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
