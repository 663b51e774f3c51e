package e2e

import (
	"crypto/ed25519"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// passkeyDevice is a device whose client keeps its keys in a passkey.
type passkeyDevice struct {
	device
	chromium.Authenticator
	routes *atomic.Pointer[http.HandlerFunc]
}

func openPasskeyDevice(t testing.TB, browser *chromium.Browser, config server.Config, kinds ...chromium.AuthenticatorKind) passkeyDevice {
	app := webtest.StartAt(t, "localhost", config)
	page := browser.Open(t, app.Origin)
	d := passkeyDevice{device{page, t, app}, page.AddAuthenticator(kinds...), &atomic.Pointer[http.HandlerFunc]{}}
	app.Mux.HandleFunc("/v1/", func(w http.ResponseWriter, r *http.Request) { (*d.routes.Load())(w, r) })
	d.serve(app.ServeHTTP)
	d.load()
	return d
}

func (d passkeyDevice) serve(routes http.HandlerFunc) { d.routes.Store(&routes) }

// intercept gives one route to the handler, and the others to the server.
func (d passkeyDevice) intercept(path string, handler http.HandlerFunc) {
	d.serve(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == path {
			handler(w, r)
		} else {
			d.app.ServeHTTP(w, r)
		}
	})
}

// load sets face, and newClient for more clients. One without remember shares nothing with another but the passkey.
func (d passkeyDevice) load() {
	watchPrompts(importSDK(d.Page))
	d.js(`window.newClient = (options) => sdk.createClient({ server: "/", keys: "passkey", ...options }); window.face = newClient()`)
}

func (d passkeyDevice) js(statements string) {
	d.tb.Helper()
	chromium.Call[chromedp.Void](d.Page, `async () => { `+statements+` }`)
}

// wipe leaves what a new computer would have.
func (d passkeyDevice) wipe() {
	d.Wipe(d.app.Origin)
	d.Do(chromedp.Reload())
	d.load()
}

// watchPrompts notes each prompt, and keeps a copy of each PRF output.
func watchPrompts(page *chromium.Page) {
	chromium.Call[chromedp.Void](page, `() => {
		Object.assign(window, { prompts: [], secrets: [] });
		for (const kind of ["create", "get"]) {
			const ask = navigator.credentials[kind].bind(navigator.credentials);
			navigator.credentials[kind] = async (options) => {
				prompts.push(kind);
				const answer = await ask(options);
				const output = answer.getClientExtensionResults().prf?.results?.first;
				if (output) secrets.push(new Uint8Array(output).toBase64());
				return answer;
			};
		}
	}`)
}

// takePrompts returns those since the last call.
func takePrompts(page *chromium.Page) []string {
	return chromium.Call[[]string](page, `() => prompts.splice(0)`)
}

// secrets derives in Go all that is secret about alice's credential, and checks that the browser had derived the same.
func (d passkeyDevice) secrets() [][]byte {
	d.tb.Helper()
	secret := chromium.Call[[1][]byte](d.Page, `async (input) => {
		const publicKey = { challenge: new Uint8Array(16), userVerification: "required", extensions: { prf: { eval: { first: new TextEncoder().encode(input) } } } };
		await navigator.credentials.get({ publicKey });
		prompts.pop();
		return [secrets.pop()];
	}`, protocol.PasskeyInput)[0]
	row, err := d.app.Store.Get(d.tb.Context(), d.onServer()[0].ID)
	require.NoError(d.tb, err)
	key, _ := protocol.ParsePasskeyKey(row.PublicKey)
	profile, err := core.ParseProfile(row.Profile)
	require.NoError(d.tb, err)
	site := protocol.Site{Origin: d.app.Origin, Server: d.app.Origin + "/"}
	seed, err := protocol.Passkey{Site: site, Handle: protocol.Handle(d.Passkeys()[0].UserHandle), Secret: secret}.Seed(&key, row.Profile, profile.HasDefaultScheme())
	require.NoError(d.tb, err)
	transformKey, signingSeed := protocol.DeriveKeys(seed)
	require.EqualValues(d.tb, key.Signing[:], ed25519.NewKeyFromSeed(signingSeed).Public())
	return [][]byte{secret, seed[:], signingSeed, transformKey}
}

// dumpStorage returns every record of every store that a script can reach, as JSON with bytes in base64.
func dumpStorage(page *chromium.Page) []string {
	return chromium.Call[[]string](page, `async () => {
		const { openDB } = await import("/idb.js");
		const records = [...Object.entries(localStorage), ...Object.entries(sessionStorage), ...(await cookieStore.getAll()), ...(await caches.keys())];
		for await (const name of (await navigator.storage.getDirectory()).keys()) records.push(name);
		for (const { name } of await indexedDB.databases()) {
			const db = await openDB(name);
			for (const store of db.objectStoreNames) records.push(...(await db.getAll(store)));
			db.close();
		}
		const show = (_, value) => value instanceof CryptoKey ? { extractable: value.extractable } : value?.toBase64?.() ?? value;
		return records.map((record) => JSON.stringify(record, show));
	}`)
}

// awaitPasskeys waits for the platform to act on a signal.
func awaitPasskeys(tb testing.TB, page *chromium.Page, authenticator chromium.Authenticator, count int) {
	tb.Helper()
	for range 200 {
		if len(authenticator.Passkeys()) == count {
			return
		}
		chromium.Call[chromedp.Void](page, `() => new Promise((resolve) => setTimeout(resolve, 25))`)
	}
	require.Len(tb, authenticator.Passkeys(), count)
}

func (d passkeyDevice) awaitPasskeys(count int) {
	d.tb.Helper()
	awaitPasskeys(d.tb, d.Page, d.Authenticator, count)
}

// assertPasskeys gives a signal that should not have been sent the time to arrive, by sending another after it.
func (d passkeyDevice) assertPasskeys(count int) {
	d.tb.Helper()
	d.js(`await PublicKeyCredential.signalUnknownCredential({ rpId: location.hostname, credentialId: "AAAA" })`)
	require.Len(d.tb, d.Passkeys(), count)
}

func (d passkeyDevice) sent(path string) int {
	return len(slices.DeleteFunc(d.Requests(), func(r chromium.Request) bool { return r.URL != d.app.Origin+path }))
}
