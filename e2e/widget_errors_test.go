package e2e

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/protocol"
)

// requireError checks that a ceremony ended in a state, with an error event of the same name.
func (p widgetPage) requireError(want, state string) {
	p.tb.Helper()
	event := p.lastEvent()
	require.Equal(p.tb, []string{want, "error", want}, []string{state, event.Type, event.Detail.Code}, event.Detail.Message)
	p.snapshot()
}

func TestWidgetRefusals(t *testing.T) {
	site := startWidgetSite(t)
	page := openDrawnWidget(t, chromium.Start(t), site.URL)
	toldAtOnce := func(state string) {
		t.Helper()
		opened := widgetValue[int](page, "stage.cameras().opened")
		page.requireError(state, page.signIn("ada"))
		assert.Equal(t, opened, widgetValue[int](page, "stage.cameras().opened"), "the camera must stay off")
	}
	toldAtOnce("not_enrolled")

	page.exec("stage.element.liveness = false")
	page.enroll("ada")
	page.exec("stage.scene.person = 2")
	for refusals := range 4 {
		page.requireError("no_match", page.signIn("ada"))
		assert.Equal(t, refusals > 0, strings.Contains(page.text("advice"), "Another way"))
	}
	require.Equal(t, "wait", page.signIn("ada"))
	toldAtOnce("wait")
	assert.Equal(t, 5, site.credentialOf(t, "ada").LifetimeFailures, "asking counts as no attempt")
	assert.Regexp(t, `^Try again in \d\d? seconds$`, page.text("button"))
	assert.Regexp(t, `^button: Try again in (30|15) seconds$`, page.Accessible("button")[0], "it must not be spoken each second")
	page.exec(`stage.part("button").click()`)
	assert.Equal(t, "wait", widgetValue[string](page, "stage.element.state"))
	page.exec(`const now = Date.now; Date.now = () => now() + 31_000`)
	page.Wait(`stage.part("button").textContent === "Try again"`)

	for range 4 {
		site.skipWait()
		require.Equal(t, "wait", page.signIn("ada"))
	}
	assert.Contains(t, page.text("help"), "will soon lock")
	site.skipWait()
	page.requireError("disabled", page.signIn("ada"))
	toldAtOnce("disabled")

	page.enroll("ada")
	_, err := site.API.Admin.Revoke(t.Context(), protocol.RevokeRequest{User: "ada", Credential: site.credentialOf(t, "ada").ID})
	require.NoError(t, err)
	toldAtOnce("revoked")
}

func TestWidgetFailures(t *testing.T) {
	site := startWidgetSite(t)
	browser := chromium.Start(t, chromedp.Flag("use-fake-device-for-media-stream", true), chromedp.Flag("deny-permission-prompts", true))
	openDrawnWidget(t, browser, site.URL).enroll("ada")

	const refuseCamera = `const refuse = (name) => stage.useDrawnCamera(() => Promise.reject(new DOMException("", name)));`
	for _, failure := range []struct{ state, setup string }{
		{"camera_missing", refuseCamera + `refuse("NotFoundError")`},
		{"camera_busy", refuseCamera + `refuse("NotReadableError")`},
		{"camera_frozen", `Object.assign(stage.scene, { frozen: true, obeys: false })`},
		{"canvas_blocked", `CanvasRenderingContext2D.prototype.getImageData = (x, y, ...size) => new ImageData(...size)`},
		{"timeout", `stage.scene.avatars = []; stage.element.timeout = 0.5`},
		{"model_faulty", `stage.element.embedder = { ...stage.drawnEmbedder, embed: async () => new Float32Array(128).fill(1) }`},
		{"unsupported_browser", `delete AbortSignal.any; delete Element.prototype.checkVisibility`}, // as in Safari 17.3
		{"asset_not_found", `stage.element.assets = "/elsewhere/"`},
	} {
		t.Run(failure.state, func(t *testing.T) {
			page := openDrawnWidget(t, browser, site.URL)
			page.exec(failure.setup)
			page.requireError(failure.state, page.signIn("ada"))
		})
	}
	t.Run("liveness_failed", func(t *testing.T) {
		page := openDrawnWidget(t, browser, site.URL)
		page.exec(`stage.scene.obeys = false; stage.element.addEventListener("status", () => {
			if (stage.prompted()) performance.now = () => 1e9;
		})`)
		page.requireError("liveness_failed", page.signIn("ada"))
	})
	t.Run("unplugged", func(t *testing.T) {
		page := openDrawnWidget(t, browser, site.URL)
		page.exec(`stage.element.addEventListener("status", ({ detail }) => {
			if (detail.state === "hold_still") stage.part("video").srcObject.getTracks()[0].stop();
		})`)
		page.requireError("camera_missing", page.signIn("ada"))
	})
	t.Run("camera_denied", func(t *testing.T) {
		page := openWidgetPage(t, browser, site.URL)
		page.exec("await stage.mount({ embedder: stage.drawnEmbedder })")
		page.requireError("camera_denied", page.signIn("ada"))
	})
	t.Run("insecure_context", func(t *testing.T) {
		page := openDrawnWidget(t, browser, strings.Replace(site.URL, "127.0.0.1", "app.test", 1))
		page.requireError("insecure_context", page.signIn("ada"))
	})
	t.Run("wasm_blocked", func(t *testing.T) {
		site.Mux.HandleFunc("/no-wasm", webtest.EmptyPage("default-src 'self'"))
		page := openDrawnWidget(t, browser, site.URL+"/no-wasm")
		page.requireError("wasm_blocked", page.run(`user: "ada"`))
		for _, model := range []string{"faceApiEmbedder", "defaultEmbedder"} {
			if model == "defaultEmbedder" {
				webtest.NeedWeights(t)
			}
			assert.Equal(t, "wasm_blocked", widgetValue[string](page, `(await import("/sdk/camera/index.js")).`+model+`().load(() => {}).catch(({ code }) => code)`))
		}
	})
	t.Run("offline", func(t *testing.T) {
		page := openDrawnWidget(t, browser, site.URL)
		repair := site.inject(t, func(_ http.ResponseWriter, r *http.Request) bool {
			if strings.HasPrefix(r.URL.Path, "/api/") {
				panic(http.ErrAbortHandler)
			}
			return false
		})
		page.requireError("offline", page.signIn("ada"))
		repair()
		assert.Equal(t, "signed_in", page.signIn("ada"))
	})
	t.Run("mistakes of the page", func(t *testing.T) {
		for properties, cause := range map[string]string{
			`server: undefined`:   "server attribute",
			`mode: "enrol"`:       "mode must be",
			`timeout: "soon"`:     "timeout must be",
			`getNonce: undefined`: "getNonce to a function",
			`getNonce: () => Promise.reject(new TypeError("down"))`: "getNonce failed: TypeError: down",
		} {
			page := openDrawnWidget(t, browser, site.URL)
			assert.Equal(t, "failed", page.run("%s", properties))
			assert.Contains(t, page.lastEvent().Detail.Message, cause)
			assert.Zero(t, widgetValue[int](page, "stage.cameras().opened"))
			page.snapshot()
		}
	})
	assert.Zero(t, site.credentialOf(t, "ada").LifetimeFailures, "none of these spends an attempt")
}

// The real model, before the drawn camera.
func TestWidgetLoadsTheModel(t *testing.T) {
	webtest.NeedWeights(t)
	site := startWidgetSite(t)
	browser := chromium.Start(t)
	open := func() widgetPage {
		page := openDrawnWidget(t, browser, site.URL)
		page.exec(`stage.scene.avatars = []; Object.assign(stage.element, { mode: "enroll", user: "ada", embedder: undefined, timeout: 1 })`)
		return page
	}

	page := open()
	page.exec(`await new Promise((resolve) => new IntersectionObserver(resolve).observe(stage.element)); await fetch("/stage.js")`)
	assert.Empty(t, widgetValue[[]any](page, "await indexedDB.databases()"), "a look at the page stores nothing")
	for _, request := range page.Requests() {
		assert.NotRegexp(t, "/faceveil/|"+heavyModelFiles, request.URL, "nothing heavy loads before the start")
	}
	repair := site.inject(t, func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, ".bin") {
			return false
		}
		w.Header().Set("Cache-Control", "max-age=3600")
		webtest.EmptyPage(webtest.CSP)(w, r)
		return true
	})
	page.requireError("asset_not_found", page.run(""))
	repair()

	var mu sync.Mutex
	var modelBytes int
	site.inject(t, func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.URL.Path, "/faceveil/") {
			return false
		}
		w.Header().Set("Content-Type", "text/plain")
		mu.Lock()
		defer mu.Unlock()
		site.Mux.ServeHTTP(countingWriter{w, &modelBytes}, r)
		return true
	})
	sent := func() int {
		mu.Lock()
		defer mu.Unlock()
		return modelBytes
	}
	page.requireError("timeout", page.run(""))
	assert.Contains(t, widgetValue[[]string](page, "stage.states()"), "no_face")
	assert.True(t, widgetValue[bool](page, `stage.events.some(({ detail }) => detail.state === "loading" && detail.progress > 0)`))
	first := sent()
	require.Greater(t, first, 11_000_000)

	later := open()
	later.requireError("timeout", later.run(""))
	assert.Empty(t, later.Errors())
	assert.Equal(t, first, sent(), "a later visit uses the cache")

	total, counted := 0, map[string]bool{"/stage.js": true, "/grant": true}
	for _, request := range later.Requests() {
		address, err := url.Parse(request.URL)
		require.NoError(t, err)
		require.Equal(t, site.URL, address.Scheme+"://"+address.Host, "no request goes to a third party")
		assert.NotRegexp(t, "face-api|/networks-", request.URL)
		if !counted[address.Path] {
			counted[address.Path] = true
			total += compressedDownload(t, request.URL)
		}
	}
	t.Logf("first download: %d bytes with gzip", total)
	assert.LessOrEqual(t, total, 12_500_000)
	manual.Says(t, "face-model.md", "start: %.1f MB with gzip", float64(total)/1e6)

	later.exec(`stage.scene.avatars = [{ yaw: 0, x: 320, scale: 1 }]; Object.assign(stage.element, { liveness: false, timeout: 80 })`)
	later.enroll("ada")
	assert.Equal(t, "signed_in", later.signIn("ada"))
}

type countingWriter struct {
	http.ResponseWriter
	count *int
}

func (w countingWriter) Write(data []byte) (int, error) {
	*w.count += len(data)
	return w.ResponseWriter.Write(data)
}

func compressedDownload(t *testing.T, address string) int {
	t.Helper()
	response, err := http.Get(address)
	require.NoError(t, err)
	defer response.Body.Close()
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = io.Copy(writer, response.Body)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return packed.Len()
}
