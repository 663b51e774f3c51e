package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/webtest"
)

// The page enrols, reloads so that the keys come from storage, goes through the other outcomes, and posts them.
const elementScript = `
// A WebKitGTK that has just started leaves an import pending about once in 50, before the package's code has run.
const stuck = setTimeout(() => location.reload(), 20_000);
const stage = await import("/stage.js");
const result = JSON.parse(sessionStorage.result ?? "{}");
const outcome = async (properties) => [await stage.run(properties), stage.events.at(-1).detail.error?.message].join(" ").trim();
async function removeThisDevice() {
	const post = async (route, id) => (await fetch("/app/" + route, { method: "POST", body: JSON.stringify({ user: "ada", id }) })).json();
	const devices = Object.assign(document.createElement("face-devices"), {
		lang: "en", server: "/api", getDevices: () => post("devices"), removeDevice: (id) => post("remove", id),
	});
	await document.body.appendChild(devices).refresh();
	const part = (name) => devices.shadowRoot.querySelector("[part=" + name + "]");
	result.listed = part("this-device").innerText;
	part("remove").click();
	result.focused = devices.shadowRoot.activeElement?.innerText;
	part("confirm").click();
	await new Promise((resolve) => ["removed", "error"].forEach((type) => devices.addEventListener(type, resolve)));
	result.removal = part("outcome").innerText.trim();
	result.afterRemoval = await stage.run();
}
// These browsers have no virtual authenticator here. The stand-in leaves them the part that differs: Ed25519 keys from a seed.
async function usePasskey() {
	let userHandle;
	const authenticatorData = new Uint8Array(37).fill(5).buffer;
	const answer = async ({ publicKey: { user } }) => ({
		id: "AA", rawId: new ArrayBuffer(1),
		response: { userHandle: (userHandle ??= user.id.slice().buffer), authenticatorData, getAuthenticatorData: () => authenticatorData },
		getClientExtensionResults: () => ({ prf: { results: { first: new Uint8Array(32).fill(7).buffer } } }),
	});
	window.PublicKeyCredential = {};
	Object.defineProperty(navigator, "credentials", { value: { create: answer, get: answer } });
	const outcomes = [await outcome({ keys: "passkey", mode: "enroll" }), await outcome({ mode: "sign-in", remember: true })];
	navigator.credentials.get = undefined;
	result.passkey = [...outcomes, await outcome()].join(", ");
}
try {
	await stage.mount({ embedder: stage.drawnEmbedder, liveness: false, user: "ada", label: "Laptop", timeout: 80, getNonce: () => "nonce" });
	clearTimeout(stuck);
	if (result.enrol) {
		// The browser's own camera shows no face, but its picture must move.
		const pictures = new Set();
		const detect = async (frame) => {
			if (frame.width === frame.height) return stage.drawnEmbedder.detect(frame);
			if (pictures.add(frame.data.reduce((sum, value) => sum + value)).size === 5) stage.element.cancel();
			return [];
		};
		await stage.run({ embedder: { ...stage.drawnEmbedder, detect } });
		result.ownCamera = pictures.size + " pictures, " + stage.cameras().running + " running";
		stage.element.embedder = stage.drawnEmbedder;
	}
	stage.useDrawnCamera();
	if (!result.enrol) {
		sessionStorage.result = JSON.stringify({ enrol: await outcome({ mode: "enroll" }) });
		location.reload();
		await new Promise(() => {});
	}
	result.signIn = await outcome({ onToken: ({ token }) => void (result.token = token) });
	document.documentElement.lang = "de";
	result.confirm = await outcome({ mode: "confirm", action: "Pay 9" });
	result.title = stage.part("title").textContent;
	stage.scene.person = 2;
	result.stranger = await stage.run();
	await removeThisDevice();
	await usePasskey();
} catch (error) {
	result.error = error + " " + error.stack;
}
await fetch("/result", { method: "POST", body: JSON.stringify(result) });`

// servePage serves a page that runs the script, at /page. The function that it returns reads what that posts to /result.
func servePage(t *testing.T, mux *http.ServeMux, script string) (await func(result any)) {
	results := make(chan []byte, 1)
	mux.HandleFunc("/page", func(w http.ResponseWriter, r *http.Request) {
		webtest.EmptyPage(webtest.CSP)(w, r)
		_, _ = io.WriteString(w, `<script type="module" src="/page.js"></script>`)
	})
	mux.HandleFunc("/page.js", javaScript(script))
	mux.HandleFunc("/result", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		results <- body
	})
	return func(result any) {
		select {
		case body := <-results:
			require.NoError(t, json.Unmarshal(body, result))
		case <-time.After(3 * time.Minute):
			require.FailNow(t, "the page reported nothing")
		}
	}
}

// testElementIn takes <face-login> through each mode, and <face-devices> through a removal, in a browser other than Chromium.
func testElementIn(t *testing.T, open func(url string)) {
	site := startAccountSiteAt(t, "localhost")
	await := servePage(t, site.Mux, elementScript)
	open(site.URL + "/page")
	var result map[string]string
	await(&result)
	token := result["token"]
	delete(result, "token")
	require.Equal(t, map[string]string{
		"enrol": "enrolled", "signIn": "signed_in", "confirm": "confirmed", "title": "Bestätigt", "stranger": "no_match",
		"ownCamera": "5 pictures, 0 running", "passkey": "enrolled, signed_in, signed_in",
		"listed": "This device", "focused": "Keep", "removal": "Removed Laptop", "afterRemoval": "not_enrolled",
	}, result)
	claims, err := client.NewVerifier(site.API.URL, site.URL).Verify(t.Context(), token, "nonce")
	require.NoError(t, err)
	assert.Equal(t, "ada", claims.Subject)
}
