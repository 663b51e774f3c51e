package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/server"
)

// installExample builds a copy of examples/vite, outside the checkout, on the packed npm package.
func installExample(t *testing.T) string {
	app := t.TempDir()
	example := filepath.Join(webtest.Root(t), "examples", "vite")
	for _, folder := range []string{"src", "server"} {
		require.NoError(t, os.CopyFS(filepath.Join(app, folder), os.DirFS(filepath.Join(example, folder))))
	}
	for _, name := range []string{".npmrc", "package.json", "package-lock.json", "tsconfig.json", "index.html"} {
		webtest.CopyFile(t, filepath.Join(example, name), app)
	}
	webtest.Run(t, app, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", "--include=dev", "faceveil@file:"+webtest.Pack(t))
	webtest.Run(t, app, "npm", "run", "build")
	return app
}

// startNode runs a program that listens on PORT, and returns a proxy to it.
func startNode(t *testing.T, dir, program string, env ...string) http.Handler {
	port := webtest.FreePort(t)
	node := exec.Command("node", program)
	node.Dir = dir
	node.Env = append(append(os.Environ(), env...), "PORT="+port, "FACEVEIL_ADMIN_TOKEN="+servertest.AdminToken, "BETTER_AUTH_TELEMETRY=0", "NODE_ENV=development")
	webtest.Background(t, node)
	webtest.WaitForPort(t, port)
	return httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + port})
}

// twoOrigins is an application's origin, and a faceveil server behind a path prefix on another site.
type twoOrigins struct {
	mux                          *http.ServeMux
	origin, apiOrigin, serverURL string

	broken atomic.Pointer[brokenRoutes]
	behind atomic.Int64
}

const serverPrefix = "/auth/face"

type brokenRoutes struct {
	prefix string
	how    breakdown
}

// A breakdown answers in a server's place. next is that server.
type breakdown func(w http.ResponseWriter, r *http.Request, next http.Handler)

func asStopped(w http.ResponseWriter, r *http.Request, _ http.Handler) { dropConnection(w, r) }

func asHanging(w http.ResponseWriter, r *http.Request, _ http.Handler) { neverAnswer(w, r) }

func asRefusing(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	http.Error(w, "<html>Bad Gateway</html>", http.StatusBadGateway)
}

func startTwoOrigins(t *testing.T) *twoOrigins {
	s := &twoOrigins{mux: http.NewServeMux()}
	listen := func(next http.Handler) string {
		listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if broken := s.broken.Load(); broken != nil && strings.HasPrefix(r.URL.Path, broken.prefix) {
				broken.how(w, r, next)
			} else {
				next.ServeHTTP(w, r)
			}
		}))
		t.Cleanup(listener.Close)
		return listener.URL
	}
	s.origin = strings.Replace(listen(s.mux), "127.0.0.1", "localhost", 1)
	s.apiOrigin = listen(http.StripPrefix(serverPrefix, servertest.Start(t, server.Config{
		Policies: servertest.Builtin(t),
		Origins:  []string{s.origin},
		Now:      func() time.Time { return time.Now().Add(-time.Duration(s.behind.Load())) },
	})))
	s.serverURL = s.apiOrigin + serverPrefix
	s.mux.HandleFunc("/favicon.ico", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	return s
}

// breakRoutes breaks the paths under a prefix, on either origin, until the returned function is called or the test ends.
func (s *twoOrigins) breakRoutes(t *testing.T, prefix string, how breakdown) (repair func()) {
	s.broken.Store(&brokenRoutes{prefix, how})
	repair = func() { s.broken.Store(nil) }
	t.Cleanup(repair)
	return repair
}

// yesterday runs an enrolment with faceveil's clock set back, so that the face is old enough to confirm.
func (s *twoOrigins) yesterday(enroll func()) {
	s.behind.Store(int64(25 * time.Hour))
	defer s.behind.Store(0)
	enroll()
}

// An appPage is a tab on an application's own page, with a drawn camera.
type appPage struct {
	*chromium.Page
	t *testing.T
}

func openAppPage(t *testing.T, browser *chromium.Browser, address string) appPage {
	page := appPage{browser.Open(t, address, chromedp.EmulateViewport(360, 640)), t}
	page.useDrawnCamera()
	return page
}

// stageScript defines the global stage, on a page whose server does not have it.
func stageScript(t *testing.T) string {
	return webtest.Run(t, filepath.Join(webtest.Root(t), "web"), "node_modules/.bin/esbuild", "--bundle", "--global-name=stage", "src/testing/stage.ts")
}

func (p appPage) useDrawnCamera() {
	p.Do(chromedp.Evaluate[chromedp.Void](stageScript(p.t)))
	p.exec(`stage.useDrawnCamera(); window.$ = (selector) => document.querySelector(selector)`)
}

func (p appPage) exec(statements string) {
	p.t.Helper()
	chromium.Call[chromedp.Void](p.Page, "async () => {"+statements+"}")
}

// text includes that of the element's shadow tree.
func (p appPage) text(selector string) string {
	p.t.Helper()
	return chromium.Call[string](p.Page, `() => `+textIn(selector))
}

func textIn(selector string) string {
	return `((found) => (found?.shadowRoot?.lastElementChild ?? found)?.innerText ?? "")(document.querySelector(` + strconv.Quote(selector) + `))`
}

func (p appPage) says(selector, text string) {
	p.t.Helper()
	p.Wait(textIn(selector) + ".includes(" + strconv.Quote(text) + ")")
}

// start begins a ceremony with a model for the drawn face, and finish returns the state in which it ends.
func (p appPage) start(selector string) {
	p.t.Helper()
	p.Wait("document.querySelector(" + strconv.Quote(selector) + ")")
	chromium.Call[chromedp.Void](p.Page, `(selector) => {
		const element = Object.assign($(selector), window.realModel ? { timeout: 80 } : { embedder: stage.drawnEmbedder, liveness: false });
		element.scrollIntoView({ block: "nearest" });
		let state;
		element.addEventListener("status", ({ detail }) => { if (element.isConnected) state = detail.state; });
		window.ceremony = element.start().then(() => state);
	}`, selector)
}

func (p appPage) finish() string {
	p.t.Helper()
	return chromium.Call[string](p.Page, `() => ceremony`)
}

func (p appPage) run(selector string) string {
	p.t.Helper()
	p.start(selector)
	return p.finish()
}
