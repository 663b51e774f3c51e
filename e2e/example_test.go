package e2e

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/webtest"
)

func TestWidgetPackedPackage(t *testing.T) {
	webtest.NeedWeights(t)
	app := installExample(t)
	t.Run("the Vite example", func(t *testing.T) { testViteExample(t, app) })
	t.Run("the guides", func(t *testing.T) { testGuides(t, app) })
	t.Run("a server may import every entry", func(t *testing.T) {
		webtest.Run(t, app, "node", "--input-type=module", "--eval", `
			import "faceveil/element"; import "faceveil/camera"; import "faceveil/server"; import "faceveil/node";
			import "faceveil/react"; import "faceveil/better-auth"; import "faceveil/better-auth/client";
			import { createClient } from "faceveil";
			createClient({ server: "/face" });`)
	})
}

func testViteExample(t *testing.T, app string) {
	sites, browser := startTwoOrigins(t), chromium.Start(t)
	sites.mux.Handle("/", startNode(t, app, "server/main.ts", "ORIGIN="+sites.origin, "FACEVEIL_URL="+sites.serverURL))
	response, err := http.Get(sites.origin)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, documentedCSP(t, sites), response.Header.Get("Content-Security-Policy"))

	for _, test := range []struct {
		name string
		run  func(*testing.T, bankPage)
	}{
		{"enrol, sign in, pay and remove", testBankJourney},
		{"a passkey", testBankPasskey},
		{"the password is never left in the form", testBankPassword},
		{"a shared browser lists names", testBankNames},
		{"amounts and results", testBankAmounts},
		{"an expired session", testBankExpiry},
		{"faceveil is down", testBankWithoutFaceveil},
		{"the bank is down", testBankWithoutBackend},
	} {
		t.Run(test.name, func(t *testing.T) {
			page := bankPage{openAppPage(t, browser, sites.origin), sites}
			page.says("main", "Sign in with a password")
			t.Cleanup(func() {
				page.exec(`await fetch("/api/auth/sign-out", { method: "POST", headers: { "Content-Type": "application/json" }, body: "{}" });
					indexedDB.deleteDatabase("faceveil")`)
			})
			test.run(t, page)
		})
	}
}

// With the real stills, this runs the real face model. Without them, it loads that model and then uses a drawn face.
func testBankJourney(t *testing.T, page bankPage) {
	page.inspect("signed-out")
	require.Equal(t, "not_enrolled", page.run("face-login"))
	page.exec(`$("face-login").shadowRoot.querySelector("[part=other-way]").click()`)
	page.Wait(`document.activeElement.name === "email"`)

	page.signUp("Account holder")
	page.says("face-devices", "No devices yet")
	page.inspect("new-account")
	if realdata.AtHand(t) {
		servePhotos(t, page.sites.mux, "head-poses.tar", "head-tilts.tar")
		page.exec(`window.realModel = true; await stage.useStillsCamera("person01-a")`)
	} else {
		page.exec(`const element = $("#enroll");
			await new Promise((resolve, reject) => {
				element.addEventListener("error", ({ detail }) => reject(detail.error));
				element.addEventListener("status", ({ detail }) => ["no_face", "hold_still"].includes(detail.state) && resolve());
				element.start();
			});
			element.cancel()`)
	}
	page.enroll()
	page.signOut()
	page.signInByFace()
	page.enter("#amount", "40")
	require.Equal(t, "confirmed", page.run("#pay"))
	assert.Contains(t, page.text("#pay"), "Pay €40.00")
	page.says("#history", "€40.00")
	page.inspect("paid")

	requests := page.Requests()
	assert.Equal(t, 3, assertOnlyProtocol(t, requests, page.sites.origin, page.sites.apiOrigin))
	assertNoSecrets(t, requests, transformKeys(page.Page), nil)
	assert.Empty(t, page.Errors())
	paid := slices.IndexFunc(requests, func(r chromium.Request) bool { return strings.Contains(string(r.Body), `"amount"`) })
	assert.Equal(t, http.StatusForbidden, postPayment(page, string(requests[paid].Body)), "a token pays once")

	page.removeDevice()
	page.says("main", "You’re signed out.")
	assert.Contains(t, []string{"revoked", "not_enrolled"}, page.run("face-login"))
}

func testBankPasskey(t *testing.T, page bankPage) {
	authenticator := page.AddAuthenticator()
	page.signUp("Traveller")
	page.click("#passkey")
	page.sites.yesterday(func() { require.Equal(t, "enrolled", page.run("#enroll"), page.text("#enroll")) })
	page.says("face-devices", "Synced passkey")
	assert.Contains(t, authenticator.Passkeys()[0].UserName, "Traveller (face sign-in, ")
	page.inspect("passkey")

	// As on another computer, with no session, no keys and no choice.
	page.Wipe(page.sites.origin)
	page.reload()
	page.click("#passkey")
	page.signInByFace()
	page.reload()
	require.Equal(t, "confirmed", page.run("#pay"))
	assert.NotContains(t, chromium.Call[string](page.Page, `() => JSON.stringify(localStorage)`), "Traveller")

	page.removeDevice()
	page.says("main", "You’re signed out.")
	assert.Contains(t, []string{"revoked", "passkey_cancelled"}, page.run("face-login"))
	awaitPasskeys(t, page.Page, authenticator, 0)
	page.click("#passkey")
}

func postPayment(page bankPage, body string) int {
	return chromium.Call[int](page.Page, `async (body) =>
		(await fetch("/api/payments", { method: "POST", headers: { "Content-Type": "application/json" }, body })).status`, body)
}

func testBankPassword(t *testing.T, page bankPage) {
	email := page.signUp("Account holder")
	page.signOut()
	assert.Empty(t, page.value("[name=email]")+page.value("[name=password]"))

	page.submit(email, "not the password")
	page.showsProblem("The email or the password is wrong.")
	page.inspect("wrong-password")
	assert.Equal(t, email, page.value("[name=email]"))
	assert.Empty(t, page.value("[name=password]"))

	page.click("#switch")
	assert.Empty(t, page.text(".problem"))
	page.enter("[name=name]", "   ")
	assert.False(t, chromium.Call[bool](page.Page, `() => $("[name=name]").checkValidity()`))
	page.enter("[name=name]", "Again")
	page.submit(email, bankPassword)
	page.showsProblem("That email already has an account.")
	page.click("#switch")

	page.enter("[name=email]", email)
	page.enter("[name=password]", bankPassword)
	page.Do(chromedp.DoubleClick(chromedp.CSS("form button")))
	page.says(".who", "by password")
	assert.Equal(t, 2, strings.Count(chromium.Call[string](page.Page, `() => performance.getEntriesByType("resource").map(({ name }) => name).join()`), "/sign-in/email"))
	page.signOut()
	assert.Empty(t, page.value("[name=email]")+page.value("[name=password]"))

	// The user signs out elsewhere, and the next person presses Back.
	page.submit(email, bankPassword)
	page.says(".who", "by password")
	page.Do(chromedp.Navigate(page.sites.origin + "/?elsewhere"))
	page.signOut()
	page.exec(`setTimeout(() => history.back())`)
	waitAcrossLoads(t, page.Page, `location.search === "" && document.readyState === "complete"`)
	assert.Empty(t, page.text(".who"))
	page.useDrawnCamera()
	page.says("main", "Sign in with a password")
	assert.Empty(t, page.value("[name=password]"))
}

func testBankNames(t *testing.T, page bankPage) {
	long := "<b>" + strings.Repeat("Long-", 18)
	for _, name := range []string{"  Padded name ", long} {
		page.signUp(name)
		assert.Equal(t, strings.TrimSpace(name), chromium.Call[string](page.Page, `() => $(".who bdi").textContent`))
		page.enroll()
		page.signOut()
	}
	page.reload()
	require.Equal(t, "choose_user", page.run("face-login"))
	const buttons = `[...$("face-login").shadowRoot.querySelectorAll("[part=user]")]`
	assert.Equal(t, []string{long, "Padded name"}, chromium.Call[[]string](page.Page, `() => `+buttons+`.map((button) => button.textContent)`))
	page.inspect("shared")
	page.exec(buttons + `[1].click()`)
	page.says(".who", "Padded name, by face")
}

func testBankAmounts(t *testing.T, page bankPage) {
	page.signUp("Account holder")
	require.Equal(t, "not_enrolled", page.run("#pay"))
	assert.NotContains(t, page.text("#pay"), "another way", "there is none")
	require.Equal(t, "enrolled", page.run("#enroll"))
	page.says("face-devices", "This device")
	assert.NotContains(t, page.text("#pay"), "Not set up")
	require.Equal(t, "refused", page.run("#pay"), "whoever sits at the browser enrols and tries to pay")
	assert.Contains(t, page.text("#pay"), "Try again in 24 hours.")
	page.inspect("too-recent")
	page.enroll()

	for _, amount := range []string{"0.001", "0.99", "1.001", "-5", "1e3", "10000.01", "many"} {
		page.enter("#amount", amount)
		page.says("#amount-rule", "from 1 to 10000")
		assert.Empty(t, page.text("#pay"), amount)
		assert.Equal(t, http.StatusBadRequest, postPayment(page, `{"token": "t", "nonce": "n", "amount": "`+amount+`"}`), amount)
	}

	page.enter("#amount", "900")
	require.Equal(t, "confirmed", page.run("#pay"))
	page.enter("#amount", "9")
	page.says("#pay", "Pay €9.00")
	assert.NotRegexp(t, "Confirmed|900", page.text("#pay"), "the result goes with its amount")

	require.Equal(t, "confirmed", page.run("#pay"))
	page.exec(`stage.scene.person = 2`)
	require.Equal(t, "no_match", page.run("#pay"))
	assert.NotContains(t, page.text("#pay"), "Confirmed")
	page.exec(`stage.scene.person = 1;
		const send = fetch;
		window.fetch = (url, init) => send(url, { ...init, body: init?.body?.replace('"amount":"9"', '"amount":"5000"') })`)
	require.Equal(t, "refused", page.run("#pay"), "the page sends another amount than it showed")
	page.says("#history", "€9.00")
	assert.Equal(t, 2, strings.Count(page.text("#history"), "€"))

	page.says("#enroll", "Face sign-in is ready")
	page.removeDevice()
	page.says("#enroll", "Set up face sign-in")
}

func testBankExpiry(t *testing.T, page bankPage) {
	page.signUp("Account holder")
	page.enroll()
	const expire = `await fetch("/api/auth/revoke-sessions", { method: "POST", headers: { "Content-Type": "application/json" }, body: "{}" })`
	recovers := func() {
		page.says("[role=status]", "You’re signed out.")
		page.Wait(`scrollY === 0`)
		page.signInByFace()
	}
	page.exec(expire)
	page.run("#pay")
	recovers()

	// Between the nonce and the payment.
	page.exec(`const open = navigator.mediaDevices.getUserMedia;
		navigator.mediaDevices.getUserMedia = async (constraints) => {
			navigator.mediaDevices.getUserMedia = open;
			` + expire + `;
			return open(constraints);
		}`)
	page.run("#pay")
	recovers()
	page.says("#history", "None yet.")
}

var breakdowns = map[string]breakdown{"stopped": asStopped, "hanging": asHanging, "refusing": asRefusing}

func testBankWithoutFaceveil(t *testing.T, page bankPage) {
	email := page.signUp("Account holder")
	page.enroll()
	for name, how := range breakdowns {
		page.signOut()
		repair := page.sites.breakRoutes(t, serverPrefix, how)
		page.submit(email, bankPassword)
		page.says(".who", "by password")
		page.says("face-devices", "The face service isn’t available")
		page.showsNothingRaw()
		if name == "stopped" {
			page.reload()
			page.says("face-devices", "Your devices didn’t load")
			for _, element := range []string{"#enroll", "#pay"} {
				page.run(element)
				assert.Regexp(t, "can’t reach the service|face service isn’t available", page.text(element))
			}
			page.showsNothingRaw()
			page.inspect("faceveil-stopped")
		}
		repair()
	}
}

func testBankWithoutBackend(t *testing.T, page bankPage) {
	email := page.signUp("Account holder")
	page.enroll()
	for name, how := range breakdowns {
		during := func(prefix string, steps func()) {
			defer page.sites.breakRoutes(t, prefix, how)()
			if name == "hanging" {
				defer page.hurry()()
			}
			steps()
		}
		during("/api/payments", func() {
			assert.Equal(t, "confirm_unknown", page.run("#pay"), name)
			page.says("#history", "They didn’t load.")
			page.showsNothingRaw()
		})
		page.click("#history button")
		page.says("#history", "None yet.")
		during("/api/", func() {
			page.click("#sign-out")
			page.showsProblem("You may still be signed in.")
		})
		page.signOut()
		during("/api/", func() {
			assert.NotEqual(t, "signed_in", page.run("face-login"), name)
			page.submit(email, bankPassword)
			page.showsProblem(bankNoAnswer)
		})
		during("/api/auth/get-session", func() {
			page.submit(email, bankPassword)
			page.says("h1 + .problem", bankNoAnswer)
			page.showsProblem(bankNoAnswer)
			assert.Empty(t, page.value("[name=password]"))
			assert.NotContains(t, page.text("main"), "signed out", "the password was accepted")
		})
		page.click(".problem button")
		page.says(".who", "by password")
	}

	repair := page.sites.breakRoutes(t, "/api/", asStopped)
	page.reload()
	page.showsProblem(bankNoAnswer)
	page.inspect("bank-stopped")
	repair()
	page.click(".problem button")

	// The payment is made, and its answer is lost.
	page.sites.breakRoutes(t, "/api/payments", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost {
			next.ServeHTTP(httptest.NewRecorder(), r)
			asRefusing(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	assert.Equal(t, "confirm_unknown", page.run("#pay"))
	page.says("#history", "€25.00")
}
