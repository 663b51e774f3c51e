package e2e

import (
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
)

const (
	bankPassword = "the tests' password"
	bankNoAnswer = "The bank isn’t answering."
)

// A bankPage is a tab on examples/vite, at a phone's size.
type bankPage struct {
	appPage
	sites *twoOrigins
}

func (p bankPage) click(selector string) {
	p.t.Helper()
	p.Do(chromedp.Click(chromedp.CSS(selector)))
}

// enter replaces a field's text as typing does, which React needs.
func (p bankPage) enter(selector, text string) {
	p.t.Helper()
	p.Wait("$(" + strconv.Quote(selector) + ")")
	chromium.Call[chromedp.Void](p.Page, `(selector, text) => {
		$(selector).focus();
		$(selector).select();
		document.execCommand("insertText", false, text);
	}`, selector, text)
}

func (p bankPage) value(selector string) string {
	return chromium.Call[string](p.Page, `(selector) => $(selector).value`, selector)
}

func (p bankPage) signUp(name string) (email string) {
	p.t.Helper()
	email = strings.ToLower(rand.Text()[:8]) + "@example.com"
	p.click("#switch")
	p.enter("[name=name]", name)
	p.submit(email, bankPassword)
	p.says(".who", "by password")
	return email
}

func (p bankPage) submit(email, password string) {
	p.t.Helper()
	p.enter("[name=email]", email)
	p.enter("[name=password]", password)
	p.click("form button")
}

func (p bankPage) signOut() {
	p.t.Helper()
	p.click("#sign-out")
	p.says("main", "Sign in with a password")
}

func (p bankPage) enroll() {
	p.t.Helper()
	p.sites.yesterday(func() { require.Equal(p.t, "enrolled", p.run("#enroll"), p.text("#enroll")) })
	p.says("face-devices", "This device")
}

func (p bankPage) signInByFace() {
	p.t.Helper()
	require.Contains(p.t, []string{"signed_in", "finishing"}, p.run("face-login"))
	p.says(".who", "by face")
}

func (p bankPage) removeDevice() {
	p.t.Helper()
	p.exec(`for (const part of ["remove", "confirm"]) $("face-devices").shadowRoot.querySelector("[part~=" + part + "]").click()`)
}

func (p bankPage) reload() {
	p.Do(chromedp.Reload())
	p.useDrawnCamera()
}

// hurry cuts the page's own limit of 10 s to a second, until the returned function is called.
func (p bankPage) hurry() (relax func()) {
	p.exec(`window.usual = AbortSignal.timeout; AbortSignal.timeout = (ms) => usual.call(AbortSignal, ms === 10000 ? 1000 : ms)`)
	return func() { p.exec(`AbortSignal.timeout = usual`) }
}

// showsProblem waits for a message, which must be on the screen, and in words for people.
func (p bankPage) showsProblem(text string) {
	p.t.Helper()
	p.says(".problem", text)
	assert.True(p.t, chromium.Call[bool](p.Page, `() => {
		const { top, bottom } = $(".problem").getBoundingClientRect();
		return top >= 0 && bottom <= innerHeight;
	}`), "%q is off the screen", text)
	p.showsNothingRaw()
}

func (p bankPage) showsNothingRaw() {
	p.t.Helper()
	all := strings.Join([]string{p.text("main"), p.text("face-login"), p.text("#pay"), p.text("face-devices")}, "\n")
	assert.NotRegexp(p.t, `(?i)fetch|gateway|json|timed out|error|undefined|status \d|[a-z0-9]{32}`, all)
}

func (p bankPage) inspect(name string) {
	p.t.Helper()
	inspectLooks(p.t, p.Page, "example-"+name)
}
