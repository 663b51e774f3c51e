// Package sqlstore keeps credentials in SQLite, PostgreSQL or Cloudflare D1, with the same SQL for all three.
// D1 has no transactions, so each change is one conditional statement.
//
// The package links no driver. Import modernc.org/sqlite for OpenSQLite, or github.com/jackc/pgx/v5/stdlib
// for OpenPostgres.
package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// Store is a server.Store. Close it after use.
type Store struct {
	engine  engine
	dialect dialect
	// countQuery is put together once, since every sign-in runs it.
	countQuery string
}

func newStore(e engine, d dialect) *Store { return &Store{e, d, countQuery(d)} }

var _ server.Store = (*Store)(nil)

// Close finishes the writes in progress and closes the database.
func (s *Store) Close() error { return s.engine.close() }

// maxParameters is D1's limit for one statement.
const maxParameters = 100

func (s *Store) selectRows(ctx context.Context, q *query, record, condition string) (found []protocol.Row, err error) {
	err = s.engine.read(ctx, q.statement("SELECT "+description+", "+s.dialect.blob("public_key")+", "+record+" FROM faceveil_credentials WHERE "+condition, func(rows *sql.Rows) error {
		row, err := scanRow(rows)
		found = append(found, row)
		return err
	}))
	return found, err
}

func counting(n *int) func(*sql.Rows) error {
	return func(*sql.Rows) error { *n++; return nil }
}

// Get implements server.Store.
func (s *Store) Get(ctx context.Context, id string) (protocol.Row, error) {
	q := s.query()
	rows, err := s.selectRows(ctx, q, s.dialect.blob("record"), "id = "+q.bind(id))
	if err != nil {
		return protocol.Row{}, err
	}
	if len(rows) == 0 {
		return protocol.Row{}, server.ErrNotFound
	}
	return rows[0], nil
}

// OfUser implements server.Store.
func (s *Store) OfUser(ctx context.Context, user string) ([]protocol.Row, error) {
	q := s.query()
	return s.selectRows(ctx, q, noRecord, "user_hash = "+q.bind(userHash(user))+" AND user_id = "+q.bind(user)+" ORDER BY created_at, id")
}

// OfGrants implements server.Store.
func (s *Store) OfGrants(ctx context.Context, grants []string) ([]protocol.Row, error) {
	q := s.query()
	return s.selectRows(ctx, q, noRecord, "grant_id IN ("+q.bindIDs(grants)+")")
}

// Page implements server.Store.
func (s *Store) Page(ctx context.Context, filter server.Filter, after string, limit int) ([]protocol.Row, error) {
	q := s.query()
	record, condition := s.dialect.blob("record"), "id > "+q.bind(after)
	switch {
	case filter.NotSealedBy != "":
		condition += " AND " + live + " AND secret_id <> " + q.bind(filter.NotSealedBy)
	case filter.ActiveBefore != 0:
		record, condition = noRecord, condition+" AND "+idleSince(q.bind(filter.ActiveBefore))
	}
	return s.selectRows(patiently(ctx), q, record, condition+" ORDER BY id LIMIT "+q.bind(limit))
}

// idleSince is the condition that a live credential was neither made nor used from a time on.
func idleSince(time string) string {
	return live + " AND created_at < " + time + " AND last_used_at < " + time
}

// countQuery takes the credential, the challenge's place, the time now, and 1 for a failure or 0.
// The right-hand sides see the row as it was before. The WHERE clause must never mention failed.
func countQuery(d dialect) string {
	id, challenge, now, failed := d.parameter+"1", d.parameter+"2", d.parameter+"3", d.parameter+"4"
	before := "(failures - " + number(countBias) + ")"
	inARow := "(" + before + " + 1) * " + failed
	// Until a run of failures has earned a wait, wait_until holds its start.
	forgiven := failed + " = 0 AND " + before + " < " + number(protocol.FailuresBeforeWait) + " AND failures <= lifetime_failures AND " +
		now + " BETWEEN wait_until AND wait_until + " + number(protocol.ForgivenSeconds*1e6)
	return `UPDATE faceveil_credentials SET
		last_challenge    = ` + challenge + `,
		failures          = ` + inARow + ` + ` + number(countBias) + `,
		last_used_at      = CASE WHEN ` + failed + ` = 0 THEN ` + now + ` ELSE last_used_at END,
		lifetime_failures = lifetime_failures + CASE WHEN ` + forgiven + ` THEN -` + before + ` ELSE ` + failed + ` END,
		wait_until        = CASE
			WHEN ` + inARow + ` = 0 THEN ` + number(never) + `
			WHEN ` + inARow + ` = 1 THEN CASE WHEN ` + challenge + ` < ` + now + ` THEN ` + challenge + ` ELSE ` + now + ` END
			WHEN ` + inARow + ` < ` + number(protocol.FailuresBeforeWait) + ` THEN wait_until
			ELSE ` + now + ` + (CAST(` + number(protocol.FirstWaitSeconds*1e6) + ` AS BIGINT) << (` + inARow + ` - ` + number(protocol.FailuresBeforeWait) + `)) END
	WHERE id = ` + id + ` AND ` + live + ` AND last_challenge < ` + challenge + ` AND wait_until <= ` + challenge + `
		AND failures < ` + number(protocol.MaxFailuresInARow+countBias) + ` AND lifetime_failures < ` + number(protocol.MaxLifetimeFailures+countBias) + `
	RETURNING failures, lifetime_failures, last_challenge, wait_until`
}

// Count implements server.Store.
func (s *Store) Count(ctx context.Context, attempt server.Attempt) (after protocol.Attempts, counted bool, err error) {
	failed := 0
	if attempt.Failed {
		failed = 1
	}
	ctx, repeated := noteRepeats(ctx)
	err = s.engine.write(ctx, []statement{{s.countQuery, []any{attempt.Credential, attempt.Challenge, attempt.Time, failed}, func(rows *sql.Rows) error {
		counted = true
		return rows.Scan(&after.Failures, &after.LifetimeFailures, &after.LastChallenge, &after.WaitUntil)
	}}})
	// To say "not counted" would make the device send the sample again, and pay for it twice.
	if err == nil && !counted && *repeated {
		err = errors.New("the database's answer to an attempt was lost")
	}
	return loadedAttempts(after), counted && err == nil, err
}

// Destroy implements server.Store.
func (s *Store) Destroy(ctx context.Context, ids []string, activeBefore int64) (destroyed []protocol.Row, err error) {
	var statements []statement
	for chunk := range slices.Chunk(ids, maxParameters-1) {
		q := s.query()
		statements = append(statements, q.statement(`UPDATE faceveil_credentials SET
				failures = 0, lifetime_failures = 0, last_challenge = 0, wait_until = 0, created_at = 0, last_used_at = 0,
				secret_id = '', user_hash = -1, user_id = '', origin = '', label = '', consent = '', profile = '',
				public_key = NULL, record = NULL
			WHERE id IN (`+q.bindIDs(chunk)+`) AND `+idleSince(q.bind(activeBefore))+`
			RETURNING id, grant_id`, func(rows *sql.Rows) error {
			destroyed = append(destroyed, protocol.Row{})
			row := &destroyed[len(destroyed)-1]
			return rows.Scan(&row.ID, &row.Grant)
		}))
	}
	if err := s.engine.write(ctx, statements); err != nil {
		return nil, err
	}
	if len(destroyed) > 0 {
		s.engine.scrub()
	}
	return destroyed, nil
}

// Reseal implements server.Store.
func (s *Store) Reseal(ctx context.Context, secretID string, rows []protocol.Row) (resealed int, err error) {
	var statements []statement
	for chunk := range slices.Chunk(rows, (maxParameters-1)/2) {
		q, listed, cases := s.query(), make([]string, len(chunk)), ""
		for i, row := range chunk {
			listed[i] = q.bind(row.ID)
			cases += " WHEN " + listed[i] + " THEN " + q.bind(row.Record)
		}
		// The ELSE tells PostgreSQL the parameters' type, as no cast can that SQLite also understands.
		statements = append(statements, q.statement("UPDATE faceveil_credentials SET secret_id = "+q.bind(secretID)+", record = CASE id"+cases+
			" ELSE record END WHERE id IN ("+strings.Join(listed, ", ")+") AND "+live+" RETURNING id", counting(&resealed)))
	}
	if err := s.engine.write(ctx, statements); err != nil {
		return 0, err
	}
	if resealed > 0 {
		s.engine.scrub()
	}
	return resealed, nil
}

// SecretIDs implements server.Store. It hops along the index from one secret to the next.
func (s *Store) SecretIDs(ctx context.Context) (sealing, registered []string, err error) {
	err = s.engine.read(ctx, statement{`WITH RECURSIVE sealing (id) AS (
			SELECT min(secret_id) FROM faceveil_credentials WHERE secret_id > ''
			UNION ALL
			SELECT (SELECT min(secret_id) FROM faceveil_credentials WHERE secret_id > sealing.id)
			FROM sealing WHERE sealing.id IS NOT NULL
		)
		SELECT id, 1 AS seals FROM sealing WHERE id IS NOT NULL UNION ALL SELECT id, 0 FROM faceveil_secrets`, nil, func(rows *sql.Rows) error {
		var id string
		var seals int
		err := rows.Scan(&id, &seals)
		if seals == 1 {
			sealing = append(sealing, id)
		} else {
			registered = append(registered, id)
		}
		return err
	}})
	return sealing, registered, err
}

// RegisterSecret implements server.Store.
func (s *Store) RegisterSecret(ctx context.Context, id string) error {
	q := s.query()
	return s.engine.write(ctx, []statement{
		q.statement("INSERT INTO faceveil_secrets (id) VALUES ("+q.bind(id)+") ON CONFLICT DO NOTHING RETURNING id", counting(new(int))),
	})
}

// ClaimSecret implements server.Store.
func (s *Store) ClaimSecret(ctx context.Context, id string) (bool, error) {
	q, claimed := s.query(), 0
	err := s.engine.write(ctx, append(slices.Clip(s.dialect.lock), q.statement("INSERT INTO faceveil_secrets (id) SELECT "+q.bind(id)+`
		WHERE NOT EXISTS (SELECT 1 FROM faceveil_secrets) AND NOT EXISTS (SELECT 1 FROM faceveil_credentials WHERE secret_id > '')
		RETURNING id`, counting(&claimed))))
	return claimed > 0 && err == nil, err
}

// CountBySecret implements server.Store.
func (s *Store) CountBySecret(ctx context.Context) (map[string]int, error) {
	counts := map[string]int{}
	err := s.engine.read(patiently(ctx), statement{"SELECT secret_id, count(*) FROM faceveil_credentials WHERE " + live + " GROUP BY secret_id", nil, func(rows *sql.Rows) error {
		var id string
		var n int
		err := rows.Scan(&id, &n)
		counts[id] = n
		return err
	}})
	return counts, err
}

// Ping implements server.Store. It fails unless the schema is the one that this release knows, and the database takes writes.
func (s *Store) Ping(ctx context.Context) error {
	var version int
	if err := s.engine.read(ctx, selectVersion(&version)); err != nil {
		return err
	}
	if err := checkVersion(version); err != nil {
		return err
	}
	return s.engine.writable(ctx)
}
