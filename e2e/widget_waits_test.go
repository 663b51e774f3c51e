package e2e

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/webtest"
)

const noAnswer = "The site didn’t answer in time"

// hang leaves requests unanswered whose path has the part, and returns a function that waits for the first.
func (s *widgetSite) hang(t *testing.T, part string) (await func()) {
	var reached atomic.Bool
	s.inject(t, func(_ http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, part) {
			return false
		}
		_, _ = io.Copy(io.Discard, r.Body)
		reached.Store(true)
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
		panic(http.ErrAbortHandler)
	})
	return func() { require.Eventually(t, reached.Load, time.Minute, 10*time.Millisecond) }
}

func TestWidgetEndsEveryWait(t *testing.T) {
	const never = `() => new Promise(() => (window.reached = true))`
	site := startWidgetSite(t)
	browser := chromium.Start(t)
	first := openDrawnWidget(t, browser, site.URL)
	first.exec("stage.element.liveness = false")
	first.enroll("ada")

	for name, wait := range map[string]struct {
		setup, path, during, seconds, title string
	}{
		"getNonce":     {setup: "element.getNonce = " + never, during: "preparing", seconds: "15", title: noAnswer},
		"getGrant":     {setup: `element.mode = "enroll"; element.getGrant = ` + never, during: "preparing", seconds: "15", title: noAnswer},
		"profiles":     {setup: `element.mode = "enroll"`, path: "/v1/profiles", during: "preparing", seconds: "15", title: noAnswer},
		"challenge":    {path: "/v1/challenge", during: "preparing", seconds: "15", title: noAnswer},
		"standing":     {path: "/v1/standing", during: "preparing", seconds: "15", title: noAnswer},
		"attempt":      {path: "/v1/sign-in", during: "sending", seconds: "15", title: noAnswer},
		"enrolment":    {setup: `element.mode = "enroll"; element.user = "bo"`, path: "/v1/enroll", during: "sending", seconds: "15", title: noAnswer},
		"module":       {path: "/faceveil.wasm", during: "preparing", seconds: "60", title: noAnswer},
		"storage":      {setup: "navigator.locks.request = " + never, during: "preparing", seconds: "90", title: noAnswer},
		"permission":   {setup: "stage.useDrawnCamera(" + never + ")", during: "starting", seconds: "120", title: "The camera didn’t start"},
		"weights":      {setup: "element.embedder = undefined", path: "/sface-", during: "loading", seconds: "30", title: "Loading has stalled"},
		"guidance":     {setup: "element.embedder = undefined; stage.scene.avatars = []", path: "/sface-", during: "no_face", seconds: "30", title: "Loading has stalled"},
		"own model":    {setup: "element.embedder = { ...stage.drawnEmbedder, load: " + never + " }", during: "loading", seconds: "120", title: "Loading has stalled"},
		"silent model": {setup: `element.embedder = { ...stage.drawnEmbedder, detect: (frame) => element.state === "hold_still" ? (` + never + `)() : stage.drawnEmbedder.detect(frame) }`, during: "hold_still", seconds: "110", title: "That took too long"},
	} {
		t.Run(name, func(t *testing.T) {
			if wait.path == "/sface-" {
				webtest.NeedWeights(t)
			}
			page := openDrawnWidget(t, browser, site.URL, chromium.NoCache())
			await := func() { page.Wait("window.reached") }
			if wait.path != "" {
				await = site.hang(t, wait.path)
			}
			page.exec(`const { element } = stage; stage.holdTimeLimits(); Object.assign(element, { user: "ada", liveness: false });` + wait.setup + `; window.ended = stage.run()`)
			await()
			page.waitFor(wait.during)
			if wait.during == "preparing" {
				assert.Equal(t, []string{"preparing"}, widgetValue[[]string](page, "stage.states()"))
				assert.Zero(t, widgetValue[int](page, "stage.cameras().opened"))
			}
			page.end("await stage.pass(" + wait.seconds + ")")
			assert.Equal(t, wait.title, page.text("title"), page.lastEvent())
			assert.Equal(t, []string{"error"}, page.outcomes())
			page.requireCameraOff()
		})
	}
}

func TestWidgetBlamesTheRightParty(t *testing.T) {
	site := startWidgetSite(t)
	page := openEnrolledWidget(t, site)
	stopped := func(http.ResponseWriter) { panic(http.ErrAbortHandler) }
	for _, answer := range []func(http.ResponseWriter){func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadGateway) }, stopped} {
		site.inject(t, func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasPrefix(r.URL.Path, "/api/") {
				return false
			}
			answer(w)
			return true
		})
		for _, mode := range []string{"enroll", "sign-in"} {
			page.run("mode: %q", mode)
			assert.Equal(t, "We can’t reach the service", page.text("title"))
			assert.NotContains(t, page.text("help"), "network")
		}
	}
	page.exec(`Object.defineProperty(navigator, "onLine", { value: false, configurable: true })`)
	page.run("")
	assert.Equal(t, "No connection", page.text("title"))

	page.exec("delete navigator.onLine")
	site.fault.Store(nil)
	assert.Equal(t, "refused", page.run(`getNonce() { throw new Error("Enter at least 1.00") }`))
	assert.Equal(t, "Enter at least 1.00", page.text("help"))
	assert.Equal(t, "refused", page.run(`mode: "enroll", getGrant: () => Promise.reject(new Error("Sign in again first"))`))
	assert.Equal(t, "Sign in again first", page.text("help"))
	assert.Equal(t, "failed", page.run(`getGrant: () => Promise.reject(new TypeError("Failed to fetch"))`))
	assert.NotContains(t, page.text("card"), "fetch")
	assert.Equal(t, 1, widgetValue[int](page, "stage.cameras().opened"), "only the first enrolment opened it")
}
