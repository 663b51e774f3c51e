//go:build unix

package auth_test

import (
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/pgtest"
	"github.com/faceveil/faceveil/e2e/webtest"
)

func TestTwoProcessesSpendANonceOnce(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) { race(t, startApp(t, nil)) })
	t.Run("PostgreSQL", func(t *testing.T) {
		cluster, dir := pgtest.Start(t), t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/pg")))
		webtest.Run(t, dir, "npm", "ci", "--prefer-offline", "--no-audit", "--no-fund", "--ignore-scripts")
		race(t, startApp(t, object{"database": cluster.URL, "pg": dir}))
	})
}

func race(t *testing.T, a *app) {
	processes := []string{a.origin, a.startProcess(t, webtest.FreePort(t))}
	u := a.newUser(t)
	f := u.enroll(longAgo)
	winners := func(b *browser, path string, proof object) int32 {
		var won atomic.Int32
		var racers sync.WaitGroup
		for i := range 4 {
			racers.Go(func() {
				if b.send(processes[i%2]+path, proof).status == http.StatusOK {
					won.Add(1)
				}
			})
		}
		racers.Wait()
		return won.Load()
	}
	const rounds = 10
	for range rounds {
		b := a.newBrowser(t)
		assert.EqualValues(t, 1, winners(b, "/api/auth/sign-in/face", b.signInProof(f)))
		assert.EqualValues(t, 1, winners(u.browser, "/test/confirm", u.confirmation(f, "Pay 9")))
	}
	assert.Equal(t, 1+rounds, a.count(t, "session", where("userId", u.id)))

	// Better Auth sweeps once a minute in each process, and the second has not yet.
	u.must("/face/begin-sign-in", object{})
	a.update(t, "verification", where("value", "sign-in"), object{"expiresAt": time.Now().UTC().Add(-time.Second)})
	u.must(processes[1]+"/api/auth/face/begin-sign-in", object{})
	assert.Equal(t, 1, a.count(t, "verification", where("value", "sign-in")), "abandoned nonces do not pile up")
}
