//go:build unix

package sqlstore_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/pgtest"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/database"
	"github.com/faceveil/faceveil/server/sqlstore"
)

const (
	second = 1_000_000
	now    = 1_800_000_000 * second
)

var rowNumber atomic.Int64

func newRow(history protocol.Attempts) protocol.Row {
	id := fmt.Sprintf("%032x", rowNumber.Add(1))
	return protocol.Row{ID: id, Grant: id, User: "user-" + id, Secret: "a", Record: []byte{1}, Created: 1, Attempts: history}
}

func insert(t *testing.T, store server.Store, row protocol.Row) string {
	added, err := store.Insert(t.Context(), row)
	require.NoError(t, err)
	require.Equal(t, 1, added)
	return row.ID
}

func TestBackendsStore(t *testing.T) {
	for driver, create := range map[string]func(*testing.T) string{
		"sqlite": func(t *testing.T) string { return filepath.Join(t.TempDir(), "faceveil.db") },
		"pgx":    func(t *testing.T) string { return pgtest.Start(t).URL },
	} {
		t.Run(driver, func(t *testing.T) {
			name := create(t)
			t.Run("ManyMigrateAtOnce", func(t *testing.T) { manyMigrateAtOnce(t, name) })
			store := servertest.OpenStore(t, name)
			t.Run("OneClaimWins", func(t *testing.T) { oneClaimWins(t, driver, name) })
			t.Run("InsertCatchesUp", func(t *testing.T) { insertCatchesUp(t, store) })
			t.Run("InsertsManyTombstones", func(t *testing.T) { insertsManyTombstones(t, store) })
			t.Run("CountRefusesByItself", func(t *testing.T) { countRefusesByItself(t, store) })
			t.Run("DestroySparesTheActive", func(t *testing.T) { destroySparesTheActive(t, store) })
			t.Run("ErasureMarks", func(t *testing.T) { erasureMarks(t, store, driver, name) })
			t.Run("SecretIDs", func(t *testing.T) { secretIDs(t, store) })

			db, err := sql.Open(driver, name)
			require.NoError(t, err)
			defer db.Close()
			_, err = db.Exec("INSERT INTO faceveil_schema (version) VALUES (99)")
			require.NoError(t, err)
			_, err = database.Open(t.Context(), name)
			assert.ErrorContains(t, err, "schema version 99")
		})
	}
}

// A program that links its own driver has no help from package database.
func TestBackendsOpenPostgresThroughPgBouncer(t *testing.T) {
	url := pgtest.Start(t).Pooled()
	store, err := sqlstore.OpenPostgres(t.Context(), url)
	require.NoError(t, err)
	defer store.Close()
	var clients sync.WaitGroup
	for range 16 {
		clients.Go(func() {
			for range 5 {
				_, err := store.Insert(t.Context(), newRow(protocol.Attempts{}))
				assert.NoError(t, err)
			}
		})
	}
	clients.Wait()
}

// Only a new file has to change its journal, and about one in a hundred races meets that moment.
func TestManyOpenANewFileAtOnce(t *testing.T) {
	slow.Skip(t)
	for range 300 {
		manyMigrateAtOnce(t, filepath.Join(t.TempDir(), "faceveil.db"))
	}
}

func manyMigrateAtOnce(t *testing.T, name string) {
	var nodes sync.WaitGroup
	for range 8 {
		nodes.Go(func() {
			if store, err := database.Open(t.Context(), name); assert.NoError(t, err) {
				assert.NoError(t, store.Ping(t.Context()))
				assert.NoError(t, store.Close())
			}
		})
	}
	nodes.Wait()
}

func oneClaimWins(t *testing.T, driver, name string) {
	store, err := database.Open(t.Context(), name)
	require.NoError(t, err)
	defer store.Close()
	db, err := sql.Open(driver, name)
	require.NoError(t, err)
	defer db.Close()
	for range 20 {
		var nodes sync.WaitGroup
		var wins atomic.Int64
		for i := range 8 {
			nodes.Go(func() {
				if claimed, err := store.ClaimSecret(t.Context(), fmt.Sprint(i)); assert.NoError(t, err) && claimed {
					wins.Add(1)
				}
			})
		}
		nodes.Wait()
		require.EqualValues(t, 1, wins.Load())
		_, err = db.Exec("DELETE FROM faceveil_secrets")
		require.NoError(t, err)
	}

	// Imported records have their secret, though no server has registered it.
	insert(t, store, newRow(protocol.Attempts{}))
	claimed, err := store.ClaimSecret(t.Context(), "other")
	require.NoError(t, err)
	assert.False(t, claimed)
}

func insertCatchesUp(t *testing.T, store server.Store) {
	type attempts = protocol.Attempts
	row := func(a attempts, lastUsed int64) protocol.Row { return protocol.Row{Attempts: a, LastUsed: lastUsed} }
	guessed := attempts{Failures: 6, LifetimeFailures: 8, LastChallenge: now + 1, WaitUntil: now + 3}
	var copies, wanted []protocol.Row
	for range 4 { // more than fit in one statement
		for _, c := range []struct{ stored, given, want protocol.Row }{
			{row(attempts{}, 0), row(guessed, now), row(guessed, now)},
			{row(guessed, now), row(attempts{Failures: 1, LifetimeFailures: 1, LastChallenge: now}, now-1), row(guessed, now)},
			{row(guessed, now), row(attempts{}, now+9), row(guessed, now+9)},
			// A success since then has cleared the failures in a row, unless they disabled the copy.
			{row(attempts{}, now+9), row(attempts{Failures: 9, LastChallenge: now}, 0), row(attempts{LastChallenge: now}, now+9)},
			{row(attempts{}, now+9), row(attempts{Failures: 10}, 0), row(attempts{Failures: 10}, now+9)},
			{row(attempts{}, now+9), row(attempts{LifetimeFailures: 100}, 0), row(attempts{LifetimeFailures: 100}, now+9)},
		} {
			base := newRow(attempts{})
			with := func(history protocol.Row) protocol.Row {
				base.Attempts, base.LastUsed = history.Attempts, history.LastUsed
				return base
			}
			insert(t, store, with(c.stored))
			copies, wanted = append(copies, with(c.given)), append(wanted, with(c.want))
		}
	}
	// Neither another enrolment of the key nor a destroyed credential takes a copy's history.
	other, destroyed := newRow(attempts{}), newRow(guessed)
	insert(t, store, other)
	insert(t, store, protocol.Row{ID: destroyed.ID, Grant: destroyed.Grant})
	wanted = append(wanted, other, protocol.Row{ID: destroyed.ID, Grant: destroyed.Grant})
	other.Grant, other.Attempts = "another", guessed

	added, err := store.Insert(t.Context(), append(copies, other, destroyed)...)
	require.NoError(t, err)
	assert.Zero(t, added)
	for _, want := range wanted {
		got, err := store.Get(t.Context(), want.ID)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func insertsManyTombstones(t *testing.T, store server.Store) {
	rows := make([]protocol.Row, 250)
	for i := range rows {
		id := newRow(protocol.Attempts{}).ID
		rows[i] = protocol.Row{ID: id, Grant: id}
	}
	insert(t, store, rows[100])
	added, err := store.Insert(t.Context(), rows...)
	require.NoError(t, err)
	assert.Equal(t, len(rows)-1, added)
	for _, row := range rows {
		stored, err := store.Get(t.Context(), row.ID)
		require.NoError(t, err)
		assert.Equal(t, row, stored)
	}
}

// The handler refuses most of these before it writes, but in a race only the statement stands in the way.
func countRefusesByItself(t *testing.T, store server.Store) {
	for name, c := range map[string]struct {
		history protocol.Attempts
		counts  bool
	}{
		"fresh":           {protocol.Attempts{}, true},
		"newer challenge": {protocol.Attempts{LastChallenge: now - 1}, true},
		"same challenge":  {protocol.Attempts{LastChallenge: now}, false},
		"wait just over":  {protocol.Attempts{Failures: 5, WaitUntil: now}, true},
		"during a wait":   {protocol.Attempts{Failures: 5, WaitUntil: now + 1}, false},
		"last in a row":   {protocol.Attempts{Failures: 9}, true},
		"ten in a row":    {protocol.Attempts{Failures: 10}, false},
		"last of all":     {protocol.Attempts{LifetimeFailures: 99}, true},
		"a hundred":       {protocol.Attempts{LifetimeFailures: 100}, false},
	} {
		for _, failed := range []bool{false, true} {
			id := insert(t, store, newRow(c.history))
			_, counted, err := store.Count(t.Context(), server.Attempt{Credential: id, Challenge: now, Time: now + 3600*second, Failed: failed})
			require.NoError(t, err)
			assert.Equal(t, c.counts, counted, name)
			row, err := store.Get(t.Context(), id)
			require.NoError(t, err)
			assert.Equal(t, c.counts, row.Attempts != c.history, name)
		}
	}

	// The best that parallel guesses can do is to arrive in the order of their challenges.
	id, counts := insert(t, store, newRow(protocol.Attempts{})), 0
	for i := range int64(100) {
		_, counted, err := store.Count(t.Context(), server.Attempt{Credential: id, Challenge: now + i, Time: now + 100, Failed: true})
		require.NoError(t, err)
		if counted {
			counts++
		}
	}
	assert.Equal(t, protocol.FailuresBeforeWait, counts)
}

func destroySparesTheActive(t *testing.T, store server.Store) {
	idle, active := newRow(protocol.Attempts{}), newRow(protocol.Attempts{})
	active.LastUsed = now
	destroyed, err := store.Destroy(t.Context(), []string{insert(t, store, idle), insert(t, store, active)}, now)
	require.NoError(t, err)
	assert.Equal(t, []protocol.Row{{ID: idle.ID, Grant: idle.Grant}}, destroyed)

	// Neither an attempt nor a reseal that read the row earlier brings it back.
	_, counted, err := store.Count(t.Context(), server.Attempt{Credential: idle.ID, Challenge: now, Time: now})
	require.NoError(t, err)
	assert.False(t, counted)
	resealed, err := store.Reseal(t.Context(), "b", []protocol.Row{idle, active})
	require.NoError(t, err)
	assert.Equal(t, 1, resealed)
	stored, err := store.Get(t.Context(), idle.ID)
	require.NoError(t, err)
	assert.Equal(t, destroyed[0], stored)
}

func erasureMarks(t *testing.T, store server.Store, driver, name string) {
	require.NoError(t, store.MarkErased(t.Context(), "old", now-second, 0))
	for _, at := range []int64{now + 1, now + 3, now + 2} {
		require.NoError(t, store.MarkErased(t.Context(), "new", at, now))
	}
	for user, want := range map[string]int64{"old": now - second, "anyone": now - second, "new": now + 3} {
		at, err := store.ErasedAt(t.Context(), user)
		require.NoError(t, err)
		assert.Equal(t, want, at, user)
	}
	last, err := store.LastErasure(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, now+3, last)
	db, err := sql.Open(driver, name)
	require.NoError(t, err)
	defer db.Close()
	var hashes int
	require.NoError(t, db.QueryRow("SELECT count(*) FROM faceveil_erasures WHERE user_hash >= 0").Scan(&hashes))
	assert.Equal(t, 1, hashes, "the old user's hash is gone")
}

func secretIDs(t *testing.T, store server.Store) {
	for _, secret := range []string{"a", "b", "c", "c"} {
		row := newRow(protocol.Attempts{})
		row.Secret = secret
		insert(t, store, row)
		require.NoError(t, store.RegisterSecret(t.Context(), "d"))
	}
	sealing, registered, err := store.SecretIDs(t.Context())
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"a", "b", "c"}, sealing)
	assert.Equal(t, []string{"d"}, registered)
}
