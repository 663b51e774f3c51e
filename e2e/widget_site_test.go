package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// heavyModelFiles matches the scripts, runtimes and weights of both built-in models.
const heavyModelFiles = `\.bin$|/(networks|model)-\w+\.js`

// widgetSite is an application with a faceveil server under /api, on the built-in policies.
type widgetSite struct {
	URL string
	API *servertest.Server
	Mux *http.ServeMux

	tb    testing.TB
	ahead atomic.Int64
	fault atomic.Pointer[widgetFault]
}

// A widgetFault may answer a request in the site's place, and says whether it did.
type widgetFault func(http.ResponseWriter, *http.Request) bool

func startWidgetSite(tb testing.TB) *widgetSite {
	tb.Helper()
	return startWidgetSiteAt(tb, "127.0.0.1")
}

// startWidgetSiteAt takes a name of the loopback address.
func startWidgetSiteAt(tb testing.TB, host string) *widgetSite {
	tb.Helper()
	site := startWidgetPages(tb)
	site.URL = strings.Replace(site.URL, "127.0.0.1", host, 1)
	site.startAPI(server.Config{Policies: servertest.Builtin(tb)})
	return site
}

// startWidgetPages starts the site without its faceveil server.
func startWidgetPages(tb testing.TB) *widgetSite {
	tb.Helper()
	site := &widgetSite{tb: tb, Mux: webtest.Pages(tb)}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fault := site.fault.Load(); fault == nil || !(*fault)(w, r) {
			site.Mux.ServeHTTP(w, r)
		}
	}))
	tb.Cleanup(listener.Close)
	site.URL = listener.URL

	site.Mux.HandleFunc("/grant", func(w http.ResponseWriter, r *http.Request) {
		reply, err := site.API.Admin.Grant(r.Context(), protocol.GrantRequest{User: r.FormValue("user")})
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, reply.Grant)
	})

	site.serveScript("/stage.js", "src/testing/stage.ts")
	return site
}

func (s *widgetSite) serveScript(path, source string) {
	s.Mux.HandleFunc(path, bundled(s.tb, source))
}

// bundled serves a file of web/ with what it imports.
func bundled(tb testing.TB, source string) http.HandlerFunc {
	tb.Helper()
	return javaScript(webtest.Run(tb, filepath.Join(webtest.Root(tb), "web"), "node_modules/.bin/esbuild", "--bundle", "--format=esm", source))
}

func javaScript(script string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, script)
	}
}

func (s *widgetSite) startAPI(config server.Config) {
	config.Origins = []string{s.URL}
	config.Now = func() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }
	s.API = servertest.Start(s.tb, config)
	s.Mux.Handle("/api/", http.StripPrefix("/api", s.API))
}

// skipWait moves the server's clock past any wait.
func (s *widgetSite) skipWait() { s.ahead.Add(int64(time.Hour)) }

// inject keeps a fault in place until the returned function is called, or the test ends.
func (s *widgetSite) inject(tb testing.TB, fault widgetFault) func() {
	s.fault.Store(&fault)
	repair := func() { s.fault.Store(nil) }
	tb.Cleanup(repair)
	return repair
}

func (s *widgetSite) credentialOf(tb testing.TB, user string) protocol.CredentialInfo {
	tb.Helper()
	list, err := s.API.Admin.Credentials(tb.Context(), protocol.UserRequest{User: user})
	require.NoError(tb, err)
	require.Len(tb, list.Credentials, 1)
	return list.Credentials[0]
}

// widgetPage is a tab in which the global stage is web/src/testing/stage.ts.
type widgetPage struct {
	*chromium.Page
	tb testing.TB
}

func openWidgetPage(tb testing.TB, browser *chromium.Browser, url string, setup ...chromedp.Action[chromedp.Void]) widgetPage {
	tb.Helper()
	page := widgetPage{browser.Open(tb, url, append(setup, chromedp.EmulateViewport(400, 560))...), tb}
	page.exec(`window.stage = await import("/stage.js")`)
	return page
}

// openDrawnWidget mounts the element with a drawn camera and a model to match.
func openDrawnWidget(tb testing.TB, browser *chromium.Browser, url string, setup ...chromedp.Action[chromedp.Void]) widgetPage {
	tb.Helper()
	page := openWidgetPage(tb, browser, url, setup...)
	page.exec(`stage.useDrawnCamera(); await stage.mount({ embedder: stage.drawnEmbedder, timeout: 80 })`)
	return page
}

func (p widgetPage) exec(statements string) {
	p.tb.Helper()
	chromium.Call[chromedp.Void](p.Page, "async () => {"+statements+"}")
}

func widgetValue[T any](p widgetPage, expression string) T {
	p.tb.Helper()
	return chromium.Call[T](p.Page, "async () => ("+expression+")")
}

// run sets properties, given in JavaScript, and runs one ceremony to its end. The camera must be off by then.
func (p widgetPage) run(properties string, args ...any) string {
	p.tb.Helper()
	state := widgetValue[string](p, "stage.run({"+fmt.Sprintf(properties, args...)+"})")
	p.requireCameraOff()
	return state
}

func (p widgetPage) enroll(user string) {
	p.tb.Helper()
	require.Equal(p.tb, "enrolled", p.run(`mode: "enroll", user: %q`, user), p.lastEvent())
}

func (p widgetPage) signIn(user string) string {
	p.tb.Helper()
	return p.run(`mode: "sign-in", user: %q`, user)
}

func (p widgetPage) requireCameraOff() {
	p.tb.Helper()
	require.Zero(p.tb, widgetValue[int](p, "stage.cameras().running"), "the camera is still on")
}

func (p widgetPage) waitFor(state string) {
	p.tb.Helper()
	p.Wait(fmt.Sprintf("stage.element.state === %q", state))
}

func (p widgetPage) text(part string) string {
	p.tb.Helper()
	return widgetValue[string](p, fmt.Sprintf("stage.part(%q).textContent", part))
}

type widgetEvent struct {
	Type   string
	Detail struct{ Code, Message, Hint, Token, Nonce string }
}

func (p widgetPage) lastEvent() widgetEvent {
	p.tb.Helper()
	return widgetValue[widgetEvent](p, "stage.events.at(-1)")
}

// snapshot saves the present state's picture once its transitions are over, if FACEVEIL_SCREENSHOTS is set.
func (p widgetPage) snapshot() {
	p.tb.Helper()
	p.Wait(`!stage.element.shadowRoot.getAnimations().some((animation) => animation instanceof CSSTransition)`)
	p.Screenshot("widget-" + widgetValue[string](p, `stage.element.state + (matchMedia("(prefers-color-scheme: dark)").matches ? "-dark" : "")`))
}
