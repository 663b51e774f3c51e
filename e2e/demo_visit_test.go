package e2e

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/webtest"
)

// serveDemoBehind puts a proxy before the real command, which shows each response to watch, and returns the proxy's URL.
func serveDemoBehind(tb testing.TB, command string, watch func(*http.Response) error) string {
	webtest.NeedWeights(tb)
	front := startDemoFront(tb, command)
	front.demo.ModifyResponse = watch
	return front.URL
}

func visitDemo(tb testing.TB, browser *chromium.Browser, origin, stage string) widgetPage {
	page := widgetPage{browser.Open(tb, origin), tb}
	page.Do(chromedp.Evaluate[chromedp.Void](stage))
	return page
}

// pressAndTime presses the demo's button, before a camera that shows nobody until it is told so.
// The global times then gets the milliseconds to that guidance, and to the first face that was embedded.
func (p widgetPage) pressAndTime() {
	p.exec(`stage.useDrawnCamera();
		const people = stage.scene.avatars.splice(0);
		Object.assign(window, { times: {}, login: document.querySelector("face-login") });
		login.addEventListener("status", ({ detail: { state, progress } }) => {
			if (state === "no_face") times.guidance ??= (stage.scene.avatars = people, performance.now() - pressed);
			if (state === "hold_still" && progress > 0) times.embedder ??= performance.now() - pressed;
		});
		const pressed = performance.now();
		window.ended = Object.assign(login, { liveness: false, timeout: 80 }).start()`)
}

func testDemoVisits(t *testing.T, command string) {
	var mu sync.Mutex
	var sent []string
	var failScriptOnce atomic.Bool
	guided, letTheNetworkIn := context.WithCancel(t.Context())
	defer letTheNetworkIn()
	origin := serveDemoBehind(t, command, func(reply *http.Response) error {
		name := path.Base(reply.Request.URL.Path)
		if strings.HasPrefix(name, "camera-") {
			reply.Header.Set("Cache-Control", "no-cache")
			if failScriptOnce.Swap(false) {
				return io.EOF
			}
		}
		if reply.Request.Method != http.MethodGet || reply.StatusCode != http.StatusOK || strings.Contains(reply.Request.URL.Path, "/v1/") {
			return nil
		}
		if path.Ext(name) == ".bin" {
			// As from a host that allows no reuse without asking, and whose files seem to change with each deployment.
			reply.Header.Set("Cache-Control", "max-age=0")
			reply.Header.Set("ETag", `"another"`)
		}
		if strings.HasPrefix(name, "sface-") {
			<-guided.Done()
		}
		mu.Lock()
		defer mu.Unlock()
		sent = append(sent, name+":"+reply.Header.Get("Content-Encoding"))
		return nil
	})
	downloads := func() (names string) {
		mu.Lock()
		defer mu.Unlock()
		names, sent = strings.Join(sent, " "), nil
		return names
	}
	browser, stage := chromium.Start(t), stageScript(t)

	page := visitDemo(t, browser, origin, stage)
	page.pressAndTime()
	page.Wait(`times.guidance && login.state === "loading"`)
	page.exec(`stage.scene.avatars[0].x = 60`)
	page.Wait(`login.state === "off_center"`)
	page.Screenshot("demo-guidance-while-loading")
	page.exec(`stage.scene.avatars[0].x = 320`)
	letTheNetworkIn()
	page.exec("await ended")
	assert.Contains(t, textOf(page.Page, "#result"), "Enrolled alice")
	first := downloads()
	for _, compressed := range []string{`main.js`, `faceveil.wasm`, `camera-\w+.js`, `onnxruntime-[\d.]+.bin`} {
		assert.Regexp(t, compressed+":br", first)
	}
	assert.True(t, widgetValue[bool](page, `(() => {
		const timing = (name) => performance.getEntriesByType("resource").find((entry) => entry.name.includes(name));
		return timing("sface-").startTime >= Math.max(timing("onnxruntime-").responseEnd, timing("yunet-").responseEnd);
	})()`), "what guidance needs has the line to itself")
	assert.Empty(t, page.Errors())

	// Without a press, the three files are looked for in the cache, and then read.
	waitForModelRequests := func(count int) {
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			isOther := func(r chromium.Request) bool { return path.Ext(r.URL) != ".bin" }
			assert.Len(t, slices.DeleteFunc(page.Requests(), isOther), count)
		}, demoPatience, demoPoll)
	}
	downloads()
	page = visitDemo(t, browser, origin, stage)
	waitForModelRequests(6)
	assert.Zero(t, widgetValue[int](page, "stage.cameras().opened"), "the camera waits for the press")
	page.pressAndTime()
	page.exec("await ended")
	assert.Contains(t, textOf(page.Page, "#result"), "Enrolled alice")
	assert.Empty(t, downloads(), "a later visit downloads nothing")
	waitForModelRequests(6)
	assert.Empty(t, page.Errors())

	failScriptOnce.Store(true)
	page = visitDemo(t, browser, origin, stage)
	require.Eventually(t, func() bool { return !failScriptOnce.Load() }, demoPatience, demoPoll)
	page.exec(`await fetch("/healthz")`)
	page.pressAndTime()
	page.exec("await ended")
	assert.Contains(t, textOf(page.Page, "#result"), "Enrolled alice")
	assert.NotContains(t, downloads(), "engine-", "a fault before the press must not put the model on the page's thread")

	chromium.Command(page.Page, network.ClearBrowserCache, cdp.Empty{})
	page = visitDemo(t, browser, origin, stage)
	waitForModelRequests(1)
	page.exec(`await fetch("/healthz")`)
	assert.NotRegexp(t, `\.bin|camera-`, downloads(), "only a press downloads the model")
	assert.NotContains(t, textOf(page.Page, "#download-list"), ".bin")
	page.pressAndTime()
	page.exec("await ended")
	assert.Contains(t, textOf(page.Page, "#result"), "Enrolled alice")
}

// A slowBody shares one line with the other bodies that have its limiter.
type slowBody struct {
	io.ReadCloser
	line *rate.Limiter
}

func (b slowBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer[:min(len(buffer), b.line.Burst())])
	time.Sleep(b.line.ReserveN(time.Now(), n).Delay())
	return n, err
}

func BenchmarkVisit(b *testing.B) {
	const bytesPerSecond, burst, roundTrip = 20e6 / 8, 16 << 10, 20 * time.Millisecond
	const reading = 2 * time.Second
	line := rate.NewLimiter(bytesPerSecond, burst)
	origin := serveDemoBehind(b, buildDemoCommand(b), func(reply *http.Response) error {
		time.Sleep(roundTrip)
		reply.Body = slowBody{reply.Body, line}
		return nil
	})
	stage := stageScript(b)
	best := map[string]float64{}
	for b.Loop() {
		browser := chromium.Start(b)
		for _, visit := range []string{"first", "hasty", "later"} {
			page := visitDemo(b, browser, origin, stage)
			if visit == "later" {
				time.Sleep(reading)
			}
			page.pressAndTime()
			page.exec("await ended")
			times := widgetValue[map[string]float64](page, "times")
			require.Len(b, times, 2)
			for event, ms := range times {
				unit := visit + "-" + event + "-ms"
				best[unit] = min(ms, cmp.Or(best[unit], ms))
			}
			page.Do(chromedp.Navigate("about:blank"))
		}
	}
	b.ReportMetric(0, "ns/op")
	for unit, ms := range best {
		b.ReportMetric(ms, unit)
	}
}
