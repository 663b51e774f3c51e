//go:build js && wasm

// Package edge sets a server up from a Worker's variables and bindings.
package edge

import (
	"context"
	"database/sql"
	"errors"
	"syscall/js"
	"time"

	"github.com/syumai/workers/cloudflare/d1"

	"github.com/faceveil/faceveil/internal/jsbridge"
	"github.com/faceveil/faceveil/internal/settings"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/sqlstore"
)

// The names of the bindings in wrangler.json.
const (
	databaseBinding = "DB"
	limiterBinding  = "RATE_LIMITER"
)

// SetupError says why a Worker cannot start.
type SetupError struct {
	// Summary names what to look at, and quotes no setting, so anyone may read it.
	Summary string
	Cause   error
}

func (e *SetupError) Error() string { return e.Summary + ": " + e.Cause.Error() }

// Worker is a server on D1.
type Worker struct {
	*server.Server
	store       *rationedStore
	expireAfter time.Duration
}

// Open checks the settings, the schema and the secrets. Its error is a *SetupError.
func Open(ctx context.Context) (*Worker, error) {
	config, expireAfter, err := readSettings()
	if err != nil {
		return nil, err
	}
	if config.Throttle, err = newThrottle(); err != nil {
		return nil, &SetupError{"the binding " + limiterBinding + " is missing", err}
	}
	connector, err := d1.OpenConnector(databaseBinding)
	if err != nil {
		return nil, &SetupError{"the binding " + databaseBinding + " is missing", err}
	}
	db := sql.OpenDB(connector)
	store := &rationedStore{}
	if store.Store, err = sqlstore.OpenD1(ctx, db, sleep); err != nil {
		return nil, &SetupError{"D1 does not answer, or its migrations have not been applied", errors.Join(err, db.Close())}
	}
	config.Store, config.Log, config.Audit = store, Log, Log
	handler, err := server.New(ctx, config)
	if err != nil {
		summary := "D1 does not answer, or " + settings.Secret + " is not valid"
		if errors.Is(err, server.ErrWrongSecret) {
			summary = settings.Secret + " is not the secret of this database"
		}
		return nil, &SetupError{summary, errors.Join(err, db.Close())}
	}
	return &Worker{handler, store, expireAfter}, nil
}

// sleep uses a timer of the request in hand. Go's own timers never fire in a Worker.
func sleep(pause time.Duration) {
	_, _ = jsbridge.Await(js.Global().Call("sleep", pause.Milliseconds())) // it is never rejected
}
