package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

var (
	passkeyPeople          = synthetic.New(30, 512).People(2, 3, 0.9)
	passkeyOwner, intruder = passkeyPeople[0], passkeyPeople[1][0]
)

type passkeyCases map[string]func(*testing.T, passkeyDevice)

func (cases passkeyCases) run(t *testing.T, browser *chromium.Browser, config server.Config) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) { test(t, openPasskeyDevice(t, browser, config)) })
	}
}

func (d passkeyDevice) enrollAlice() {
	d.tb.Helper()
	require.Empty(d.tb, d.enroll("alice", passkeyOwner[:2]))
	takePrompts(d.Page)
}

// show signs in without naming anyone, and returns the refusal's code.
func (d passkeyDevice) show(face []float32) string {
	return chromium.Call[refusal](d.Page, `(embedding) => refusal(() => face.signIn({ embedding }))`, face).Code
}

func (d passkeyDevice) createPasskey(grant string) string {
	return refusalOf(d.Page, fmt.Sprintf(`face.createPasskey({ grant: %q })`, grant)).Code
}

func (d passkeyDevice) revokeAlice() {
	_, err := d.app.Admin.Revoke(d.tb.Context(), protocol.RevokeRequest{User: "alice", Credential: d.onServer()[0].ID})
	require.NoError(d.tb, err)
}

func loseReply(handler http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(httptest.NewRecorder(), r)
		_, _ = w.Write([]byte("a proxy's page"))
	}
}

var loseRequest = loseReply(http.NotFoundHandler())

func TestPasskeyAfterAWipe(t *testing.T) {
	passkeyCases{
		"both factors are needed": func(t *testing.T, d passkeyDevice) {
			d.enrollAlice()
			assert.Equal(t, &protocol.PasskeyInfo{Handle: protocol.Encode(d.Passkeys()[0].UserHandle), Synced: true}, d.onServer()[0].Passkey)
			d.wipe()
			assert.Equal(t, "alice", chromium.Call[string](d.Page, `async () => (await face.check()).user`))
			assert.Equal(t, "no_match", d.show(intruder))
			assert.Empty(t, d.signIn("alice", passkeyOwner[2]))
			assert.Equal(t, []string{"get"}, takePrompts(d.Page))

			d.Unlocks(false)
			assert.Equal(t, "passkey_cancelled", d.show(passkeyOwner[2]), "a success ends the hold")
			d.Remove()
			d.AddAuthenticator()
			assert.Equal(t, "passkey_cancelled", d.show(passkeyOwner[2]))
			assert.Equal(t, 2, d.sent(protocol.PathSignIn))
		},
		"caps hold": func(t *testing.T, d passkeyDevice) {
			d.enrollAlice()
			for i := range protocol.FailuresBeforeWait {
				if i%2 == 0 {
					d.wipe()
				}
				assert.Equal(t, "no_match", d.show(intruder))
			}
			d.wipe()
			assert.Equal(t, "wait", d.show(passkeyOwner[2]))
			for range 2 {
				assert.Equal(t, "wait", d.signIn("bob", passkeyOwner[2]).Code)
			}
			assert.Equal(t, []string{"get", "get", "get"}, takePrompts(d.Page), "bob can pick another passkey")
			row, err := d.app.Store.Get(t.Context(), d.onServer()[0].ID)
			require.NoError(t, err)
			row.Failures = protocol.MaxFailuresInARow
			_, err = d.app.Import(t.Context(), protocol.ImportRequest{Rows: []protocol.Row{row}})
			require.NoError(t, err)
			d.assertPasskeys(1)
			d.wipe()
			assert.Equal(t, "disabled", d.show(passkeyOwner[2]))
			d.awaitPasskeys(0)
		},
		"revocation holds": func(t *testing.T, d passkeyDevice) {
			d.enrollAlice()
			d.revokeAlice()
			d.wipe()
			assert.Equal(t, "revoked", d.show(passkeyOwner[2]))
			d.awaitPasskeys(0)
		},
		"expiry holds": func(t *testing.T, d passkeyDevice) {
			d.enrollAlice()
			expired, err := d.app.Expire(t.Context(), time.Nanosecond)
			require.NoError(t, err)
			require.Equal(t, 1, expired)
			assert.Equal(t, "revoked", d.show(passkeyOwner[2]))
			d.awaitPasskeys(0)
		},
		"nothing secret is stored or sent": func(t *testing.T, d passkeyDevice) {
			d.enrollAlice()
			secrets := d.secrets()
			d.app.WearOut(t, d.onServer()[0].ID)
			assert.Equal(t, "no_match", d.show(intruder))
			assert.Empty(t, dumpStorage(d.Page), "while the passkey is held")
			assert.Empty(t, d.show(passkeyOwner[2]))
			assert.NotEqual(t, secrets[3], d.secrets()[3], "a renewal changes the transform key")
			assert.Empty(t, dumpStorage(d.Page))
			assert.Equal(t, 4, assertOnlyProtocol(t, d.Requests(), d.app.Origin))
			assertNoSecrets(t, d.Requests(), append(secrets, d.secrets()...), slices.Concat(passkeyPeople...))
		},
	}.run(t, chromium.Start(t), server.Config{})
}

func TestPasskeyPrompts(t *testing.T) {
	browser := chromium.Start(t)
	t.Run("a second one, for a security key", func(t *testing.T) {
		d := openPasskeyDevice(t, browser, server.Config{}, chromium.SecurityKey)
		grant := d.app.NewGrant(t, "alice")
		d.js(`window.announced = []; window.face = newClient({ onPrompt: (prompt) => announced.push(prompt ?? "closed") })`)
		require.Empty(t, d.createPasskey(grant))
		require.Empty(t, d.enrollWith(grant, passkeyOwner))
		assert.Equal(t, []string{"create", "get"}, takePrompts(d.Page))
		assert.Equal(t, []string{"create", "closed", "again", "closed"}, chromium.Call[[]string](d.Page, `() => announced`))
		assert.False(t, d.onServer()[0].Passkey.Synced)
		assert.Empty(t, d.show(passkeyOwner[2]))
	})
	t.Run("no PRF", func(t *testing.T) {
		d := openPasskeyDevice(t, browser, server.Config{}, chromium.WithoutPRF)
		assert.Equal(t, "passkey_no_prf", d.enroll("alice", passkeyOwner).Code)
		d.awaitPasskeys(0)
		assert.Empty(t, dumpStorage(d.Page))
		assert.Zero(t, d.sent(protocol.PathEnroll))
	})
	passkeyCases{
		"not unlocked, then a double click": func(t *testing.T, d passkeyDevice) {
			grant := d.app.NewGrant(t, "alice")
			d.Unlocks(false)
			assert.Equal(t, "passkey_cancelled", d.createPasskey(grant))
			d.awaitPasskeys(0)
			d.Unlocks(true)
			d.js(`window.face = newClient({ nameOf: (user) => user + "@example.com" })`)
			d.js(fmt.Sprintf(`await Promise.all([1, 2].map(() => face.createPasskey({ grant: %q })))`, grant))
			require.Empty(t, d.enrollWith(grant, passkeyOwner))
			assert.Equal(t, []string{"create", "create"}, takePrompts(d.Page))
			assert.Equal(t, "alice@example.com", d.Passkeys()[0].UserName)
		},
		"unanswered": func(t *testing.T, d passkeyDevice) {
			d.enrollAlice()
			d.Answers(false)
			assert.Equal(t, "timeout", refusalOf(d.Page, `face.check({ signal: AbortSignal.timeout(100) })`).Code)
			assert.Equal(t, "aborted", refusalOf(d.Page, `(setTimeout(() => face.lock(), 100), face.check())`).Code)
			d.Answers(true)
			assert.Empty(t, d.show(passkeyOwner[2]))
		},
		"the hold ends": func(t *testing.T, d passkeyDevice) {
			d.enrollAlice()
			for _, end := range []string{`face.lock()`, `dispatchEvent(new Event("pagehide"))`, `const { now } = Date; Date.now = () => now() + 301_000`} {
				d.js(`face.lock(); await face.check(); prompts.length = 0; ` + end)
				assert.Equal(t, "not_enrolled", refusalOf(d.Page, `face.credential()`).Code, end)
				assert.Empty(t, d.show(passkeyOwner[2]), end)
				assert.Equal(t, []string{"get"}, takePrompts(d.Page), end)
			}
		},
		"a passkey that is never enrolled is removed": func(t *testing.T, d passkeyDevice) {
			require.Empty(t, d.createPasskey(d.app.NewGrant(t, "bob")))
			d.enrollAlice()
			d.awaitPasskeys(1)
			assert.Regexp(t, `^alice \(face sign-in, .*20\d\d.*\)$`, d.Passkeys()[0].UserName)
			require.Empty(t, d.createPasskey(d.app.NewGrant(t, "alice")))
			d.assertPasskeys(2)
			d.js(`face.lock()`)
			d.awaitPasskeys(1)
			require.Empty(t, d.createPasskey(d.app.NewGrant(t, "alice")))
			d.wipe()
			d.awaitPasskeys(1)
			assert.Empty(t, d.show(passkeyOwner[2]), "the earlier one stands")
		},
		"each enrolment has its own": func(t *testing.T, d passkeyDevice) {
			d.enrollAlice()
			d.enrollAlice()
			assert.Len(t, d.onServer(), 2)
			assert.Equal(t, 2, chromium.Call[int](d.Page, `() => new Set(secrets).size`))
		},
		"the wrong passkey": func(t *testing.T, d passkeyDevice) {
			d.enrollAlice()
			assert.Equal(t, "wrong_passkey", d.signIn("bob", passkeyOwner[2]).Code)
			asked := d.sent(protocol.PathPasskey)
			assert.Equal(t, "wrong_passkey", refusalOf(d.Page, `newClient({ server: "/other/" }).check()`).Code)
			d.assertPasskeys(1)
			d.Remove()
			d.Authenticator = d.AddAuthenticator()
			d.js(`await navigator.credentials.create({ publicKey: {
				challenge: new Uint8Array(16), rp: { name: "" }, user: { id: new Uint8Array(64), name: "the site's own", displayName: "" },
				pubKeyCredParams: [], authenticatorSelection: { residentKey: "required" } } })`)
			assert.Equal(t, "wrong_passkey", d.show(passkeyOwner[2]))
			d.assertPasskeys(1)
			assert.Equal(t, []int{asked, 0}, []int{d.sent(protocol.PathPasskey), d.sent(protocol.PathSignIn)})
		},
		"a prompt that never opened is not called cancelled": func(t *testing.T, d passkeyDevice) {
			d.enrollAlice()
			d.Answers(false)
			d.js(`window.autofill = new AbortController();
				navigator.credentials.get({ mediation: "conditional", signal: autofill.signal, publicKey: { challenge: new Uint8Array(16) } }).catch(() => {});
				await new Promise((resolve) => setTimeout(resolve, 100))`)
			busy := refusalOf(d.Page, `face.check({ signal: AbortSignal.timeout(5000) })`)
			assert.Equal(t, "passkey_unsupported", busy.Code)
			assert.Contains(t, busy.Message, "autofill")
			d.js(`autofill.abort()`)
			d.Answers(true)
			assert.Empty(t, d.show(passkeyOwner[2]))

			d.app.Mux.HandleFunc("/forbidding", func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Permissions-Policy", "publickey-credentials-create=(), publickey-credentials-get=()")
				r.URL.Path = "/"
				d.app.Mux.ServeHTTP(w, r)
			})
			d.Do(chromedp.Navigate(d.app.Origin + "/forbidding"))
			d.load()
			for feature, refused := range map[string]refusal{"get": refusalOf(d.Page, `face.check()`), "create": d.enroll("bob", passkeyOwner)} {
				assert.Equal(t, "passkey_unsupported", refused.Code)
				assert.Contains(t, refused.Message, "publickey-credentials-"+feature)
			}
		},
		"a PRF output of another size": func(t *testing.T, d passkeyDevice) {
			d.js(`PublicKeyCredential.prototype.getClientExtensionResults = () => ({ prf: { enabled: true, results: { first: new ArrayBuffer(0) } } })`)
			assert.Equal(t, "passkey_no_prf", d.createPasskey(d.app.NewGrant(t, "alice")))
			d.awaitPasskeys(0)
		},
		"a new enrolment ends the remembered keys": func(t *testing.T, d passkeyDevice) {
			d.js(`window.face = newClient({ remember: true })`)
			d.enrollAlice()
			d.js(`window.face = newClient()`)
			d.enrollAlice()
			assert.Empty(t, dumpStorage(d.Page), "or each sign-in here would go on with the earlier face")
		},
		"a browser that cannot": func(t *testing.T, d passkeyDevice) {
			for _, lack := range []string{
				`crypto.subtle.importKey = () => Promise.reject(new DOMException("", "NotSupportedError"))`,
				`delete crypto.subtle.importKey; crypto.subtle.exportKey = () => Promise.reject(new DOMException("", "OperationError"))`,
				`delete crypto.subtle.exportKey; PublicKeyCredential.getClientCapabilities = async () => ({ "extension:prf": false })`,
				`delete window.PublicKeyCredential`,
			} {
				d.js(lack)
				codes := []string{refusalOf(d.Page, `face.checkStorage()`).Code, d.enroll("alice", passkeyOwner).Code, d.show(passkeyOwner[2])}
				assert.Equal(t, slices.Repeat([]string{"passkey_unsupported"}, 3), codes, lack)
			}
			assert.Empty(t, takePrompts(d.Page))
			assert.Empty(t, dumpStorage(d.Page))
			for _, options := range []string{`keys: "passkeys"`, `remember: "false"`, `nameOf: "Alice"`} {
				assert.Equal(t, "invalid_argument", refusalOf(d.Page, `newClient({ `+options+` }).check()`).Code, options)
			}
		},
		"stored keys are no fallback, and are replaced": func(t *testing.T, d passkeyDevice) {
			d.js(`window.face = newClient({ keys: "device" })`)
			d.enrollAlice()
			d.js(`window.face = newClient({ remember: true })`)
			assert.Equal(t, "passkey_cancelled", d.show(passkeyOwner[2]))
			d.js(`window.face = newClient()`)
			d.enrollAlice()
			require.Len(t, d.onServer(), 1)
			assert.NotNil(t, d.onServer()[0].Passkey)
			assert.Empty(t, dumpStorage(d.Page))
		},
	}.run(t, browser, server.Config{})
}

func TestPasskeyEnrolmentSurvivesTheNetwork(t *testing.T) {
	cases := passkeyCases{
		"reply lost, and the page left": func(t *testing.T, d passkeyDevice) {
			d.intercept(protocol.PathEnroll, loseReply(d.app))
			assert.Equal(t, "bad_response", d.enroll("alice", passkeyOwner).Code)
			d.js(`face.lock()`)
			d.wipe()
			assert.Empty(t, d.show(passkeyOwner[2]))
		},
		"reply lost, and renewed elsewhere before another try": func(t *testing.T, d passkeyDevice) {
			d.intercept(protocol.PathEnroll, loseReply(d.app))
			assert.Equal(t, "bad_response", d.enroll("alice", passkeyOwner).Code)
			d.serve(d.app.ServeHTTP)
			d.app.WearOut(t, d.onServer()[0].ID)
			require.True(t, chromium.Call[bool](d.Page, `async (embedding) => (await newClient().signIn({ embedding })).renewed`, passkeyOwner[2]))
			assert.Empty(t, d.enroll("alice", passkeyOwner))
			d.assertPasskeys(1)
		},
		"reply lost, and revoked before another try": func(t *testing.T, d passkeyDevice) {
			d.intercept(protocol.PathEnroll, loseReply(d.app))
			assert.Equal(t, "bad_response", d.enroll("alice", passkeyOwner).Code)
			d.serve(d.app.ServeHTTP)
			d.revokeAlice()
			assert.Equal(t, "revoked", d.enroll("alice", passkeyOwner).Code)
			d.awaitPasskeys(0)
			d.enrollAlice()
		},
		"a server on the wrong database removes no passkey": func(t *testing.T, d passkeyDevice) {
			d.enrollAlice()
			empty := d.app.Config
			empty.Store = nil
			d.serve(servertest.Start(t, empty).ServeHTTP)
			assert.Equal(t, "unknown_credential", d.show(passkeyOwner[2]))
			d.serve(d.app.ServeHTTP)
			assert.Empty(t, d.show(passkeyOwner[2]))
		},
	}
	for _, lost := range []string{"request", "reply"} {
		cases[lost+" lost, and tried again"] = func(t *testing.T, d passkeyDevice) {
			d.js(`window.face = newClient({ remember: true })`)
			d.intercept(protocol.PathEnroll, map[string]http.HandlerFunc{"request": loseRequest, "reply": loseReply(d.app)}[lost])
			assert.Equal(t, "bad_response", d.enroll("alice", passkeyOwner[:1]).Code)
			d.serve(d.app.ServeHTTP)
			require.Empty(t, d.enroll("alice", passkeyOwner[1:]))
			assert.Empty(t, d.show(passkeyOwner[2]), "the remembered keys are those that the server has")
			assert.Equal(t, []string{"create"}, takePrompts(d.Page))
			assert.Len(t, d.onServer(), 1)
			assert.Len(t, d.enrolledKeys(), 2, "each template has its own keys")
		}
	}
	cases.run(t, chromium.Start(t), server.Config{})
}

// enrolledKeys returns the distinct public keys of all enrolments and renewals that were sent.
func (d passkeyDevice) enrolledKeys() map[string]bool {
	keys := map[string]bool{}
	for _, request := range d.Requests() {
		if strings.HasSuffix(request.URL, protocol.PathEnroll) {
			var body protocol.EnrollRequest
			require.NoError(d.tb, json.Unmarshal(request.Body, &body))
			raw, err := protocol.Decode(body.PublicKey)
			require.NoError(d.tb, err)
			key, _ := protocol.ParsePasskeyKey(raw)
			keys[string(key.Signing[:])] = true
		}
	}
	return keys
}

func TestPasskeyRenewal(t *testing.T) {
	// upgrade enrols alice under oldPolicy, and defines visit as upgraded.openTab does.
	upgrade := func(t *testing.T, d passkeyDevice) {
		before := d.app.Config
		before.Policies = []server.Policy{oldPolicy}
		d.serve(servertest.Start(t, before).ServeHTTP)
		require.Empty(t, d.enroll("alice", aliceBy["old"]))
		takePrompts(d.Page)
		d.serve(d.app.ServeHTTP)
		chromium.Call[chromedp.Void](d.Page, `(samples) => {
			window.visit = async (client = newClient()) => {
				const { model } = await client.settle();
				return client.signIn({ model, embeddings: samples[model], nonce: "n", renew: async (model) => samples[model] });
			};
		}`, aliceBy)
	}
	passkeyCases{
		"reaches every device": func(t *testing.T, d passkeyDevice) {
			upgrade(t, d)
			d.js(`await face.check()`)
			assert.True(t, d.visit("").Renewed)
			assert.Equal(t, []string{"get", "get"}, takePrompts(d.Page), "one for each device, and none for the renewal")
			assert.Equal(t, "new", d.visit("face").Credential.Model, "a device that had found the old credential")
			for range 2 {
				d.app.WearOut(t, d.onServer()[0].ID)
				assert.True(t, d.visit("").Renewed)
			}
			d.assertRenewed()
			d.assertPasskeys(1)
			d.secrets()
		},
		"in the middle of another device's sign-in": func(t *testing.T, d passkeyDevice) {
			upgrade(t, d)
			d.visit("")
			for _, path := range []string{protocol.PathStanding, protocol.PathSignIn} {
				d.app.WearOut(t, d.onServer()[0].ID)
				d.js(`let first = true;
					window.face = newClient({ fetch: async (url, init) => {
						if (first && url.pathname === "` + path + `") { first = false; await visit(); }
						return fetch(url, init);
					} })`)
				assert.False(t, d.visit("face").Renewed)
				d.assertPasskeys(1)
			}
		},
		"through lost requests and replies": func(t *testing.T, d passkeyDevice) {
			upgrade(t, d)
			for _, lose := range []http.HandlerFunc{loseRequest, loseReply(d.app)} {
				d.intercept(protocol.PathEnroll, lose)
				assert.False(t, d.visit("").Renewed)
			}
			assert.Len(t, d.enrolledKeys(), 3, "each template has its own keys")
			d.assertRenewed()
		},
		"is not the server's to choose": func(t *testing.T, d passkeyDevice) {
			upgrade(t, d)
			row, err := d.app.Store.Get(t.Context(), d.onServer()[0].ID)
			require.NoError(t, err)
			for name, change := range map[string]func(*protocol.PasskeyKey, *string){
				"another scheme":     func(_ *protocol.PasskeyKey, profile *string) { *profile = "old/128/urp" },
				"another model":      func(_ *protocol.PasskeyKey, profile *string) { *profile = "new/128/sign:k=16384" },
				"a renewal's scheme": func(k *protocol.PasskeyKey, profile *string) { k.Renewed, *profile = true, "old/128/urp" },
				"a made-up renewal":  func(k *protocol.PasskeyKey, profile *string) { k.Renewed, *profile = true, "old/128/sign" },
				"another salt":       func(k *protocol.PasskeyKey, _ *string) { k.Salt[0]++ },
				"another handle":     func(k *protocol.PasskeyKey, _ *string) { k.Handle[3]++ },
				"no profile":         func(_ *protocol.PasskeyKey, profile *string) { *profile = "" },
			} {
				key, _ := protocol.ParsePasskeyKey(row.PublicKey)
				profile := row.Profile
				change(&key, &profile)
				d.intercept(protocol.PathPasskey, func(w http.ResponseWriter, _ *http.Request) {
					_ = json.NewEncoder(w).Encode(protocol.PasskeyResponse{Credential: protocol.CredentialID(key.Bytes()), Profile: profile, PublicKey: protocol.Encode(key.Bytes())})
				})
				assert.Equal(t, "wrong_passkey", d.show(aliceBy["old"][0]), name)
			}
			assert.Zero(t, d.sent(protocol.PathChallenge), "nothing was signed")
			d.assertPasskeys(1)
		},
		"can be undone by a backup, which loses no passkey": func(t *testing.T, d passkeyDevice) {
			upgrade(t, d)
			backup, err := d.app.Store.Get(t.Context(), d.onServer()[0].ID)
			require.NoError(t, err)
			require.True(t, d.visit("").Renewed)
			config := d.app.Config
			config.Store = nil
			restored := servertest.Start(t, config)
			_, err = restored.Import(t.Context(), protocol.ImportRequest{Rows: []protocol.Row{backup}})
			require.NoError(t, err)
			d.serve(restored.ServeHTTP)
			assert.True(t, d.visit("").Renewed)
			assert.Len(t, d.enrolledKeys(), 3, "the repeated renewal has its own keys")
		},
		"asks the passkey where keys are remembered": func(t *testing.T, d passkeyDevice) {
			d.js(`window.face = newClient({ remember: true })`)
			upgrade(t, d)
			assert.False(t, d.visit("face").Renewed)
			assert.Empty(t, takePrompts(d.Page))
			assert.True(t, d.visit("face").Renewed)
			assert.Equal(t, []string{"get"}, takePrompts(d.Page))
			d.visit("face")
			assert.Empty(t, takePrompts(d.Page))

			// A copy of the remembered keys ends with a renewal on any device.
			d.app.WearOut(t, d.onServer()[0].ID)
			assert.True(t, d.visit("").Renewed)
			d.Unlocks(false)
			assert.Equal(t, "passkey_cancelled", d.show(aliceBy["new"][0]))
			d.Unlocks(true)
			d.visit("face")
			assert.Len(t, dumpStorage(d.Page), 1)
		},
	}.run(t, chromium.Start(t), server.Config{Policies: []server.Policy{upgrades["model"], oldPolicy}})
}

func TestPasskeyRemembered(t *testing.T) {
	d := openPasskeyDevice(t, chromium.Start(t), server.Config{})
	d.enrollAlice()
	secrets := d.secrets()
	const remembering = `window.face = newClient({ remember: true })`
	d.js(remembering)
	assert.Equal(t, "no_match", d.show(intruder))
	assert.Empty(t, dumpStorage(d.Page), "a stranger's try leaves no keys")
	assert.Empty(t, d.show(passkeyOwner[2]))

	stored := strings.Join(dumpStorage(d.Page), "")
	assert.Contains(t, stored, base64.StdEncoding.EncodeToString(secrets[3]))
	assert.Contains(t, stored, `{"extractable":false}`)
	assertNoSecrets(t, []chromium.Request{{Body: []byte(stored)}}, secrets[:3], passkeyOwner)

	d.Do(chromedp.Reload())
	d.load()
	assert.Empty(t, d.show(passkeyOwner[2]))
	assert.Equal(t, []string{"get"}, takePrompts(d.Page), "a client without remember always asks")
	d.js(remembering)
	assert.Equal(t, "no_match", d.show(intruder))
	assert.Empty(t, d.show(passkeyOwner[2]))
	assert.Empty(t, takePrompts(d.Page))

	d.js(`await face.forget((await face.credential()).id)`)
	assert.Empty(t, dumpStorage(d.Page))
	assert.Empty(t, d.show(passkeyOwner[2]))
	assert.Equal(t, []string{"get"}, takePrompts(d.Page))

	d.revokeAlice()
	assert.Equal(t, "revoked", d.show(passkeyOwner[2]))
	assert.Empty(t, takePrompts(d.Page))
	assert.Empty(t, dumpStorage(d.Page))
	d.awaitPasskeys(0)
}
