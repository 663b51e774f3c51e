//go:build unix

package server_test

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/pgtest"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

func erase(t *testing.T, node *servertest.Server, user string) {
	_, err := node.Erase(t.Context(), protocol.UserRequest{User: user})
	assert.NoError(t, err)
}

func spend(t *testing.T, node *servertest.Server, grant string) error {
	_, err := node.Client.Enroll(t.Context(), client.Enrollment{Grant: grant, Embeddings: [][]float32{face}})
	return err
}

func TestBackendsErasure(t *testing.T) {
	for driver, create := range map[string]func(*testing.T) string{
		"sqlite": func(t *testing.T) string { return filepath.Join(t.TempDir(), "faceveil.db") },
		"pgx":    func(t *testing.T) string { return pgtest.Start(t).URL },
	} {
		t.Run(driver, func(t *testing.T) {
			var clock clock
			name := create(t)
			node := servertest.Start(t, server.Config{Store: servertest.OpenStore(t, name), Now: clock.now})
			t.Run("ThenACrash", func(t *testing.T) { erasureThenACrash(t, node) })
			if driver == "pgx" {
				t.Run("DuringASlowInsert", func(t *testing.T) { erasureDuringASlowInsert(t, node, name) })
			}
			for _, jump := range []time.Duration{3 * time.Second, 30 * time.Second, time.Hour, year} {
				t.Run("ClockAhead/"+jump.String(), func(t *testing.T) { erasureWithAClockAhead(t, node, &clock, jump) })
				clock.advance(2 * year)
			}
		})
	}
}

func erasureWithAClockAhead(t *testing.T, node *servertest.Server, clock *clock, jump time.Duration) {
	whileFast := func(do func()) {
		clock.advance(jump)
		do()
		clock.advance(time.Second - jump)
	}
	refused := func(grant string) {
		t.Helper()
		assert.Equal(t, protocol.CodeGrantExpired, client.CodeOf(spend(t, node, grant)))
	}
	var early string
	whileFast(func() { early = node.NewGrant(t, "user") })
	erase(t, node, "user")
	refused(early)

	cancelled := node.NewGrant(t, "user")
	erase(t, node, "user")
	whileFast(func() { erase(t, node, "other") }) // which may drop the user's mark
	refused(cancelled)

	require.NoError(t, spend(t, node, node.NewGrant(t, "other")), "whom the fast clock erased enrols at once")
	again := node.NewGrant(t, "other")
	erase(t, node, "other")
	refused(again)

	clock.advance(jump)
	erase(t, node, "third")
	refused(early) // though its time has come
}

// crashingStore lets something happen just before it stores a credential, and answers nothing afterwards.
type crashingStore struct {
	server.Store
	meanwhile func()
}

func (s crashingStore) Enroll(ctx context.Context, row protocol.Row, lastErasure int64) (bool, error) {
	s.meanwhile()
	_, err := s.Store.Enroll(ctx, row, lastErasure)
	return false, errors.Join(err, errors.New("crashed"))
}

func erasureThenACrash(t *testing.T, node *servertest.Server) {
	device, err := client.NewCredential(node.Enroll(t, "user", [][]float32{face}).Account)
	require.NoError(t, err)
	config := node.Config
	config.Store, config.Log = crashingStore{node.Store, func() { erase(t, node, "user") }}, slog.New(slog.DiscardHandler)
	enrollment := client.Enrollment{Grant: node.NewGrant(t, "user"), Embeddings: [][]float32{face}}
	assert.Equal(t, protocol.CodeUnavailable.Status(), sendEnrollment(t.Context(), t, servertest.Start(t, config), device, enrollment))
	assert.Empty(t, liveIDs(t, node))
}

// The insert has seen that there is no mark, and is not yet committed, when the erasure starts.
func erasureDuringASlowInsert(t *testing.T, node *servertest.Server, url string) {
	db, err := sql.Open("pgx", url)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(`CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1); RETURN NEW; END';
		CREATE TRIGGER dawdle AFTER INSERT ON faceveil_credentials FOR EACH ROW WHEN (NEW.user_id <> '') EXECUTE FUNCTION dawdle()`)
	require.NoError(t, err)
	var enrolling sync.WaitGroup
	grant := node.NewGrant(t, "user")
	enrolling.Go(func() { assert.NoError(t, spend(t, node, grant)) })
	assert.Eventually(t, func() bool {
		return db.QueryRow("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'").Scan(new(int)) == nil
	}, time.Minute, 5*time.Millisecond)
	erase(t, node, "user")
	enrolling.Wait()
	assert.Empty(t, liveIDs(t, node))
	_, err = db.Exec("DROP FUNCTION dawdle CASCADE")
	require.NoError(t, err)
}
