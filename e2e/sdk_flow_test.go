package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/server"
)

// device is a tab in which the global face is a client of the app's server.
type device struct {
	*chromium.Page
	tb  testing.TB
	app *webtest.App
}

func openDevice(tb testing.TB, browser *chromium.Browser, app *webtest.App) device {
	tb.Helper()
	page := importSDK(browser.Open(tb, app.Origin))
	chromium.Call[chromedp.Void](page, `() => {
		window.face = sdk.createClient({ server: "/" });
		window.storedRecords = async () => (await (await import("/idb.js")).openDB("faceveil")).getAll("credentials");
	}`)
	return device{page, tb, app}
}

func (d device) enrollWith(grant string, embeddings [][]float32) refusal {
	return chromium.Call[refusal](d.Page, `(grant, embeddings) => refusal(() => face.enroll({ grant, embeddings }))`, grant, embeddings)
}

func (d device) enroll(user string, embeddings [][]float32) refusal {
	return d.enrollWith(d.app.NewGrant(d.tb, user), embeddings)
}

// signIn checks the token of an attempt that succeeds.
func (d device) signIn(user string, embedding []float32) refusal {
	d.tb.Helper()
	refused := chromium.Call[refusal](d.Page, `(user, embedding) => refusal(async () => {
		window.token = (await face.signIn({ user, embedding, nonce: "a nonce" })).token;
	})`, user, embedding)
	if refused.Code == "" {
		token := chromium.Call[string](d.Page, `() => token`)
		claims, err := client.NewVerifier(d.app.URL, d.app.Origin).Verify(d.tb.Context(), token, "a nonce")
		require.NoError(d.tb, err)
		require.Equal(d.tb, user, claims.Subject)
	}
	return refused
}

func TestFortyPeopleInChromium(t *testing.T) {
	people := realdata.FortyPeople(t)
	app := webtest.Start(t, server.Config{Policies: []server.Policy{{Model: "test", Dim: 512, MinCosine: 0.46}}})
	d := openDevice(t, chromium.Start(t), app)
	for i, samples := range people {
		require.Empty(t, d.enroll(fmt.Sprint("user-", i), samples[:3]).Code)
	}
	assert.Empty(t, d.Errors(), "nothing may break the CSP")

	outcomes := map[string]int{}
	for i, samples := range people {
		user := fmt.Sprint("user-", i)
		for _, sample := range samples[3:] {
			outcomes[d.signIn(user, sample).Code]++
		}
		assert.Equal(t, "no_match", d.signIn(user, people[(i+1)%len(people)][0]).Code, user)
	}
	t.Logf("%d of 280 genuine samples signed in", outcomes[""])
	assert.GreaterOrEqual(t, float64(outcomes[""])/280, 0.99, outcomes)

	requests := d.Requests()
	assert.Equal(t, 40+280+40, assertOnlyProtocol(t, requests, app.Origin))
	assertNoSecrets(t, requests, transformKeys(d.Page), slices.Concat(people...))
}

func TestPapersSchemesInChromium(t *testing.T) {
	people := synthetic.New(2, 512).People(2, 4, 0.9)
	browser := chromium.Start(t)
	for scheme, minScore := range map[string]float64{"cosine": 0.6, "euclidean": 0.45, "grp": 0.35, "urp": 0.15} {
		t.Run(scheme, func(t *testing.T) {
			app := webtest.Start(t, server.Config{Policies: []server.Policy{{Model: "test", Dim: 512, Scheme: scheme, MinScore: minScore}}})
			d := openDevice(t, browser, app)
			require.Empty(t, d.enroll("alice", people[0][:3]))
			assert.Contains(t, chromium.Call[string](d.Page, `async () => (await face.credential()).profile`), "/"+scheme+":")
			assert.Empty(t, d.signIn("alice", people[0][3]))
			assert.Equal(t, "no_match", d.signIn("alice", people[1][3]).Code)
		})
	}
}

// BenchmarkChromiumSignIn times signIn from an embedding to a token, against a server on durable SQLite.
func BenchmarkChromiumSignIn(b *testing.B) {
	browser := chromium.Start(b)
	for _, policy := range append(servertest.Builtin(b, "sface", "face-api"), servertest.Policy) {
		d := openDevice(b, browser, webtest.Start(b, server.Config{Policies: []server.Policy{policy}}))
		embedding := synthetic.New(1, policy.Dim).Stranger()
		require.Empty(b, d.enroll("alice", [][]float32{embedding}))
		chromium.Call[chromedp.Void](d.Page, `(embedding) => { window.embedding = embedding; }`, embedding)
		b.Run(fmt.Sprintf("%s/%d", policy.Model, policy.Dim), func(b *testing.B) {
			timeInPage(b, d.Page, `await face.signIn({ nonce: "n", embedding });`)
		})
	}
}
