package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/protocol"
)

// passkeyPage has the device list of ada, and an element with keys="passkey" that is about to enrol her.
type passkeyPage struct {
	devicesPage
	chromium.Authenticator
}

func openPasskeyPage(t *testing.T, browser *chromium.Browser, site accountSite, kinds ...chromium.AuthenticatorKind) passkeyPage {
	page := openDevices(t, browser, site, "ada", "")
	watchPrompts(page.Page)
	page.exec(`Object.assign(stage.element, { keys: "passkey", mode: "enroll", user: "ada", hidden: false, nameOf: () => "Ada L." })`)
	t.Cleanup(func() {
		page.Wipe(site.URL)
		_, err := site.API.Admin.Erase(site.tb.Context(), protocol.UserRequest{User: "ada"})
		require.NoError(t, err)
	})
	return passkeyPage{page, page.AddAuthenticator(kinds...)}
}

// beforeCamera returns the states of the last run that came before the camera's, and fails if it did not get that far.
func (p passkeyPage) beforeCamera() []string {
	states := widgetValue[[]string](p.widgetPage, "stage.states()")
	require.Contains(p.tb, states, "starting")
	return slices.DeleteFunc(states[:slices.Index(states, "starting")], func(state string) bool { return state == "preparing" })
}

// stopsAt runs a ceremony that must end before the camera opens.
func (p passkeyPage) stopsAt(state string) {
	p.tb.Helper()
	assert.Equal(p.tb, state, p.run(""))
	assert.NotContains(p.tb, widgetValue[[]string](p.widgetPage, "stage.states()"), "starting")
	p.snapshot()
}

func TestWidgetPasskey(t *testing.T) {
	site, browser := startAccountSiteAt(t, "localhost"), chromium.Start(t)
	t.Run("from enrolment to removal", func(t *testing.T) {
		page := openPasskeyPage(t, browser, site)
		site.addDevices(t, "ada", "Kiosk")
		assert.Equal(t, "Continue", page.text("button"))
		page.enroll("ada")
		assert.Equal(t, []string{"passkey_create"}, page.beforeCamera())
		assert.Equal(t, "Use it wherever you have this passkey.", page.text("help"))
		assert.Regexp(t, `^Ada L\. \(face sign-in, .*20\d\d.*\)$`, page.Passkeys()[0].UserName)
		page.list.waitFor("Synced passkey")
		assert.Equal(t, 1, strings.Count(page.list.text(), "passkey"))

		page.Wipe(site.URL)
		page.exec(`window.owner = stage.scene.person; stage.scene.person++`)
		assert.Equal(t, "no_match", page.signIn(""))
		assert.Equal(t, []string{"passkey_get"}, page.beforeCamera())
		page.exec(`stage.scene.person = owner`)
		assert.Equal(t, "signed_in", page.signIn(""))
		assert.Empty(t, page.beforeCamera(), "another try needs no prompt")
		assert.Equal(t, "confirmed", page.run(`mode: "confirm", user: "ada", action: "Pay"`))
		assert.Equal(t, []string{"passkey_get"}, page.beforeCamera())
		assert.Empty(t, dumpStorage(page.Page))
		page.exec(`stage.element.user = "bo"`)
		page.stopsAt("wrong_passkey")

		for _, prompts := range [][]string{{"passkey_get"}, {}} {
			assert.Equal(t, "signed_in", page.run(`mode: "sign-in", user: "", remember: true`))
			assert.Equal(t, prompts, page.beforeCamera())
		}
		page.exec(`stage.element.setAttribute("remember", "false")`)
		assert.False(t, widgetValue[bool](page.widgetPage, "stage.element.remember"))

		page.list.press("remove", 1)
		page.list.waitFor("on every device that uses this passkey")
		page.look(t, "passkey")
		page.list.press("confirm", 0)
		page.list.waitFor("Removed Laptop")
		awaitPasskeys(t, page.Page, page.Authenticator, 0)
		assert.Empty(t, dumpStorage(page.Page))
		page.stopsAt("passkey_cancelled")
	})
	t.Run("a security key, and its revocation", func(t *testing.T) {
		page := openPasskeyPage(t, browser, site, chromium.SecurityKey)
		page.enroll("ada")
		assert.Equal(t, []string{"passkey_create", "passkey_again"}, page.beforeCamera())
		page.list.waitFor("Passkey")
		page.exec(fmt.Sprintf(`await post("remove", { id: %q }); stage.element.mode = "sign-in"`, site.credentialOf(t, "ada").ID))
		page.stopsAt("revoked")
		assert.Equal(t, "This passkey no longer works", page.text("title"))
	})
	t.Run("no PRF, and no WebAuthn", func(t *testing.T) {
		page := openPasskeyPage(t, browser, site, chromium.WithoutPRF)
		page.stopsAt("passkey_no_prf")
		awaitPasskeys(t, page.Page, page.Authenticator, 0)
		page.exec(`delete window.PublicKeyCredential`)
		page.stopsAt("passkey_unsupported")
		assert.Empty(t, site.labelsOf(t, "ada"))
	})
	t.Run("a failed enrolment keeps its passkey until the person leaves", func(t *testing.T) {
		page := openPasskeyPage(t, browser, site)
		page.exec(`navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", "NotAllowedError"))`)
		for range 2 {
			assert.Equal(t, "camera_denied", page.run(""))
		}
		assert.Equal(t, []string{"create"}, takePrompts(page.Page))
		page.exec(`stage.part("other-way").click()`)
		awaitPasskeys(t, page.Page, page.Authenticator, 0)
	})
	t.Run("a server that stops or hangs", func(t *testing.T) {
		page := openPasskeyPage(t, browser, site)
		fail := func(path string, handler http.HandlerFunc) func() {
			return site.inject(t, func(w http.ResponseWriter, r *http.Request) bool {
				if r.URL.Path != "/api"+path {
					return false
				}
				handler(w, r)
				return true
			})
		}
		repair := fail(protocol.PathEnroll, loseReply(site.Mux))
		assert.Equal(t, "failed", page.run(""))
		repair()
		page.enroll("ada")
		assert.Len(t, site.labelsOf(t, "ada"), 1)

		page.exec(`stage.element.mode = "sign-in"`)
		fail(protocol.PathPasskey, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		page.stopsAt("offline")
		asked := make(chan bool, 1)
		repair = fail(protocol.PathPasskey, func(w http.ResponseWriter, r *http.Request) { asked <- true; asHanging(w, r, nil) })
		page.exec(`window.ended = stage.run()`)
		<-asked
		assert.Equal(t, "timeout", page.end(`await stage.pass(15)`))
		repair()
		assert.Equal(t, "signed_in", page.run(""))
		assert.Equal(t, []string{"create", "get"}, takePrompts(page.Page))
	})
	t.Run("an open prompt", func(t *testing.T) {
		page := openPasskeyPage(t, browser, site)
		const hide = `Object.defineProperty(document, "hidden", { value: %v, configurable: true }); document.dispatchEvent(new Event("visibilitychange"))`
		page.Answers(false)
		page.exec(`window.ended = stage.run()`)
		page.waitFor("passkey_create")
		page.snapshot()
		assert.Equal(t, "enroll", page.end(`stage.part("button").click()`))

		// As on a phone, whose prompt covers the page.
		page.Answers(true)
		page.exec(`stage.element.addEventListener("status", ({ detail }) => { if (detail.state === "passkey_create") { ` + fmt.Sprintf(hide, true) + ` } });
			window.ended = stage.run()`)
		page.Wait(`secrets.length > 0`)
		page.exec(`await new Promise((resolve) => setTimeout(resolve, 100))`)
		assert.Equal(t, "preparing", page.state(), "the camera stays off in a hidden page")
		assert.Equal(t, "enrolled", page.end(fmt.Sprintf(hide, false)))
	})
	t.Run("in another origin's frame", func(t *testing.T) { testPasskeyInFrame(t, browser, site) })
}

// There, a browser makes a passkey only within seconds of a click.
func testPasskeyInFrame(t *testing.T, browser *chromium.Browser, site accountSite) {
	site.Mux.HandleFunc("/framed.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, `import * as stage from "/stage.js";
			stage.useDrawnCamera();
			await stage.mount({ keys: "passkey", mode: "enroll", user: "framed", embedder: stage.drawnEmbedder, liveness: false });
			stage.element.addEventListener("status", ({ detail: { state } }) => setTimeout(() => {
				const { x, y } = stage.part("button").getBoundingClientRect();
				parent.postMessage({ state, X: x + 20, Y: y + 20 }, "*");
			}));
			onmessage = () => stage.run();
			parent.postMessage({ state: "ready" }, "*");`)
	})
	site.Mux.HandleFunc("/framed", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><script type="module" src="/framed.js"></script>`)
	})
	outer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><script>onmessage = ({ data }) => { window.last = data }</script><body style="margin: 0">
			<iframe src="%s/framed" allow="camera; publickey-credentials-create; publickey-credentials-get" style="border: 0" width="400" height="560"></iframe>`, site.URL)
	}))
	t.Cleanup(outer.Close)
	page := browser.Open(t, strings.Replace(outer.URL, "127.0.0.1", "localhost", 1), chromedp.EmulateViewport(420, 600))
	page.AddAuthenticator()
	page.Wait(`window.last?.state === "ready"`)
	chromium.Call[chromedp.Void](page, `() => frames[0].postMessage("start", "*")`)
	page.Wait(`last.state === "passkey_needs_click"`)
	page.Screenshot("widget-passkey_needs_click")

	asked := len(page.Requests())
	clickAt(page, chromium.Call[screenPoint](page, `() => last`), 1)
	page.Wait(`last.state === "enrolled"`)
	var after []string
	for _, request := range page.Requests()[asked:] {
		after = append(after, strings.TrimPrefix(request.URL, site.URL+"/api"))
	}
	assert.Equal(t, []string{protocol.PathEnrollOptions, protocol.PathEnroll}, after, "only the enrolment's own, after the camera")
	assert.NotNil(t, site.credentialOf(t, "framed").Passkey)
}
