//go:build unix

package e2e

import (
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/conformance"
	"github.com/faceveil/faceveil/e2e/pgtest"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

func TestBackendsConformanceWorker(t *testing.T) {
	secrets := []server.Secret{server.GenerateSecret(), server.GenerateSecret()}
	options := workerd.Options{State: t.TempDir(), Vars: map[string]any{
		"FACEVEIL_SECRET": secrets[0].Text() + "," + secrets[1].Text(),
		"FACEVEIL_ORIGIN": conformance.Origins,
	}}
	worker := workerd.Start(t, options)
	conformance.Run(t, conformance.Target{URLs: []string{worker.URL}, Secrets: secrets, Restart: func() []string {
		worker.Stop()
		worker = workerd.Start(t, options)
		return []string{worker.URL}
	}})
}

// The requests that the loader rehearses at the top level must leave nothing in the audit log.
func TestBackendsWorkerStartsQuietly(t *testing.T) {
	worker := workerd.Start(t, workerd.Options{})
	require.True(t, worker.Cron(t))
	worker.Stop()
	assert.Equal(t, "faceveil: listening on "+worker.URL+"\n", worker.Log())
}

func TestBackendsWorkerUnderWrangler(t *testing.T) {
	ctx, worker := t.Context(), workerd.Start(t, workerd.Options{Wrangler: true})
	user := newEdgeUser(t, worker, 1, servertest.Policy.Dim)
	require.NoError(t, user.signIn(ctx))
	assert.Equal(t, protocol.CodeNoMatch, client.CodeOf(user.impostor().signIn(ctx)))
	require.True(t, worker.Cron(t))

	// So many events need the relay, and so the exports of a context that wrangler has wrapped.
	const devices = 80
	for range devices - 1 {
		newEdgeUser(t, worker, 1, servertest.Policy.Dim)
	}
	erased, err := worker.Admin.Erase(ctx, protocol.UserRequest{User: user.name})
	require.NoError(t, err)
	assert.Equal(t, devices, erased.Destroyed)
	require.Eventually(t, func() bool { return strings.Count(worker.Log(), `"event":"erase"`) == devices }, time.Minute, 10*time.Millisecond)
	worker.Stop()
	assert.NotRegexp(t, `(?i)error|exit code`, worker.Log())
}

// The page is on another origin than the Worker, which has its built-in policies.
func TestBackendsWorkerFromChromium(t *testing.T) {
	site := httptest.NewUnstartedServer(nil)
	origin := "http://" + site.Listener.Addr().String()
	worker := workerd.Start(t, workerd.Options{Vars: map[string]any{"FACEVEIL_ORIGIN": origin, "FACEVEIL_POLICY": nil}})
	unready := workerd.Start(t, workerd.Options{Vars: map[string]any{"FACEVEIL_SECRET": nil}})
	pages := webtest.Pages(t)
	pages.HandleFunc("/app", webtest.EmptyPage(fmt.Sprintf("%s; connect-src 'self' %s %s", webtest.CSP, worker.URL, unready.URL)))
	site.Config.Handler = pages
	site.Start()
	t.Cleanup(site.Close)

	page := importSDK(chromium.Start(t).Open(t, origin+"/app"))
	people := synthetic.New(1, 128).People(2, 4, 0.98)
	grant, err := worker.Admin.Grant(t.Context(), protocol.GrantRequest{User: "ada"})
	require.NoError(t, err)
	chromium.Call[chromedp.Void](page, `async (server, grant, embeddings) => {
		window.face = sdk.createClient({ server });
		await face.enroll({ grant, embeddings, model: "sface" });
	}`, worker.URL, grant.Grant, people[0][:3])
	assert.Equal(t, []string{"sface"}, chromium.Call[[]string](page, `() => face.models()`))

	token := chromium.Call[string](page, `async (embedding) => (await face.signIn({ user: "ada", nonce: "n", embedding })).token`, people[0][3])
	claims, err := client.NewVerifier(worker.URL, origin).Verify(t.Context(), token, "n")
	require.NoError(t, err)
	assert.Equal(t, "ada", claims.Subject)
	stranger := chromium.Call[refusal](page, `(embedding) => refusal(() => face.signIn({ user: "ada", nonce: "n", embedding }))`, people[1][0])
	assert.Equal(t, "no_match", stranger.Code)
	assert.Equal(t, 3, assertOnlyProtocol(t, page.Requests(), origin, worker.URL))

	refused := chromium.Call[refusal](page, `(server, grant, embeddings) => refusal(() => sdk.createClient({ server }).enroll({ grant, embeddings }))`,
		unready.URL, grant.Grant, people[0])
	assert.Equal(t, "unavailable", refused.Code, "a page can read why a Worker does not start")
}

func TestBackendsMoveFromD1ToPostgresToSQLiteAndBack(t *testing.T) {
	const people, revoked, failedOnce = 45, 0, 1
	ctx, secret := t.Context(), server.GenerateSecret()
	options := workerd.Options{Vars: map[string]any{"FACEVEIL_SECRET": secret.Text()}}
	first := workerd.Start(t, options)
	users := make([]edgeUser, people)
	for i := range users {
		users[i] = newEdgeUser(t, first, i, servertest.Policy.Dim)
	}
	require.NoError(t, users[revoked].revoke(ctx))

	native := func(db string) string {
		return servertest.Start(t, server.Config{Store: servertest.OpenStore(t, db), Secrets: []server.Secret{secret}}).URL
	}
	from := first.URL
	for _, to := range []string{native(pgtest.Start(t).URL), native(filepath.Join(t.TempDir(), "faceveil.db")), workerd.Start(t, options).URL} {
		guessed := users[failedOnce]
		guessed.url = from
		require.Equal(t, protocol.CodeNoMatch, client.CodeOf(guessed.impostor().signIn(ctx)))
		imported, err := jobAt(to).Import(ctx, exportOf(t, from))
		require.NoError(t, err)
		require.Equal(t, people+1, imported.Added, "the revocation added an empty row")
		list, err := client.NewAdmin(to, servertest.AdminToken).Credentials(ctx, protocol.UserRequest{User: users[failedOnce].name})
		require.NoError(t, err)
		assert.Equal(t, 1, list.Credentials[0].LifetimeFailures)

		for i, user := range users {
			user.url = to
			if i == revoked {
				assert.Equal(t, protocol.CodeRevoked, client.CodeOf(user.signIn(ctx)))
			} else {
				require.NoError(t, user.signIn(ctx))
			}
		}
		from = to
	}
}
