//go:build unix

package backends_test

import (
	"context"
	"database/sql"
	"math/rand/v2"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/protocol"
)

// history is what the server acknowledged about one credential.
type history struct {
	person
	failures          int
	revoking, revoked bool
}

// live enrols someone, fails twice and, if asked, revokes them. It stops at the first request with no answer.
func live(ctx context.Context, n *node, revoke bool) (h *history, answered bool) {
	p, err := enroll(ctx, n.URL)
	if err != nil {
		return nil, false
	}
	for h = (&history{person: p}); h.failures < 2; h.failures++ {
		if client.CodeOf(p.impostor().signIn(ctx, n.URL)) != protocol.CodeNoMatch {
			return h, false
		}
	}
	h.revoking = revoke
	h.revoked = revoke && p.revoke(ctx, n) == nil
	return h, h.revoked == revoke
}

func TestBackendsKillNine(t *testing.T) {
	const kills, clients = 52, 8
	s, delays := newSite(t), rand.New(rand.NewPCG(1, 1))
	var mu sync.Mutex
	var histories []*history
	for range kills {
		n := s.serve("faceveil.db")
		ctx, cancel := context.WithCancel(t.Context())
		busy := make(chan struct{})
		markBusy := sync.OnceFunc(func() { close(busy) })
		var load sync.WaitGroup
		for range clients {
			load.Go(func() {
				for i, answered := 0, true; answered; i++ {
					var h *history
					if h, answered = live(ctx, n, i%2 == 0); h != nil {
						mu.Lock()
						histories = append(histories, h)
						mu.Unlock()
					}
					markBusy()
				}
			})
		}
		<-busy
		time.Sleep(time.Duration(delays.IntN(60_000)) * time.Microsecond)
		n.stop(syscall.SIGKILL)
		cancel()
		load.Wait()
	}

	checkIntegrity(t, s.path("faceveil.db"))
	store := servertest.OpenStore(t, s.path("faceveil.db"))
	var failures, revocations int
	for _, h := range histories {
		row, err := store.Get(t.Context(), h.ID())
		require.NoError(t, err)
		switch {
		case h.revoked:
			require.True(t, row.Destroyed())
			revocations++
		case !h.revoking || !row.Destroyed():
			require.False(t, row.Destroyed())
			require.GreaterOrEqual(t, row.LifetimeFailures, h.failures)
			failures += h.failures
		}
	}
	t.Logf("%d kills: %d enrolments, %d revocations and %d failures checked", kills, len(histories), revocations, failures)
	assert.GreaterOrEqual(t, revocations, kills)
	assert.Positive(t, failures)
}

func checkIntegrity(t *testing.T, path string) {
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer db.Close()
	var verdict string
	require.NoError(t, db.QueryRow("PRAGMA integrity_check").Scan(&verdict))
	require.Equal(t, "ok", verdict)
}
