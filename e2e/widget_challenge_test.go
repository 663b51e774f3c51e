package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/server"
)

// pageEngine matches the script that runs the model on the page's own thread.
const pageEngine = `/engine-\w+\.js`

func servePhotos(tb testing.TB, mux *http.ServeMux, archives ...string) (folder string) {
	tb.Helper()
	folder = tb.TempDir()
	for _, archive := range archives {
		webtest.Run(tb, folder, "tar", "xf", realdata.Path(tb, archive))
	}
	mux.Handle("/photos/", http.StripPrefix("/photos/", http.FileServer(http.Dir(folder))))
	return folder
}

// openStillsWidget mounts the element with nothing replaced, before real stills that follow its prompts.
func openStillsWidget(tb testing.TB, site *widgetSite) widgetPage {
	tb.Helper()
	servePhotos(tb, site.Mux, "head-poses.tar", "head-tilts.tar")
	page := openWidgetPage(tb, chromium.Start(tb), site.URL)
	page.exec(`await stage.useStillsCamera("person01-a"); await stage.mount({ timeout: 80 })`)
	return page
}

// The rates are measured by web/src/trials. This shows that the same check works in real time, in its worker.
func TestWidgetRealChallenge(t *testing.T) {
	webtest.NeedWeights(t)
	page := openStillsWidget(t, startWidgetSite(t))
	page.enroll("ada")
	page.exec(`await stage.useStillsCamera("person01-b")`)
	assert.Equal(t, "signed_in", page.signIn("ada"), page.lastEvent())
	page.exec("stage.scene.light = 0.4")
	assert.Equal(t, "signed_in", page.signIn("ada"), page.lastEvent())
	page.exec(`stage.scene.light = 1; await stage.useStillsCamera("person02-b")`)
	assert.Equal(t, "no_match", page.signIn("ada"), page.lastEvent())
	for _, request := range page.Requests() {
		assert.NotRegexp(t, pageEngine, request.URL)
	}
	assert.Equal(t, 4, assertOnlyProtocol(t, page.Requests(), widgetValue[string](page, "origin")))
}

// Those who enrolled under the older model pass the same check with its landmarks, until they are renewed.
func TestWidgetRealChallengeWithTheOlderModel(t *testing.T) {
	site := startWidgetPages(t)
	site.startAPI(server.Config{Policies: servertest.Builtin(t, "face-api")})
	page := openStillsWidget(t, site)
	page.enroll("ada")
	assert.Equal(t, "signed_in", page.signIn("ada"), page.lastEvent())
}

func TestWidgetRunsWithoutItsWorker(t *testing.T) {
	webtest.NeedWeights(t)
	site := startWidgetSite(t)
	site.inject(t, func(w http.ResponseWriter, r *http.Request) bool {
		missing := strings.HasPrefix(r.URL.Path, "/faceveil/camera-")
		if missing {
			http.NotFound(w, r)
		}
		return missing
	})
	page := openDrawnWidget(t, chromium.Start(t), site.URL)
	page.exec("Object.assign(stage.element, { embedder: undefined, liveness: false })")
	page.enroll("ada")
	var scripts string
	for _, request := range page.Requests() {
		scripts += request.URL
	}
	assert.Regexp(t, pageEngine, scripts)
}

func TestWidgetReplacesADeadWorker(t *testing.T) {
	webtest.NeedWeights(t)
	page := openDrawnWidget(t, chromium.Start(t), startWidgetSite(t).URL)
	page.exec(`window.Worker = class extends Worker {
			postMessage(message) {
				const hold = message.path?.[0] === "openNetwork" && !window.worker;
				if (hold) Object.assign(window, { worker: this, release: () => super.postMessage(message) });
				else super.postMessage(message);
			}
		};
		await (await import("/sdk/client/index.js")).createClient({ server: "/api" }).preload();
		stage.holdTimeLimits();
		window.ended = stage.run({ mode: "enroll", user: "ada", embedder: undefined, liveness: false })`)
	page.Wait(`window.release && stage.element.state === "loading"`)
	require.Equal(t, "enrolled", page.end("await stage.pass(60); release()"), "a worker that is slow to open is waited for")

	page.exec(`stage.element.addEventListener("status", ({ detail }) => detail.state === "hold_still" && worker.terminate());
		window.ended = stage.run({ mode: "sign-in" })`)
	page.waitFor("hold_still")
	page.requireError("failed", page.end(`while (stage.element.state === "hold_still") await stage.pass(20).then(() => new Promise((resolve) => setTimeout(resolve, 50)))`))
	page.requireCameraOff()
	assert.Equal(t, "signed_in", page.signIn("ada"))
}

func TestWidgetCountsFailedChecks(t *testing.T) {
	const wrongMoves = `stage.scene.instead = { turn_left: "look_up", turn_right: "look_down", look_up: "turn_left", look_down: "turn_right" }`
	site := startWidgetSite(t)
	browser := chromium.Start(t)
	page := openDrawnWidget(t, browser, site.URL)
	page.enroll("ada")
	page.exec(wrongMoves)
	page.requireError("liveness_failed", page.signIn("ada"))
	assert.Equal(t, "wrong_move", page.lastEvent().Detail.Hint)
	assert.Equal(t, "That was the wrong move", page.text("title"))

	page.exec("stage.scene.obeys = false")
	for range 3 {
		page.exec("stage.run()")
		page.Wait("stage.prompted()")
		page.exec("stage.element.cancel()")
	}
	page.exec("stage.scene.obeys = true")
	require.Equal(t, "wait", page.signIn("ada"), "leaving a prompt counts as a failure")

	page = openDrawnWidget(t, browser, site.URL)
	page.requireError("wait", page.signIn("ada"))
	assert.Zero(t, widgetValue[int](page, "stage.cameras().opened"), "another tab waits too, with the camera off")
	page.exec(`const now = Date.now; Date.now = () => now() + 31_000`)
	assert.Equal(t, "signed_in", page.signIn("ada"))
	page.exec(wrongMoves)
	assert.Equal(t, "liveness_failed", page.signIn("ada"), "a sign-in clears the count")
	assert.Zero(t, site.credentialOf(t, "ada").LifetimeFailures)

	page.exec(`const { FaceveilError } = await import("/sdk/client/index.js");
		await stage.run({ getNonce: () => Promise.reject(new FaceveilError("wait", "", { retryAfter: 30_750 })) })`)
	assert.Regexp(t, `^Try again in 9 hours$`, page.text("button"))
}

func TestWidgetOffersAnotherWay(t *testing.T) {
	page := openDrawnWidget(t, chromium.Start(t), startWidgetSite(t).URL)
	page.exec(`stage.scene.obeys = false; stage.run({ mode: "enroll", user: "ada" })`)
	page.Wait("stage.prompted()")
	page.exec(`stage.part("other-way").click()`)
	page.requireCameraOff()
	assert.Equal(t, []string{"enroll", "other-way"}, []string{widgetValue[string](page, "stage.element.state"), page.lastEvent().Type})

	page.exec("stage.element.liveness = false")
	page.enroll("ada")
	page.exec(`stage.run({ mode: "sign-in", liveness: undefined }); stage.part("button").focus()`)
	page.Wait("stage.prompted()")
	assert.Equal(t, "Sign in another way", page.text("other-way"))
	page.Do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
	page.waitFor("other_way")
	page.requireCameraOff()
	page.snapshot()
	assert.Equal(t, "other-way", page.lastEvent().Type)
	assert.True(t, widgetValue[bool](page, `stage.element.shadowRoot.activeElement === stage.part("button")`), "the focus is not lost")
}

func TestWidgetKeepsTheLastHint(t *testing.T) {
	page := openDrawnWidget(t, chromium.Start(t), startWidgetSite(t).URL)
	page.exec(`stage.scene.obeys = false; Object.assign(stage.element, { mode: "enroll", user: "ada", timeout: 2 })`)
	for _, scene := range []struct{ hint, title, setup string }{
		{"too_dark", "dark", `light: 0.1`},
		{"off_center", "middle", `light: 1, avatars: [{ yaw: 0, x: 60, scale: 1 }]`},
		{"several_faces", "One face", `avatars: [{ yaw: 0, x: 220, scale: 0.7 }, { yaw: 0, x: 430, scale: 0.7 }]`},
	} {
		page.exec("Object.assign(stage.scene, {" + scene.setup + "})")
		page.requireError("timeout", page.run(""))
		assert.Equal(t, scene.hint, page.lastEvent().Detail.Hint)
		assert.Contains(t, page.text("title"), scene.title)
		assert.NotContains(t, page.text("message"), "online")
	}
}

// The time runs from the frame that completes the last move.
func BenchmarkWidgetTurnToToken(b *testing.B) {
	webtest.NeedWeights(b)
	page := openStillsWidget(b, startWidgetSite(b))
	page.enroll("ada")
	page.exec(`const read = CanvasRenderingContext2D.prototype.getImageData;
		CanvasRenderingContext2D.prototype.getImageData = function (...area) {
			window.lastFrameAt = performance.now();
			return read.apply(this, area);
		}`)
	var times []float64
	for b.Loop() {
		require.Equal(b, "signed_in", page.signIn("ada"))
		times = append(times, widgetValue[float64](page, "stage.events.at(-1).at - lastFrameAt"))
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)-1], "worst-ms")
}
