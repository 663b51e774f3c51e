package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
)

// heldHook keeps its context in window.given, and ends when the test calls accept or refuse.
const heldHook = `(context) => new Promise((accept, refuse) => Object.assign(window, { given: context, accept, refuse }))`

// openEnrolledWidget gives a page on which ada is enrolled, with no liveness check, and whose time limits are held.
func openEnrolledWidget(t *testing.T, site *widgetSite) widgetPage {
	t.Helper()
	page := openDrawnWidget(t, chromium.Start(t), site.URL)
	page.exec("stage.element.liveness = false; stage.holdTimeLimits()")
	page.enroll("ada")
	page.exec(`stage.element.mode = "sign-in"`)
	return page
}

func (p widgetPage) state() string { return widgetValue[string](p, "stage.element.state") }

func (p widgetPage) outcomes() []string {
	return widgetValue[[]string](p, `stage.events.map(({ type }) => type).filter((type) => type !== "status")`)
}

// reachHook starts a ceremony, and returns once it waits for onToken.
func (p widgetPage) reachHook() {
	p.tb.Helper()
	p.exec("window.ended = stage.run()")
	p.waitFor("finishing")
}

// end runs statements that let the ceremony end, and returns its last state.
func (p widgetPage) end(statements string) string {
	p.tb.Helper()
	p.exec(statements)
	return widgetValue[string](p, "ended")
}

func TestWidgetAwaitsTheApplication(t *testing.T) {
	page := openEnrolledWidget(t, startWidgetSite(t))
	require.Equal(t, "signed_in", page.signIn("ada"))
	assert.Equal(t, "We recognised you", page.text("title"), "without onToken, no more is known")

	page.exec("stage.element.onToken = " + heldHook)
	page.reachHook()
	page.requireCameraOff()
	page.Do(chromedp.KeyEvent(kb.Escape))
	page.exec(`stage.part("button").click(); const other = document.body.appendChild(document.createElement("face-login")); await other.start(); other.remove()`)
	assert.Equal(t, "finishing", page.state(), "it is too late to cancel")
	assert.Empty(t, page.outcomes())
	assert.Equal(t, "signed_in", page.end("accept()"))
	assert.Equal(t, "You’re signed in", page.text("title"))
	detail := page.lastEvent().Detail
	assert.Equal(t, []string{detail.Token, detail.Nonce, "ada"}, widgetValue[[]string](page, "[given.token, given.nonce, given.user]"))
	page.exec(`dispatchEvent(new PageTransitionEvent("pagehide"))`)
	assert.Equal(t, "sign_in", page.state(), "Back must not bring an old result")

	page.reachHook()
	assert.Equal(t, "refused", page.end(`refuse(new Error("<b>Your account is closed</b>"))`))
	assert.Equal(t, "<b>Your account is closed</b>", page.text("help"))
	assert.Equal(t, []string{"error"}, page.outcomes())

	for _, failure := range []string{
		`refuse(new TypeError("Failed to fetch"))`, `accept(new Response("", { status: 403 }))`, `accept(false)`, `await stage.pass(30)`,
	} {
		page.reachHook()
		assert.Equal(t, "sign_in_unknown", page.end(failure), failure)
		assert.Equal(t, "outcome_unknown", page.lastEvent().Detail.Code)
		assert.NotContains(t, page.text("card"), "fetch")
	}
	assert.True(t, widgetValue[bool](page, "given.signal.aborted"))

	// An application that has started its session often replaces the element before the hook returns.
	page.reachHook()
	page.end("stage.element.remove(); accept()")
	assert.Equal(t, []string{"signed-in"}, page.outcomes())
	assert.False(t, widgetValue[bool](page, "given.signal.aborted"))
	assert.Empty(t, page.Errors())
}

func TestWidgetConfirms(t *testing.T) {
	page := openEnrolledWidget(t, startWidgetSite(t))
	assert.Equal(t, "failed", page.run(`mode: "confirm", user: undefined`))
	assert.Contains(t, page.lastEvent().Detail.Message, "needs the user")
	assert.Equal(t, "not_enrolled", page.run(`user: "bo"`))
	assert.Equal(t, "Confirm another way, or set up face sign-in first.", page.text("help"))

	page.exec(`Object.assign(stage.element, { user: "ada", action: "Pay <b>900</b>", onToken: ` + heldHook + `,
		getNonce({ action }) { window.asked = action; stage.element.action = "Pay 9"; return crypto.randomUUID(); } })`)
	assert.Equal(t, []string{"button: Confirm (Pay <b>900</b>)"}, page.Accessible("button"))
	page.reachHook()
	assert.Equal(t, "confirmed", page.end("accept()"))
	assert.Equal(t, []string{"confirmed"}, page.outcomes())
	for _, seen := range []string{"asked", "given.action", "stage.events.at(-1).detail.action", `stage.part("action").textContent`} {
		assert.Equal(t, "Pay <b>900</b>", widgetValue[string](page, seen), seen)
	}
	page.exec(`stage.element.action = "Pay 90"`)
	assert.Equal(t, []string{"confirm", "Pay 90"}, []string{page.state(), page.text("action")})

	page.reachHook()
	assert.Equal(t, "refused", page.end(`refuse(new Error("Your balance is too low."))`))
	assert.Equal(t, []string{"Pay 90", "Back"}, []string{page.text("action"), page.text("button")}, "a new try would pay 9")

	page.reachHook()
	assert.Equal(t, "confirm_unknown", page.end("await stage.pass(30)"))
	assert.Equal(t, "We don’t know if it went through", page.text("title"))
	assert.Equal(t, []string{"button: Back (Pay 9)"}, page.Accessible("button"), "nothing invites a second payment")
}

func TestWidgetUnderFrameworks(t *testing.T) {
	site := startWidgetSite(t)
	site.serveScript("/react.js", "src/testing/bare-react.ts")
	page := openEnrolledWidget(t, site)
	assert.Empty(t, widgetValue[[]string](page, `["server", "assets", "mode", "user", "action", "label", "timeout", "strings",
		"getGrant", "getNonce", "onToken", "nameOf", "embedder", "liveness"].filter((name) => !(name in document.createElement("face-login")))`))

	page.exec(`const { render } = await import("/react.js");
		window.runInReact = async (onToken) => {
			const element = render({ server: "/api", embedder: stage.drawnEmbedder, liveness: false, getNonce: () => crypto.randomUUID(), onToken });
			await element.start();
			return element.shadowRoot.querySelector("[role=status]").textContent;
		}`)
	assert.Contains(t, widgetValue[string](page, `runInReact(async ({ user }) => { throw new Error("Not " + user) })`), "Not ada")
	assert.Equal(t, "You’re signed in", widgetValue[string](page, "runInReact(async () => {})"))
	assert.Contains(t, widgetValue[string](page, "runInReact(() => {})"), "We don’t know", "as a wrapper that kept the verdict would")
	assert.Equal(t, "We recognised you", widgetValue[string](page, "runInReact(undefined)"))

	page.exec(`stage.element.addEventListener("token", () => {})`)
	assert.Equal(t, "failed", page.signIn("ada"), "a listener cannot be awaited")
	assert.Contains(t, page.lastEvent().Detail.Message, "set the element's onToken")
}
