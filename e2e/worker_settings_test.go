package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/maintain"
)

func assertClosed(t *testing.T, worker *workerd.Worker, message string) {
	t.Helper()
	for _, path := range []string{protocol.PathReady, protocol.PathChallenge, protocol.PathSecrets} {
		status, body := askEdge(t, http.MethodGet, worker.URL+path, "", "Authorization", "Bearer "+servertest.AdminToken)
		assert.Equal(t, http.StatusServiceUnavailable, status)
		assert.Contains(t, body, message)
	}
	awaitLog(t, worker, message)
}

func TestBackendsWorkerFailsClosedOnBadSettings(t *testing.T) {
	secret := server.GenerateSecret().Text()
	worker := startFaulty(t, map[string]any{"FACEVEIL_SECRET": secret})
	user := newEdgeUser(t, worker.Worker, 1, servertest.Policy.Dim)
	for _, c := range []struct {
		name    string
		value   any
		message string
	}{
		{"FACEVEIL_SECRET", nil, "FACEVEIL_SECRET is missing"},
		{"FACEVEIL_SECRET", secret[:40], "FACEVEIL_SECRET is malformed"},
		{"FACEVEIL_SECRET", server.GenerateSecret().Text(), "FACEVEIL_SECRET is not the secret of this database"},
		{"FACEVEIL_ORIGIN", " ", "FACEVEIL_ORIGIN is missing"},
		{"FACEVEIL_ORIGIN", "*", "FACEVEIL_ORIGIN, FACEVEIL_ADMIN_TOKEN or FACEVEIL_POLICY is not valid"},
		{"FACEVEIL_ADMIN_TOKEN", "hunter2", "FACEVEIL_ORIGIN, FACEVEIL_ADMIN_TOKEN or FACEVEIL_POLICY is not valid"},
		{"FACEVEIL_POLICY", server.Policy{Model: "test", Dim: 512, MinScore: 0.5}, "FACEVEIL_POLICY is not valid"},
		{"FACEVEIL_POLICY", "no-such-model", "FACEVEIL_POLICY is not valid"},
		{"FACEVEIL_POLICY", []string{}, "FACEVEIL_POLICY is not valid"},
		{"FACEVEIL_EXPIRE_DAYS", "90d", "FACEVEIL_EXPIRE_DAYS must be a whole number"},
		{"RATE_LIMITER", nil, "the binding RATE_LIMITER is missing"},
	} {
		worker.rebind(c.name, c.value)
		assertClosed(t, worker.Worker, c.message)
	}
	assert.NotContains(t, worker.Log(), secret[:40])
	assert.NotContains(t, worker.Log(), "hunter2")

	other := server.Policy{Model: "other", Dim: 128, MinCosine: 0.5}
	for _, c := range [][2]any{
		{"FACEVEIL_SECRET", server.GenerateSecret().Text() + ", " + secret + "\n"},
		{"FACEVEIL_ORIGIN", "https://other.example.com, " + servertest.Origin},
		{"FACEVEIL_POLICY", []server.Policy{other, servertest.Policy}},
		{"FACEVEIL_POLICY", `{"model": "test", "dim": 512, "minCosine": 0.46}`},
	} {
		worker.rebind(c[0].(string), c[1])
		require.NoError(t, user.signIn(t.Context()), c[0])
	}

	for _, c := range []struct {
		value any
		open  string
	}{{nil, "sface"}, {"face-api", "face-api"}, {"face-api, sface", "face-api sface"}, {[]any{other, "face-api"}, "other face-api"}} {
		worker.rebind("FACEVEIL_POLICY", c.value)
		models, err := worker.Client.Models(t.Context())
		require.NoError(t, err)
		assert.Equal(t, strings.Fields(c.open), models)
	}

	worker.rebind("FACEVEIL_ADMIN_TOKEN", "the-token-that-replaced-it")
	assert.Equal(t, protocol.CodeUnauthorized, client.CodeOf(user.revoke(t.Context())), "no instance keeps the old token")
}

func TestBackendsWorkerNeedsItsMigrations(t *testing.T) {
	worker := workerd.Start(t, workerd.Options{Edit: func(dir string, _ map[string]any) {
		require.NoError(t, os.RemoveAll(filepath.Join(dir, "migrations")))
		require.NoError(t, os.Mkdir(filepath.Join(dir, "migrations"), 0o755))
	}})
	assertClosed(t, worker, "migrations have not been applied")
	assert.False(t, worker.Cron(t))
}

func TestBackendsWorkerLimitsEachAddress(t *testing.T) {
	const limit = 5
	worker := workerd.Start(t, workerd.Options{RateLimit: limit, Edit: func(_ string, config map[string]any) {
		config["ratelimits"].([]any)[0].(map[string]any)["simple"].(map[string]any)["period"] = 60
	}})
	// Enough requests to pass the limit even if a new period starts among them.
	refusals := func(address func(int) string, headers ...string) (refused int) {
		for i := range 2*limit + 1 {
			headers := append([]string{"CF-Connecting-IP", address(i), "X-Forwarded-For", fmt.Sprint("198.51.100.", i)}, headers...)
			if status, body := askEdge(t, http.MethodGet, worker.URL+protocol.PathSecrets, "", headers...); status == http.StatusTooManyRequests {
				assert.Contains(t, body, `"code":"rate_limited"`)
				refused++
			}
		}
		return refused
	}
	one := func(int) string { return "192.0.2.1" }
	assert.Positive(t, refusals(one))
	assert.Zero(t, refusals(one, "Authorization", "Bearer "+servertest.AdminToken))
	assert.Zero(t, refusals(func(i int) string { return fmt.Sprint("203.0.113.", i) }))
	assert.Positive(t, refusals(func(i int) string { return fmt.Sprint("2001:db8::", i+1) }), "one IPv6 network is one client")
}

func TestBackendsWorkerExpiresAndAudits(t *testing.T) {
	ctx, secret := t.Context(), server.GenerateSecret()
	longAgo := servertest.Start(t, server.Config{Secrets: []server.Secret{secret}, Now: func() time.Time { return time.Now().AddDate(0, 0, -91) }})
	options := workerd.Options{State: t.TempDir(), Vars: map[string]any{"FACEVEIL_SECRET": secret.Text()}}
	worker := workerd.Start(t, options)
	fresh, revoked := newEdgeUser(t, worker, 1, servertest.Policy.Dim), newEdgeUser(t, worker, 2, servertest.Policy.Dim)
	unused := edgeUser{worker.URL, "unused", fresh.face, longAgo.Enroll(t, "unused", [][]float32{fresh.face})}
	old, err := longAgo.Admin.Export(ctx, protocol.BatchRequest{})
	require.NoError(t, err)
	_, err = worker.Admin.Import(ctx, protocol.ImportRequest{Rows: old.Rows})
	require.NoError(t, err)
	tombstones := make([]protocol.Row, 100) // as many as fill a statement, and more
	for i := range tombstones {
		id := fmt.Sprintf("%032x", i)
		tombstones[i] = protocol.Row{ID: id, Grant: id}
	}
	imported, err := worker.Admin.Import(ctx, protocol.ImportRequest{Rows: tombstones})
	require.NoError(t, err)
	assert.Equal(t, len(tombstones), imported.Added)
	require.True(t, worker.Cron(t))
	list, err := worker.Admin.Credentials(ctx, protocol.UserRequest{User: unused.name})
	require.NoError(t, err)
	assert.Len(t, list.Credentials, 1, "nothing expires by default")

	worker.Stop()
	options.Vars["FACEVEIL_EXPIRE_DAYS"] = 90
	worker = workerd.Start(t, options)
	fresh.url, revoked.url, unused.url = worker.URL, worker.URL, worker.URL
	require.True(t, worker.Cron(t))
	assert.Equal(t, protocol.CodeRevoked, client.CodeOf(unused.signIn(ctx)))
	require.NoError(t, fresh.signIn(ctx))
	require.Error(t, fresh.impostor().signIn(ctx))
	require.NoError(t, revoked.revoke(ctx))
	for event, user := range map[server.Event]edgeUser{
		server.EventExpire: unused, server.EventSignIn: fresh, server.EventNoMatch: fresh, server.EventRevoke: revoked,
	} {
		awaitLog(t, worker, fmt.Sprintf(`"msg":"audit","event":%q,"credential":%q`, event, user.credential.ID()))
	}
	replayed, err := maintain.Job{Records: longAgo.Admin, Batch: 40}.Restore(ctx, strings.NewReader(worker.Log()))
	require.NoError(t, err)
	assert.Equal(t, 1, replayed.Destroyed, "the Worker's log serves to restore a backup")
}
