package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
)

// demoFront stands between the browser and the demo. It records what really arrives, and can fail a path.
type demoFront struct {
	URL      string
	mu       sync.Mutex
	received []string
	faults   map[string]http.HandlerFunc
	demo     *httputil.ReverseProxy
}

func startDemoFront(t testing.TB, command string) *demoFront {
	front := &demoFront{faults: map[string]http.HandlerFunc{}}
	listener := httptest.NewServer(front)
	t.Cleanup(listener.Close)
	front.URL = listener.URL
	port, _ := serveDemo(t, command, webtest.Site(t), "--origin", front.URL)
	front.demo = &httputil.ReverseProxy{ErrorLog: log.New(t.Output(), "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: "localhost:" + port})
		r.Out.Host = r.In.Host
	}}
	return front
}

func (f *demoFront) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	f.mu.Lock()
	f.received = append(f.received, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+string(body)))
	fault := f.faults[r.URL.Path]
	f.mu.Unlock()
	if fault == nil {
		fault = f.demo.ServeHTTP
	}
	fault(w, r)
}

func (f *demoFront) requests() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.received)
}

// replace answers a path in the demo's place, until the returned function is called.
func (f *demoFront) replace(path string, fault http.HandlerFunc) (repair func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults[path] = fault
	return func() { f.replace(path, nil) }
}

// hold keeps the requests to a path waiting, until the returned function is called.
func (f *demoFront) hold(path string) (release func()) {
	released := make(chan struct{})
	f.replace(path, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			f.demo.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	})
	return func() { close(released) }
}

func dropConnection(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func testDemoFaults(t *testing.T, command string) {
	front := startDemoFront(t, command)
	// Without that cache, Back loads the page again and restores its fields.
	browser := chromium.Start(t, chromedp.Flag("disable-back-forward-cache", true))
	open := func(t *testing.T, user string) demoPage {
		page := demoPage{Page: browser.Open(t, front.URL, chromedp.EmulateViewport(360, 640)), origin: front.URL}
		page.result()
		page.press(`label:has([value="samples"])`)
		page.setAccount(user)
		return page
	}

	// First, while the browser's cache is empty.
	t.Run("it lists each request that arrives", func(t *testing.T) { testDemoListsRequests(t, open(t, "listed"), front) })

	t.Run("after Back, the tab that is marked is the one that acts", func(t *testing.T) {
		page := open(t, "alice")
		page.press(`label:has([value="camera"])`)
		page.press(`label:has([value="sign-in"])`)
		page.Do(chromedp.Navigate(front.URL + "/demo/icon.svg"))
		// The browser restores fields late, and a slow file leaves the script time to start first.
		release := front.hold("/demo/icon.svg")
		chromium.Call[chromedp.Void](page.Page, `() => void setTimeout(() => history.back())`)
		waitAcrossLoads(t, page.Page, `document.querySelector("main")?.ariaBusy === "false"`)
		release()
		page.Wait(`document.readyState === "complete"`)
		assert.Equal(t, []string{"enroll", "enroll"}, chromium.Call[[]string](page.Page, `async () => {
			await new Promise((resolve) => setTimeout(resolve, 200));
			return [document.querySelector("#mode :checked").value, document.querySelector("face-login").mode];
		}`))
	})

	t.Run("a result does not stay under another account", func(t *testing.T) {
		page := open(t, "bea")
		list := deviceList{page.Page}
		page.press("#enroll")
		require.Contains(t, page.press("#sign-in"), "Signed in as bea")
		list.waitFor("This device")
		page.setAccount("carl")
		assert.Empty(t, page.result())
		assert.Empty(t, list.names())

		page.setAccount("bea")
		release := front.hold("/demo/api/verify")
		click(page.Page, "#sign-in")
		page.Wait(`document.querySelector("#wire li").textContent.includes("/verify") || document.querySelector("#wire li + li").textContent.includes("/verify")`)
		assert.Equal(t, "Signing in…", textOf(page.Page, "#result"))
		page.setAccount("carl")
		release()
		list.waitFor("No devices yet")
		assert.Empty(t, page.result(), "nor does it arrive there late")
	})

	t.Run("a failed refresh does not hide a result", func(t *testing.T) {
		page := open(t, "dora")
		defer front.replace("/demo/api/devices", dropConnection)()
		assert.Contains(t, page.press("#enroll"), "Enrolled dora")
		deviceList{page.Page}.waitFor("didn’t load")
		assert.Contains(t, page.result(), "Enrolled dora")
		page.look(t, "list-failed")
	})

	t.Run("a file does not change the model", func(t *testing.T) {
		page := open(t, "eve")
		page.press(`label:has([value="file"])`)
		// Alike enough for either built-in model, since a demo without the weights has only the older one.
		rows, err := json.Marshal(synthetic.New(7, 128).People(1, 3, 0.97)[0])
		require.NoError(t, err)
		page.choose(t, "eve.json", string(rows))
		assert.Contains(t, page.press("#enroll"), "have 128 values, but sample takes 512. Under Model, choose")
		assert.Equal(t, "sample (512 values)", chromium.Call[string](page.Page, `() => document.querySelector("#model").value`))
		page.look(t, "file")
		chromium.Call[chromedp.Void](page.Page, `() => { document.querySelector("#model").selectedIndex = 0 }`)
		assert.Contains(t, page.press("#enroll"), "Enrolled eve")
	})

	t.Run("a click during loading is kept", func(t *testing.T) {
		release := front.hold("/demo/api/models")
		page := open(t, "finn")
		click(page.Page, "#enroll")
		assert.Equal(t, "Enrolling…", textOf(page.Page, "#result"))
		page.look(t, "working")
		release()
		assert.Contains(t, page.result(), "Enrolled finn")
	})

	t.Run("on a phone, a result is on the screen", func(t *testing.T) {
		page := open(t, "gus")
		chromium.Call[chromedp.Void](page.Page, `() => document.querySelector("#enroll").scrollIntoView({ block: "end" })`)
		require.Contains(t, page.press("#enroll"), "Enrolled gus")
		assert.True(t, chromium.Call[bool](page.Page, `() => {
			const { top, bottom } = document.querySelector("#result").getBoundingClientRect();
			return top >= 0 && bottom <= innerHeight;
		}`))
	})

	t.Run("a server that is down or hangs is named, and the page recovers", func(t *testing.T) {
		repair := front.replace("/demo/api/models", dropConnection)
		page := open(t, "hal")
		assert.Contains(t, page.press("#enroll"), "server did not answer")
		assert.Contains(t, textOf(page.Page, "#wire"), "no answer")
		repair()
		assert.Contains(t, page.press("#enroll"), "Enrolled hal")

		useDrawnFace(t, page.Page)
		chromium.Call[chromedp.Void](page.Page, `() => stage.holdTimeLimits()`)
		defer front.hold("/demo/api/nonce")()
		click(page.Page, "#sign-in")
		page.Wait(`document.querySelector("#wire").textContent.includes("/nonce")`)
		chromium.Call[chromedp.Void](page.Page, `() => stage.pass(15)`)
		assert.Contains(t, page.result(), "server did not answer")
	})

	t.Run("the element waits for the application's verdict", func(t *testing.T) {
		page := open(t, "ida")
		page.press(`label:has([value="camera"])`)
		useDrawnFace(t, page.Page)
		page.Wait(`document.querySelector("#model").length > 0`)
		chromium.Call[chromedp.Void](page.Page, `() => {
			const [model] = document.querySelector("#model")[0].text.split(" ");
			Object.assign(document.querySelector("face-login"), { liveness: false, embedder: { ...stage.drawnEmbedder, model } });
		}`)
		require.Equal(t, "sign_in", runElement(page.Page))
		defer front.replace("/demo/api/verify", dropConnection)()
		assert.Equal(t, "refused", runElement(page.Page))
		assert.NotContains(t, page.result(), "Signed in")
		page.look(t, "verify-failed")
	})
}

func testDemoListsRequests(t *testing.T, page demoPage, front *demoFront) {
	page.press("#enroll")
	page.press("#sign-in")
	clickAt(page.Page, page.middleOf("#impostor"), 1)
	page.result()
	clickAt(page.Page, page.middleOf("#impostor"), 2)
	assert.Contains(t, page.result(), "9 more", "a double click spends one attempt")
	list := deviceList{page.Page}
	list.waitFor("This device")
	list.removeFirst()
	list.waitFor("No devices yet")
	page.press(`label:has([value="file"])`)
	page.choose(t, "broken.json", "[")
	page.press("#enroll")

	// The real face model, with its files and its Web Worker.
	page.press(`label:has([value="camera"])`)
	useDrawnFace(t, page.Page)
	require.Equal(t, "no error", chromium.Call[string](page.Page, `() => new Promise((resolve) => {
		const login = Object.assign(document.querySelector("face-login"), { embedder: undefined });
		stage.scene.avatars = [];
		login.addEventListener("error", ({ detail }) => resolve(detail.message));
		login.addEventListener("status", ({ detail }) => detail.state === "no_face" && resolve("no error"));
		login.start();
	}).finally(() => document.querySelector("face-login").cancel())`))

	require.EventuallyWithT(t, func(c *assert.CollectT) {
		shown := chromium.Call[struct{ Calls, Unanswered, Downloads []string }](page.Page, `() => {
			const lines = (items) => items.map((item) => (item.querySelector("code").textContent + " " + item.querySelector("pre").textContent).trim());
			const items = [...document.querySelectorAll("#wire li")];
			const answered = (item) => item.querySelector(".tag")?.textContent !== "no answer";
			return {
				Calls: lines(items.filter(answered)),
				Unanswered: lines(items.filter((item) => !answered(item))),
				Downloads: document.querySelector("#download-list").textContent.trim().split("\n"),
			};
		}`)
		arrived, listed := countLines(front.requests()), countLines(slices.Concat(shown.Calls, shown.Downloads))
		// A call that the page gave up may or may not have arrived, and a download may have come from the cache.
		unsure := countLines(slices.Concat(shown.Unanswered, shown.Downloads))
		assert.Subset(c, slices.Collect(maps.Keys(arrived)), slices.Collect(maps.Keys(listed)))
		for line, count := range arrived {
			assert.InDelta(c, listed[line], count, float64(unsure[line]), line)
		}
		assert.Greater(c, len(shown.Calls), 13)
	}, demoPatience, demoPoll)
}

func (p demoPage) middleOf(selector string) screenPoint {
	return chromium.Call[screenPoint](p.Page, `(selector) => (`+scrollToMiddle+`)(document.querySelector(selector))`, selector)
}

func countLines(lines []string) map[string]int {
	counts := map[string]int{}
	for _, line := range lines {
		counts[line]++
	}
	return counts
}

// waitAcrossLoads waits as Page.Wait does, but outlives the document in which it began.
func waitAcrossLoads(t *testing.T, page *chromium.Page, expression string) {
	t.Helper()
	require.Eventually(t, func() bool {
		done, err := chromedp.Run(page.Context, chromedp.Evaluate[bool](expression))
		return err == nil && done
	}, demoPatience, demoPoll)
}
