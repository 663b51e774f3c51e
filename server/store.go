package server

import (
	"context"
	"errors"

	"github.com/faceveil/faceveil/protocol"
)

// ErrNotFound is what Store.Get returns for an id that was never enrolled.
var ErrNotFound = errors.New("no such credential")

// Store keeps credentials. Package sqlstore implements it.
//
// The caps on guessing rest on two promises: each change to a row is atomic, also between nodes, and it is
// durable before the method returns. Times are Unix microseconds.
type Store interface {
	Get(ctx context.Context, id string) (protocol.Row, error)
	// OfUser returns the user's live rows, oldest first. It may leave out their records.
	OfUser(ctx context.Context, user string) ([]protocol.Row, error)
	// OfGrants returns, as of one moment, the rows that have these grant ids, live or destroyed.
	// It may leave out their records.
	OfGrants(ctx context.Context, grants []string) ([]protocol.Row, error)
	// Insert adds each row whose id and grant are both new, and returns how many it added. For a live row that it
	// knows, it raises the counts and times to those given.
	Insert(ctx context.Context, rows ...protocol.Row) (int, error)
	// Count records an attempt if the row is live and under its caps, and the challenge is newer than the last
	// one used and was issued after any wait ended. Otherwise it changes nothing and returns false, in a time
	// that does not depend on Attempt.Failed. A match takes back the failures that protocol.ForgivenSeconds covers.
	Count(ctx context.Context, attempt Attempt) (after protocol.Attempts, counted bool, err error)
	// Destroy wipes all but ID and Grant from those of the rows that are live and were last active before the
	// given time, and returns what is left of them.
	Destroy(ctx context.Context, ids []string, activeBefore int64) ([]protocol.Row, error)
	// Enroll is Insert for one row, and adds nothing if the user's ErasedAt is above lastErasure. A row that it adds
	// is there to be listed once any MarkErased of the user that it did not see has returned.
	Enroll(ctx context.Context, row protocol.Row, lastErasure int64) (added bool, err error)
	// MarkErased notes when a user was erased. It may merge the marks older than keepFrom into one that all users share.
	MarkErased(ctx context.Context, user string, at, keepFrom int64) error
	// ErasedAt returns the user's latest mark, or 0. A few users may share one mark, so that no name is kept.
	ErasedAt(ctx context.Context, user string) (int64, error)
	// LastErasure returns the highest mark of anyone, or 0. It never falls.
	LastErasure(ctx context.Context) (int64, error)

	// Page returns up to limit rows that pass the filter and whose ids follow after, in the order of their ids.
	Page(ctx context.Context, filter Filter, after string, limit int) ([]protocol.Row, error)
	// Reseal stores the Record of each row that is still live as sealed by this secret, and returns how many were.
	Reseal(ctx context.Context, secretID string, rows []protocol.Row) (int, error)

	// SecretIDs returns the secrets that seal a record now, and those that were ever registered.
	// It runs at each start, so it must not read every row.
	SecretIDs(ctx context.Context) (sealing, registered []string, err error)
	// ClaimSecret registers the secret if the store has neither a secret nor a record, and reports whether it did.
	// Of the nodes that start at once on a new store, it does so for one.
	ClaimSecret(ctx context.Context, id string) (bool, error)
	RegisterSecret(ctx context.Context, id string) error
	CountBySecret(ctx context.Context) (map[string]int, error)

	// Ping fails while the store cannot take writes.
	Ping(ctx context.Context) error
}

// Attempt is a signed sign-in whose template has been compared.
type Attempt struct {
	Credential string
	// Challenge is the challenge's place among the credential's: as a rule, its issue time.
	Challenge int64
	// Time is when a wait would start, or the credential was last used.
	Time   int64
	Failed bool
}

// Filter narrows Store.Page. The zero value passes every row, destroyed ones too; set at most one field.
type Filter struct {
	// NotSealedBy passes live rows under any other secret.
	NotSealedBy string
	// ActiveBefore passes live rows that were created, and last used, before this time. Their records may be left out.
	ActiveBefore int64
}
