package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/protocol"
)

func TestWidgetByKeyboard(t *testing.T) {
	site := startWidgetSite(t)
	page := openDrawnWidget(t, chromium.Start(t), site.URL)
	page.exec(`stage.element.append("I agree that this site may keep a protected template of my face.");
		Object.assign(stage.element, { mode: "enroll", user: "ada", label: "Laptop" })`)
	page.snapshot()
	assert.Equal(t, []string{
		"group: Face sign-in", "status: ",
		"button: Start the camera (I agree that this site may keep a protected template of my face.)",
	}, page.Accessible("group", "status", "button", "progressbar", "image", "Video"))
	assert.Zero(t, widgetValue[int](page, "stage.cameras().opened"), "the camera waits for a gesture")

	assert.Empty(t, page.Axe("face-login"))

	page.exec("stage.scene.obeys = false")
	page.Do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
	page.Wait("stage.prompted()")
	assert.Regexp(t, "^(Turn your head to the (left|right)|Tilt your head (up|down))$", widgetValue[string](page, `stage.element.shadowRoot.querySelector("[role=status] p").textContent`))
	assert.Equal(t, "33", widgetValue[string](page, `stage.part("progress").ariaValueNow`))
	assert.ElementsMatch(t, []string{"progressbar: Progress", "button: Cancel", "button: Go on without face sign-in"}, page.Accessible("button", "progressbar", "image", "Video"))
	page.snapshot()
	page.Do(chromedp.KeyEvent(kb.Escape))
	page.waitFor("enroll")
	page.requireCameraOff()

	page.exec("stage.scene.obeys = true")
	page.Do(chromedp.KeyEvent(kb.Enter))
	page.waitFor("enrolled")
	page.snapshot()
	assert.Equal(t, "enrolled", page.lastEvent().Type)
	assert.Equal(t, "Laptop", site.credentialOf(t, "ada").Label)

	page.exec(`stage.element.replaceChildren(); Object.assign(stage.element, { mode: "sign-in", user: undefined }); stage.events.length = 0`)
	page.snapshot()
	page.Do(chromedp.KeyEvent(kb.Enter))
	page.waitFor("signed_in")
	page.snapshot()
	page.requireCameraOff()
	assert.Subset(t, widgetValue[[]string](page, "stage.states()"), []string{"starting", "loading", "hold_still", "move_done", "sending"})

	event := page.lastEvent()
	require.Equal(t, "signed-in", event.Type)
	claims := jwt.MapClaims{}
	_, _, err := jwt.NewParser().ParseUnverified(event.Detail.Token, claims)
	require.NoError(t, err)
	assert.Equal(t, "ada", claims["sub"])
	assert.Equal(t, event.Detail.Nonce, claims["nonce"])

	assert.Empty(t, page.Errors())
	for _, request := range page.Requests() {
		assert.NotRegexp(t, heavyModelFiles, request.URL, "a replaced embedder must spare the download")
	}
}

func TestWidgetGuidance(t *testing.T) {
	site := startWidgetSite(t)
	page := openDrawnWidget(t, chromium.Start(t), site.URL, chromium.ColorScheme("dark"))
	page.enroll("ada")
	page.exec(`Object.assign(stage.scene, { obeys: false, avatars: [] }); stage.run({ mode: "sign-in", liveness: await stage.headTurn() })`)
	for _, step := range [][2]string{
		{"no_face", `avatars: []`},
		{"several_faces", `avatars: [{ yaw: 0, x: 220, scale: 0.7 }, { yaw: 0, x: 430, scale: 0.7 }]`},
		{"too_far", `avatars: [{ yaw: 0, x: 320, scale: 0.35 }]`},
		{"off_center", `avatars: [{ yaw: 0, x: 60, scale: 1 }]`},
		{"look_straight", `avatars: [{ yaw: 35, x: 320, scale: 1 }]`},
		{"too_dark", `light: 0.15, avatars: [{ yaw: 35, x: 320, scale: 1 }]`},
		{"turn_left", `light: 1, avatars: [{ yaw: 0, x: 320, scale: 1 }]`},
		{"turn_right", `avatars: [{ yaw: 35, x: 320, scale: 1 }]`},
	} {
		page.exec("Object.assign(stage.scene, {" + step[1] + "})")
		page.waitFor(step[0])
		page.snapshot()
	}
	for _, request := range page.Requests() {
		assert.NotContains(t, request.URL, protocol.PathSignIn, "guidance must spend no attempt")
	}
}

func TestWidgetSeveralUsers(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)> & "Bo"`
	site := startWidgetSite(t)
	page := openDrawnWidget(t, chromium.Start(t), site.URL)
	page.exec("stage.element.liveness = false")
	page.enroll("ada@example.com")
	page.exec("stage.scene.person = 2")
	page.enroll(markup)

	page.exec(`Object.assign(stage.element, { mode: "sign-in", user: undefined, nameOf: (user) => ({ "ada@example.com": "Ada" })[user] }); stage.part("button").focus()`)
	page.Do(chromedp.KeyEvent(kb.Enter))
	page.waitFor("choose_user")
	page.snapshot()
	assert.Equal(t, markup+"Ada", page.text("users"))
	assert.Equal(t, 2, widgetValue[int](page, "stage.cameras().opened"), "the choice comes before the camera")

	page.Do(chromedp.KeyEvent(kb.Enter))
	page.waitFor("signed_in")
	assert.Equal(t, markup, widgetValue[string](page, "stage.events.at(-1).detail.credential.user"))
	assert.True(t, widgetValue[bool](page, `stage.element.shadowRoot.activeElement === stage.part("button")`))
	assert.Zero(t, site.credentialOf(t, "ada@example.com").Failures, "a face is tried against one credential only")
	assert.Equal(t, "no_match", page.signIn("ada@example.com"))

	for range protocol.FailuresBeforeWait - 2 {
		page.signIn("ada@example.com")
	}
	require.Equal(t, "choose_user", page.run("user: undefined"))
	page.exec(`stage.part("user").dispatchEvent(new MouseEvent("click", { detail: 2 }))`)
	assert.Equal(t, "choose_user", widgetValue[string](page, "stage.element.state"), "the list appears under a double click")
	page.exec(`stage.part("users").lastChild.click()`)
	page.waitFor("wait")
	page.snapshot()
	page.exec(`stage.part("button").click()`)
	assert.Equal(t, "sign_in", widgetValue[string](page, "stage.element.state"), "one user's wait must not keep the others out")
}

func TestWidgetTakesOnePressAsOne(t *testing.T) {
	page := openDrawnWidget(t, chromium.Start(t), startWidgetSite(t).URL)
	page.exec(`stage.scene.obeys = false; stage.run({ mode: "enroll", user: "ada" }); stage.part("button").focus()`)
	page.Wait("stage.prompted()")
	chromium.Command(page.Page, input.DispatchKeyEvent, input.DispatchKeyEventParams{
		Type: "keyDown", Key: "Enter", Text: "\r", WindowsVirtualKeyCode: 13, AutoRepeat: new(true),
	})
	assert.Equal(t, 1, widgetValue[int](page, "stage.cameras().running"), "a held key")

	page.exec(`for (const detail of [1, 2]) stage.part("button").dispatchEvent(new MouseEvent("click", { detail }))`)
	assert.Equal(t, "enroll", widgetValue[string](page, "stage.element.state"), "a double click on Cancel")

	assert.Equal(t, "preparing", widgetValue[string](page, `[1, 1].map((detail) => {
		stage.part("button").dispatchEvent(new MouseEvent("click", { detail, clientX: 100 }));
		return stage.element.state;
	})[1]`), "two taps that the screen does not count as a double click")
}

func TestWidgetStopsTheCamera(t *testing.T) {
	site := startWidgetSite(t)
	page := openDrawnWidget(t, chromium.Start(t), site.URL)
	// So many checks that are left would bring a wait, under the default one.
	page.exec(`stage.scene.obeys = false; Object.assign(stage.element, { mode: "enroll", user: "ada", liveness: await stage.headTurn() })`)
	for cause, statements := range map[string]string{
		"cancel":       `stage.element.cancel()`,
		"its button":   `stage.part("button").click()`,
		"double mount": `stage.element.remove(); document.body.append(stage.element)`,
		"another user": `stage.element.user += "x"`,
		"leaving":      `dispatchEvent(new PageTransitionEvent("pagehide"))`,
		"a hidden tab": `Object.defineProperty(document, "hidden", { value: true, configurable: true });
			document.dispatchEvent(new Event("visibilitychange")); delete document.hidden`,
		"Escape elsewhere": `document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }))`,
		"being hidden":     `stage.element.hidden = true; await ended; stage.element.hidden = false`,
		"another element":  `const other = document.body.appendChild(document.createElement("face-login")); await other.start(); other.remove()`,
	} {
		t.Log(cause)
		page.exec("window.ended = stage.run(); stage.element.start()")
		page.Wait("stage.prompted()")
		require.Equal(t, 1, widgetValue[int](page, "stage.cameras().running"))
		page.exec(statements)
		page.requireCameraOff()
		assert.Equal(t, "enroll", widgetValue[string](page, "ended"))
		assert.Equal(t, "status", page.lastEvent().Type, "cancelling is no error")
	}

	opened := widgetValue[int](page, "stage.cameras().opened")
	page.exec(`stage.useDrawnCamera(() => new Promise((resolve) => (window.allow = resolve))); stage.run()`)
	page.Wait("window.allow")
	page.snapshot()
	page.exec("stage.element.cancel(); allow()")
	assert.Equal(t, opened+1, widgetValue[int](page, "stage.cameras().opened"))
	page.requireCameraOff()

	// No frame is looked at while the model loads, which on a slow link takes minutes.
	page.exec(`stage.useDrawnCamera(); stage.element.hidden = true;
		stage.run({ embedder: { ...stage.drawnEmbedder, load: () => new Promise(() => {}) } });
		stage.element.hidden = false`)
	page.waitFor("loading")
	page.exec(`await new Promise((resolve) => setTimeout(resolve, 250)); stage.element.style.visibility = "hidden"`)
	page.waitFor("enroll")
	page.requireCameraOff()

	page.exec(`Object.assign(stage.element, { style: "", embedder: stage.drawnEmbedder }); stage.scene.obeys = true; await import("/sdk/element/index.js?second-copy")`)
	page.enroll("ada")
	assert.Empty(t, page.Errors())
}

func TestWidgetReplacements(t *testing.T) {
	site := startWidgetSite(t)
	page := openWidgetPage(t, chromium.Start(t), site.URL)
	page.exec(`stage.useDrawnCamera();
		await stage.mount({
			mode: "enroll", user: "ada", embedder: stage.drawnEmbedder,
			strings: { enroll: "<b>Einrichten</b>", custom_blink: "Bitte blinzeln" },
			liveness: () => () => ({ prompt: "custom_blink", progress: window.blinked ? 1 : 0 }),
		})`)
	assert.Equal(t, "<b>Einrichten</b>", page.text("title"))
	assert.Equal(t, "Start the camera", page.text("button"))

	page.exec("stage.run()")
	page.waitFor("custom_blink")
	assert.Equal(t, "Bitte blinzeln", page.text("title"))
	page.exec("window.blinked = true")
	page.waitFor("enrolled")
}

func TestWidgetImportsOnAServer(t *testing.T) {
	script := `const before = Object.keys(globalThis).length;
		const { FaceLogin } = await import(process.argv[1]);
		console.log(typeof FaceLogin, Object.keys(globalThis).length - before)`
	output := webtest.Run(t, ".", "node", "--input-type=module", "--eval", script, filepath.Join(webtest.Dist(t), "element", "index.js"))
	assert.Equal(t, "function 0", strings.TrimSpace(output))
}
