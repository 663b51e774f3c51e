//go:build js && wasm

// Package edge sets a server up from a Worker's variables and bindings.
package edge

import (
	"context"
	"crypto/subtle"
	"database/sql"
	"errors"
	"net/http"
	"syscall/js"
	"time"

	"github.com/faceveil/faceveil/internal/jsbridge"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/sqlstore"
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
	// hostOnly, if set, is the Authorization without which there are no admin routes.
	hostOnly []byte
}

func (w *Worker) ServeHTTP(reply http.ResponseWriter, r *http.Request) {
	if w.hostOnly != nil && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), w.hostOnly) == 0 {
		w.Public().ServeHTTP(reply, r)
		return
	}
	w.Server.ServeHTTP(reply, r)
}

// Close ends the use of the database.
func (w *Worker) Close() error { return w.store.Close() }

// Open checks the settings, the schema and the secrets. Its error is a *SetupError.
func Open(ctx context.Context) (*Worker, error) {
	n, hostToken := standalone, variable(hostTokenVariable)
	if hostToken != "" {
		n = mounted
	}
	config, expireAfter, err := readSettings(n)
	if err != nil {
		return nil, err
	}
	var hostOnly []byte
	if hostToken != "" {
		if len(config.AdminTokens) == 0 {
			hostOnly = []byte("Bearer " + hostToken)
		}
		config.AdminTokens = append(config.AdminTokens, hostToken)
	}
	if config.Throttle, err = newThrottle(n.limiter); err != nil {
		return nil, &SetupError{"the binding " + n.limiter + " is missing", err}
	}
	database, ok := binding(n.database, "prepare")
	if !ok {
		return nil, &SetupError{"the binding " + n.database + " is missing", errors.New("add it under d1_databases in wrangler.json")}
	}
	db := sql.OpenDB(d1{database})
	store := &rationedStore{}
	if store.Store, err = sqlstore.OpenD1(ctx, db, sleep); err != nil {
		return nil, &SetupError{"D1 does not answer, or its migrations have not been applied", errors.Join(err, db.Close())}
	}
	config.Store, config.Log, config.Audit = store, Log, Log
	handler, err := server.New(ctx, config)
	if err != nil {
		summary := "D1 does not answer, or " + n.secret + " is not valid"
		if errors.Is(err, server.ErrWrongSecret) {
			summary = n.secret + " is not the secret of this database"
		}
		return nil, &SetupError{summary, errors.Join(err, db.Close())}
	}
	return &Worker{handler, store, expireAfter, hostOnly}, nil
}

// sleep uses a timer of the request in hand. Go's own timers never fire in a Worker.
func sleep(pause time.Duration) {
	_, _ = jsbridge.Await(js.Global().Call("sleep", pause.Milliseconds())) // it is never rejected
}
