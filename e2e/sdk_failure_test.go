package e2e

import (
	"crypto/ed25519"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// A fault stands between the browser and one route of the server, for a number of requests.
type fault struct{ loseRequests, loseReplies atomic.Int32 }

const allTries = 3 // of a request that is safe to repeat

func addFault(app *webtest.App, path string) *fault {
	f := &fault{}
	app.Mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case f.loseRequests.Add(-1) >= 0:
			w.WriteHeader(http.StatusBadGateway)
		case f.loseReplies.Add(-1) >= 0:
			app.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusGatewayTimeout)
		default:
			app.ServeHTTP(w, r)
		}
	})
	return f
}

// onServer lists the credentials of alice.
func (d device) onServer() []protocol.CredentialInfo {
	list, err := d.app.Admin.Credentials(d.tb.Context(), protocol.UserRequest{User: "alice"})
	require.NoError(d.tb, err)
	return list.Credentials
}

// assertInStep checks that browser and server hold one credential for alice, and the same one.
func (d device) assertInStep() {
	d.tb.Helper()
	held := d.onServer()
	require.Len(d.tb, held, 1)
	assert.Equal(d.tb, []string{held[0].ID}, chromium.Call[[]string](d.Page, `async () => (await storedRecords()).map(({ id }) => id)`))
}

func TestSDKKeepsAWorkingCredential(t *testing.T) {
	people := synthetic.New(3, 512).People(2, 2, 0.9)
	before, after := people[0], people[1] // two faces show which enrolment is in force
	browser := chromium.Start(t)
	start := func(name string, test func(*testing.T, device, *fault)) {
		t.Run(name, func(t *testing.T) {
			app := webtest.Start(t, server.Config{})
			enrolment := addFault(app, protocol.PathEnroll)
			d := openDevice(t, browser, app)
			require.Empty(t, d.enroll("alice", before[:1]))
			test(t, d, enrolment)
		})
	}

	start("enrolling again replaces it", func(t *testing.T, d device, _ *fault) {
		require.Empty(t, d.enroll("alice", after[:1]))
		assert.Empty(t, d.signIn("alice", after[1]))
		d.assertInStep()
	})
	start("a refused enrolment", func(t *testing.T, d device, _ *fault) {
		grant := d.app.NewGrant(t, "alice")
		require.Empty(t, d.enrollWith(grant, before[:1]))
		assert.Equal(t, "grant_used", d.enrollWith(grant, after[:1]).Code)
		assert.Equal(t, "bad_grant", d.enrollWith("made-up", after[:1]).Code)
		assert.Equal(t, "invalid_embedding", d.enroll("alice", [][]float32{make([]float32, 512)}).Code)
		assert.Empty(t, d.signIn("alice", before[1]))
		d.assertInStep()
	})
	start("one lost reply", func(t *testing.T, d device, enrolment *fault) {
		enrolment.loseReplies.Store(1)
		require.Empty(t, d.enroll("alice", after[:1]))
		d.assertInStep()
	})
	start("an enrolment that never arrives", func(t *testing.T, d device, enrolment *fault) {
		enrolment.loseRequests.Store(allTries)
		assert.Equal(t, "unavailable", d.enroll("alice", after[:1]).Code)
		assert.Empty(t, d.signIn("alice", before[1]))
		assert.Equal(t, 1, chromium.Call[int](d.Page, `async () => (await face.credentials()).length`))
		require.Empty(t, d.enroll("alice", after[:1]))
		d.assertInStep()
	})
	start("all replies lost, then a sign-in in a new tab", func(t *testing.T, d device, enrolment *fault) {
		enrolment.loseReplies.Store(allTries)
		assert.Equal(t, "unavailable", d.enroll("alice", after[:1]).Code)
		assert.Empty(t, openDevice(t, browser, d.app).signIn("alice", after[1]))
		d.assertInStep()
	})
	for name, sameGrant := range map[string]bool{"the same grant": true, "a new grant": false} {
		start("all replies lost, then "+name, func(t *testing.T, d device, enrolment *fault) {
			enrolment.loseReplies.Store(allTries)
			grant := d.app.NewGrant(t, "alice")
			assert.Equal(t, "unavailable", d.enrollWith(grant, after[:1]).Code)
			if !sameGrant {
				grant = d.app.NewGrant(t, "alice")
			}
			require.Empty(t, d.enrollWith(grant, after[:1]))
			d.assertInStep()
			assert.Empty(t, d.signIn("alice", after[1]))
		})
	}
	start("keys that cannot be saved are not enrolled", func(t *testing.T, d device, _ *fault) {
		chromium.Call[chromedp.Void](d.Page, `() => { IDBObjectStore.prototype.put = () => { throw new DOMException("full", "QuotaExceededError"); }; }`)
		assert.Equal(t, "storage_unavailable", d.enroll("alice", after[:1]).Code)
		assert.Empty(t, d.signIn("alice", before[1]))
		d.assertInStep()
	})
	start("blocked site data", func(t *testing.T, d device, _ *fault) {
		chromium.Call[chromedp.Void](d.Page, `() => { navigator.locks.request = () => Promise.reject(new DOMException("denied", "SecurityError")); }`)
		assert.Equal(t, "storage_unavailable", d.enroll("alice", after[:1]).Code)
	})
	start("calls at the same moment", func(t *testing.T, d device, _ *fault) {
		chromium.Call[chromedp.Void](d.Page, `async (grants, embeddings) => {
			await Promise.all(grants.flatMap((grant) => [face.enroll({ grant, embeddings }), face.signIn({ embeddings }), face.signIn({ embeddings })]));
		}`, []string{d.app.NewGrant(t, "alice"), d.app.NewGrant(t, "alice"), d.app.NewGrant(t, "alice")}, before)
		d.assertInStep()
	})
}

func TestSDKRefusals(t *testing.T) {
	people := synthetic.New(4, 512).People(2, 2, 0.9)
	alice, bob := people[0], people[1]
	app := webtest.Start(t, server.Config{Origins: []string{"https://other.example"}})
	attempts := addFault(app, protocol.PathSignIn)
	browser := chromium.Start(t)
	d := openDevice(t, browser, app)

	requests := len(d.Requests())
	assert.Equal(t, "not_enrolled", refusalOf(d.Page, `face.credential()`).Code)
	assert.Equal(t, "not_enrolled", d.signIn("alice", alice[1]).Code)
	assert.False(t, slices.ContainsFunc(d.Requests()[requests:], func(r chromium.Request) bool { return !strings.HasSuffix(r.URL, ".ico") }))

	elsewhere, err := app.Admin.Grant(t.Context(), protocol.GrantRequest{User: "alice", Origin: "https://other.example"})
	require.NoError(t, err)
	assert.Equal(t, "wrong_origin", d.enrollWith(elsewhere.Grant, alice).Code)

	require.Empty(t, d.enroll("alice", alice[:1]))
	require.Empty(t, d.enroll("bob ü 😀", bob[:1]))
	assert.Empty(t, d.signIn("bob ü 😀", bob[1]))
	assert.Equal(t, "user_required", refusalOf(d.Page, `face.credential()`).Code)
	assert.Equal(t, "model_mismatch", refusalOf(d.Page, `face.signIn({ user: "alice", model: "other", embedding: [1, 2] })`).Code)
	assert.Equal(t, "not_enrolled", refusalOf(d.Page, `sdk.createClient({ server: "/another" }).credential({ user: "alice" })`).Code)
	assert.Equal(t, "invalid_embedding", d.signIn("alice", alice[1][:128]).Code)
	assert.Equal(t, "aborted", refusalOf(d.Page, `face.signIn({ user: "alice", embedding: Array(512).fill(1), signal: AbortSignal.abort() })`).Code)
	assert.Zero(t, d.onServer()[0].Failures)

	attempts.loseReplies.Store(1)
	assert.Equal(t, "unavailable", d.signIn("alice", bob[1]).Code)
	assert.Equal(t, 1, d.onServer()[0].Failures, "a lost attempt must not be repeated")
	for failures := 2; failures <= protocol.FailuresBeforeWait; failures++ {
		assert.Equal(t, protocol.MaxFailuresInARow-failures, d.signIn("alice", bob[1]).AttemptsLeft)
	}
	waiting := d.signIn("alice", alice[1])
	assert.Equal(t, "wait", waiting.Code)
	assert.Positive(t, waiting.RetryAfter)

	_, err = app.Admin.Erase(t.Context(), protocol.UserRequest{User: "alice"})
	require.NoError(t, err)
	revoked := d.signIn("alice", alice[1])
	assert.Equal(t, "revoked", revoked.Code)
	assert.True(t, revoked.Reenroll)
	assert.Equal(t, "not_enrolled", d.signIn("alice", alice[1]).Code)

	assert.Empty(t, refusalOf(d.Page, `face.forget((await face.credential()).id)`))
	assert.Empty(t, chromium.Call[[]any](d.Page, `() => storedRecords()`))

	app.Mux.HandleFunc("/weak"+protocol.PathEnrollOptions, func(w http.ResponseWriter, _ *http.Request) {
		offer := protocol.OfferedProfile{Profile: "test/2/biohash", Model: "test", Dim: 2}
		_ = json.NewEncoder(w).Encode(protocol.EnrollOptions{User: "alice", Origin: app.Origin, Profiles: []protocol.OfferedProfile{offer}})
	})
	assert.Contains(t, refusalOf(d.Page, `sdk.createClient({ server: "/weak" }).enroll({ grant: "g", embeddings: [[1, 2]] })`).Message, "baseline")

	insecure := importSDK(browser.Open(t, strings.Replace(app.Origin, "127.0.0.1", "insecure.test", 1)))
	assert.Equal(t, "insecure_context", refusalOf(insecure, `sdk.createClient({ server: "/" }).credentials()`).Code)
}

// The record is spelled out as browsers already hold it, so this test must pass unchanged in every release.
func TestSDKReadsStoredFormat1(t *testing.T) {
	app := webtest.Start(t, server.Config{})
	d := openDevice(t, chromium.Start(t), app)
	samples := synthetic.New(5, 512).People(1, 2, 0.9)[0]
	credential := app.Enroll(t, "alice", samples[:1])
	var file struct{ Seed string }
	require.NoError(t, json.Unmarshal(credential.Bytes(), &file))
	seed, err := protocol.Decode(file.Seed)
	require.NoError(t, err)
	transformKey, signingSeed := protocol.DeriveKeys([protocol.SeedSize]byte(seed))
	publicKey := ed25519.NewKeyFromSeed(signingSeed).Public().(ed25519.PublicKey)

	chromium.Call[chromedp.Void](d.Page, `async (id, profile, transformKey, publicKey, d) => {
		const db = await (await import("/idb.js")).openDB("faceveil", 1, { upgrade: (db) => db.createObjectStore("credentials", { keyPath: "id" }) });
		await db.put("credentials", {
			format: 1, id, server: location.origin + "/", user: "alice", label: "", model: "test", profile, createdAt: 0,
			transformKey: Uint8Array.fromBase64(transformKey), publicKey,
			signingKey: await crypto.subtle.importKey("jwk", { kty: "OKP", crv: "Ed25519", x: publicKey, d }, "Ed25519", false, ["sign"]),
		});
	}`, credential.ID(), credential.Profile, transformKey, protocol.Encode(publicKey), protocol.Encode(signingSeed))
	assert.Empty(t, d.signIn("alice", samples[1]))
}

func TestSDKWipesEveryInstance(t *testing.T) {
	people := synthetic.New(9, 512).People(2, 2, 0.9)
	d := openDevice(t, chromium.Start(t), webtest.Start(t, server.Config{}))
	chromium.Call[chromedp.Void](d.Page, `() => {
		const instantiate = WebAssembly.instantiate;
		window.instances = [];
		WebAssembly.instantiate = (...args) => (instances[instances.length] = instantiate(...args));
	}`)
	require.Empty(t, d.enroll("alice", people[0][:1]))
	require.Empty(t, d.signIn("alice", people[0][1]))
	require.Equal(t, "no_match", d.signIn("alice", people[1][1]).Code)
	assert.Equal(t, []bool{true, true, true}, chromium.Call[[]bool](d.Page, `async () =>
		(await Promise.all(instances)).map(({ exports }) => new Uint32Array(exports.mem.buffer).every((word) => word === 0))`))
}
