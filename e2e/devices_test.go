package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/protocol"
)

// devicesPage has <face-devices> as the global devices, whose events are in heard, above the stage's <face-login>.
type devicesPage struct {
	widgetPage
	list deviceList
}

// openDevices sets the properties before the element is defined. They are JavaScript, and replace the working ones.
func openDevices(t testing.TB, browser *chromium.Browser, site accountSite, user, properties string) devicesPage {
	page := openWidgetPage(t, browser, site.URL)
	page.Do(chromedp.EmulateViewport(400, 900))
	page.exec(fmt.Sprintf(`
		window.post = async (route, body, signal) => {
			const response = await fetch("/app/" + route, { method: "POST", body: JSON.stringify({ user: devices.user, ...body }), signal });
			if (!response.ok) throw new Error(await response.text());
			return response.json();
		};
		window.devices = Object.assign(document.createElement("face-devices"), {
			server: "/api",
			user: %q,
			getDevices: ({ signal }) => post("devices", {}, signal),
			removeDevice: (id, { signal }) => post("remove", { id }, signal),
			%s
		});
		window.heard = [];
		devices.addEventListener("removed", ({ detail }) => heard.push("removed " + detail.device.label + (detail.current ? " here" : "")));
		devices.addEventListener("error", ({ detail }) => heard.push(detail.code));
		stage.holdTimeLimits();
		stage.useDrawnCamera();
		await stage.mount({ embedder: stage.drawnEmbedder, liveness: false, label: "Laptop", hidden: true });
		document.body.style.flexWrap = "wrap";
		document.body.prepend(devices);`, user, properties))
	return devicesPage{page, deviceList{page.Page}}
}

func (p devicesPage) heard() []string { return widgetValue[[]string](p.widgetPage, "heard") }

func (p devicesPage) look(t *testing.T, name string) {
	t.Helper()
	inspectLooks(t, p.Page, "devices-"+name, "face-devices")
}

func (p devicesPage) keysOf(user string) int {
	return widgetValue[int](p.widgetPage, fmt.Sprintf(`(await (await import("/sdk/client/index.js")).createClient({ server: "/api" }).credentials())
		.filter(({ user }) => user === %q).length`, user))
}

// failRoutes gives the handler the requests for these routes of the application.
func (s accountSite) failRoutes(t *testing.T, handle http.HandlerFunc, routes ...string) (repair func()) {
	return s.inject(t, func(w http.ResponseWriter, r *http.Request) bool {
		for _, route := range routes {
			if r.URL.Path == "/app/"+route {
				handle(w, r)
				return true
			}
		}
		return false
	})
}

func neverAnswer(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice that the browser has gone
	<-r.Context().Done()
}

func refuseWith(reason string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, reason, http.StatusForbidden) }
}

func TestWidgetDevices(t *testing.T) {
	site, browser := startAccountSite(t), chromium.Start(t)
	for name, test := range map[string]func(*testing.T, *chromium.Browser, accountSite){
		"this device":          testThisDevice,
		"double clicks":        testDevicesDoubleClicks,
		"keyboard":             testDevicesByKeyboard,
		"a list that fails":    testDevicesListFails,
		"a removal that fails": testDevicesRemovalFails,
		"another account":      testDevicesOfAnotherAccount,
		"wrong set-up":         testDevicesSetUpWrongly,
		"languages":            testDevicesLanguages,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser, site) })
	}
}

func testThisDevice(t *testing.T, browser *chromium.Browser, site accountSite) {
	page := openDevices(t, browser, site, "ada", "")
	page.list.waitFor("No devices yet")
	page.look(t, "empty")
	page.enroll("someone else")
	site.addDevices(t, "ada", "Phone")
	page.enroll("ada")
	page.list.waitFor("This device")
	assert.Regexp(t, `Phone\s+Active\s+Remove\s+Added .+\s+Not used yet\s+Laptop\s+This device\s+Active`, page.list.text())

	list, err := site.API.Admin.Credentials(t.Context(), protocol.UserRequest{User: "ada"})
	require.NoError(t, err)
	site.API.WearOut(t, list.Credentials[1].ID)
	page.list.press("remove", 1)
	require.Equal(t, "signed_in", page.signIn("ada"))
	require.True(t, widgetValue[bool](page.widgetPage, "stage.events.at(-1).detail.renewed"))
	page.list.waitFor("Last used")
	assert.Contains(t, page.list.text(), "stop working in this browser", "the question outlives a renewal")
	assert.Equal(t, "keep", page.list.focused())
	page.look(t, "confirm")

	site.failRoutes(t, dropConnection, "devices")
	page.list.press("confirm", 0)
	page.list.waitFor("may be out of date")
	assert.Contains(t, page.list.text(), "Removed Laptop", "a failed refresh does not hide the result")
	assert.Equal(t, []string{"Phone"}, page.list.names())
	assert.Equal(t, []string{"callback_failed", "removed Laptop here"}, page.heard())
	assert.Equal(t, []string{"Phone"}, site.labelsOf(t, "ada"))
	assert.Equal(t, 1, page.keysOf("ada"), "the keys wait for a list")
	page.look(t, "removed-stale")

	site.failRoutes(t, nil)
	page.exec(`await devices.refresh()`)
	assert.Zero(t, page.keysOf("ada"))
	assert.Equal(t, 1, page.keysOf("someone else"))
	assert.Len(t, page.heard(), 2)
	page.enroll("ada")
	page.list.waitFor("This device")
	assert.NotContains(t, page.list.text(), "Removed", "of a device that is on the list again")
}

func testDevicesDoubleClicks(t *testing.T, browser *chromium.Browser, site accountSite) {
	site.addDevices(t, "bo", "A", "B", "C", "D")
	page := openDevices(t, browser, site, "bo", "")
	page.list.waitFor("Remove")
	// Whatever the layout, the worst button is put under the pointer between the two clicks.
	secondClickOn := func(part string, at screenPoint, count int64) {
		page.exec(fmt.Sprintf(`
			const button = [...devices.shadowRoot.querySelectorAll("[part=%s]")].find((each) => each.checkVisibility());
			const { x, y, width, height } = button.getBoundingClientRect();
			devices.style.translate = (%f - x - width / 2) + "px " + (%f - y - height / 2) + "px";`, part, at.X, at.Y))
		clickAt(page.Page, at, count)
		page.exec(`devices.style.translate = ""`)
	}
	// However busy the machine is, the clicks seem to come at once.
	page.exec(`Object.defineProperty(MouseEvent.prototype, "timeStamp", { value: 0 })`)
	for i, count := range []int64{2, 1} {
		at := page.list.find("remove", 0)
		page.list.press("remove", 0)
		secondClickOn("confirm", at, count)
		require.Contains(t, page.list.text(), "?", "the question still stands")

		at = page.list.find("confirm", 0)
		page.list.press("confirm", 0)
		page.list.waitFor("Removed")
		secondClickOn("remove", at, count)
		assert.NotContains(t, page.list.text(), "?")
		assert.Len(t, site.labelsOf(t, "bo"), 3-i)
	}
	assert.Equal(t, []string{"removed A", "removed B"}, page.heard())
}

func testDevicesByKeyboard(t *testing.T, browser *chromium.Browser, site accountSite) {
	const markup = `<img src=x>$& {name}`
	site.addDevices(t, "cy", markup, "")
	page := openDevices(t, browser, site, "cy", "")
	page.list.waitFor("Unnamed device")
	keys := func(keys string) { page.Do(chromedp.KeyEvent(keys)) }
	assert.Regexp(t, `^button: Remove Unnamed device \(Added .*Not used yet\)$`, page.Accessible("button")[1])

	keys(kb.Tab + kb.Enter)
	assert.Contains(t, page.list.text(), "Remove "+markup+"?")
	assert.Equal(t, "keep", page.list.focused())
	keys(kb.Enter)
	assert.Equal(t, "remove", page.list.focused(), "a second Enter keeps the device")
	keys(kb.Enter + kb.Escape)
	assert.Equal(t, "remove", page.list.focused())
	page.exec(`await devices.refresh()`)
	assert.Equal(t, "remove", page.list.focused(), "a refresh leaves the focus alone")
	require.Len(t, site.labelsOf(t, "cy"), 2)

	keys(kb.Enter + kb.Tab + kb.Enter + kb.Enter)
	page.list.waitFor("Removed " + markup)
	assert.Equal(t, "outcome", page.list.focused())
	assert.Equal(t, []string{"removed " + markup}, page.heard())
	assert.Empty(t, page.Errors())
	page.look(t, "removed")
}

func testDevicesListFails(t *testing.T, browser *chromium.Browser, site accountSite) {
	site.addDevices(t, "di", "Phone")
	site.failRoutes(t, neverAnswer, "devices")
	page := openDevices(t, browser, site, "di", "")
	page.list.waitFor("Loading your devices")
	page.look(t, "loading")
	page.exec(`await stage.pass(15)`)
	page.list.waitFor("didn’t load")
	assert.NotContains(t, page.list.text(), "No devices")

	site.failRoutes(t, refuseWith("Sign in again to see <b>this</b>."), "devices")
	page.list.press("refresh", 0)
	page.list.waitFor("Sign in again to see <b>this</b>.")
	page.look(t, "list-failed")

	repair := site.failRoutes(t, dropConnection, "devices")
	page.list.press("refresh", 0)
	page.list.waitFor("didn’t answer")
	assert.NotContains(t, page.list.text(), "fetch")
	repair()
	page.list.press("refresh", 0)
	page.list.waitFor("Phone")
	assert.Equal(t, "card", page.list.focused(), "the focus stays in the element when its button goes")
	assert.Equal(t, []string{"timeout", "callback_failed", "callback_failed"}, page.heard())
}

func testDevicesRemovalFails(t *testing.T, browser *chromium.Browser, site accountSite) {
	page := openDevices(t, browser, site, "ed", "")
	page.enroll("ed")
	page.list.waitFor("This device")

	site.failRoutes(t, refuseWith("Enter your password first."), "remove")
	page.list.removeFirst()
	page.list.waitFor("Couldn’t remove Laptop")
	assert.Contains(t, page.list.text(), "Enter your password first.")
	page.look(t, "refused")

	page.exec(`window.working = devices.removeDevice; devices.removeDevice = () => fetch("/app/remove", { method: "POST" })`)
	page.list.removeFirst()
	page.list.waitFor("Laptop is still on the list")
	page.look(t, "still-listed")

	page.exec(`devices.removeDevice = () => {}`)
	page.list.removeFirst()
	page.list.waitFor("Laptop is still on the list")
	assert.Equal(t, 1, page.keysOf("ed"), "a callback that did nothing costs no keys")
	assert.NotContains(t, page.heard(), "removed Laptop here")
	page.exec(`devices.removeDevice = working`)

	// The server carries it out, but nothing comes back any more.
	repair := site.failRoutes(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/app/remove" {
			dropConnection(w, r)
		}
		site.Mux.ServeHTTP(httptest.NewRecorder(), r)
		neverAnswer(w, r)
	}, "remove", "devices")
	page.list.removeFirst()
	page.list.waitFor("Removing Laptop")
	page.look(t, "removing")
	require.Eventually(t, func() bool { return site.labelsOf(t, "ed") == nil }, demoPatience, demoPoll)
	page.exec(`await stage.pass(15)`)
	page.list.waitFor("may be out of date")
	assert.Contains(t, page.list.text(), "can’t tell whether Laptop was removed")
	assert.Equal(t, 1, page.keysOf("ed"), "the keys stay until the device is known to be gone")
	assert.NotContains(t, page.heard(), "removed Laptop here")
	page.look(t, "unknown")

	repair()
	page.list.press("refresh", 0)
	page.Wait(`heard.includes("removed Laptop here")`)
	assert.Contains(t, page.list.text(), "Removed Laptop")
	assert.Zero(t, page.keysOf("ed"))
}

func testDevicesOfAnotherAccount(t *testing.T, browser *chromium.Browser, site accountSite) {
	site.addDevices(t, "fay", "Fay’s phone", "Fay’s tablet")
	site.addDevices(t, "gil", "Gil’s phone")
	page := openDevices(t, browser, site, "fay", `removeDevice: () => new Promise((resolve) => { window.answer = resolve }),`)
	page.list.waitFor("Fay’s phone")
	page.list.removeFirst()
	assert.Empty(t, widgetValue[[]string](page.widgetPage, `(devices.user = "gil", [...devices.shadowRoot.querySelectorAll("li")].map(String))`))
	page.list.waitFor("Gil’s phone")
	page.exec(`answer()`)
	page.Wait(`heard.length > 0`)
	assert.NotContains(t, page.list.text(), "Fay")

	page.exec(`
		const working = devices.getDevices, late = Promise.withResolvers();
		const ofFay = await post("devices", { user: "fay" });
		Object.assign(devices, { user: "fay", getDevices: () => late.promise });
		await new Promise((resolve) => setTimeout(resolve));
		await Object.assign(devices, { user: "gil", getDevices: working }).refresh();
		late.resolve(ofFay);
		await new Promise((resolve) => setTimeout(resolve, 200));`)
	assert.Equal(t, []string{"Gil’s phone"}, page.list.names(), "a late list is dropped")
}

func testDevicesSetUpWrongly(t *testing.T, browser *chromium.Browser, site accountSite) {
	site.addDevices(t, "hal", "Phone")
	page := openDevices(t, browser, site, "hal", `getDevices: undefined, removeDevice: undefined,`)
	page.list.waitFor("Loading")
	page.exec(`await stage.pass(15)`)
	page.list.waitFor("didn’t load")
	page.exec(`
		for (const answer of [{ data: [] }, [null], [{ id: "x" }]]) await Object.assign(devices, { getDevices: () => answer }).refresh();
		await Object.assign(devices, { getDevices: () => post("devices"), server: undefined }).refresh();`)
	assert.Equal(t, strings.Fields(strings.Repeat("invalid_argument ", 5)), page.heard())

	page.exec(`indexedDB.open = () => { throw new DOMException("", "SecurityError") }; devices.server = "/api"`)
	page.list.waitFor("Phone")
	assert.Empty(t, page.Accessible("button"), "without removeDevice")
}

func testDevicesLanguages(t *testing.T, browser *chromium.Browser, site accountSite) {
	page := openDevices(t, browser, site, "ivy", `
		getDevices: () => ["active", "waiting", "disabled", "retired"].map((status, i) => ({
			id: status, status, label: ["Chrome on Windows", "هاتف ليلى", "W".repeat(64), ""][i],
			createdAt: Date.UTC(2026, 9, 15, 12), lastUsedAt: i ? undefined : Date.UTC(2026, 11, 15, 12),
		})),`)
	page.list.waitFor("Oct 15, 2026")
	page.look(t, "list")
	page.list.press("remove", 0)
	scripts := len(page.Requests())
	texts := map[string]bool{page.list.text(): true}
	for _, language := range strings.Fields("ar de es fr hi id ja pt ru tr zh") {
		page.exec(fmt.Sprintf(`devices.lang = %q`, language))
		page.Wait(fmt.Sprintf(`%s.querySelector("[part=card]").lang === %q`, devicesRoot, language))
		assert.Contains(t, widgetValue[string](page.widgetPage, devicesRoot+`.querySelector("[part=confirmation]").innerText`), "Chrome on Windows")
		assert.NotRegexp(t, `[{}]|Remove\b|Added|Oct 15`, page.list.text())
		assert.Equal(t, language == "ar", widgetValue[bool](page.widgetPage, devicesRoot+`.querySelector("li").matches(":dir(rtl)")`))
		texts[page.list.text()] = true
		if language == "ar" || language == "de" || language == "ru" {
			page.look(t, language)
		}
	}
	assert.Len(t, texts, 12)
	assert.Len(t, page.Requests(), scripts+11, "each language is one file, loaded when it is needed")
	page.exec(`devices.strings = { "button.keep": "Own words" }`)
	page.list.waitFor("Own words")
}
