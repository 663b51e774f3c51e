package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/webtest"
)

const throttle = 4

// All run on the page's thread and in WebAssembly, so that all are slowed alike: faceveil is refused its workers.
func BenchmarkTracking(b *testing.B) {
	const warmUpMs, spanMs = 2000, 6000
	webtest.NeedWeights(b)
	clip := clipWidget{tb: b, webcam: filepath.Join(b.TempDir(), "webcam.y4m")}
	// The camera must not be what holds a loop back.
	clip.play("continuous-turn", "-r", "60")
	peers := b.TempDir()
	require.NoError(b, os.CopyFS(peers, os.DirFS("testdata/peers")))
	webtest.Run(b, peers, "npm", "ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund")
	site := startWidgetPages(b)
	site.Mux.Handle("/loops.js", http.FileServer(http.Dir(peers)))
	site.Mux.Handle("/peers/", http.StripPrefix("/peers/", http.FileServer(http.Dir(filepath.Join(peers, "node_modules")))))
	browser := chromium.Start(b, chromium.Webcam(clip.webcam))

	for _, loop := range []string{"faceveil", "capture", "face-api", "human", "human-searching"} {
		b.Run(loop, func(b *testing.B) {
			page := openWidgetPage(b, browser, site.URL, chromium.SlowProcessor(throttle))
			page.exec("window.Worker = undefined")
			var best float64
			for b.Loop() {
				result := chromium.Call[struct{ Rate, Found float64 }](page.Page,
					`async (...args) => (await import("/loops.js")).measure(...args)`, loop, warmUpMs, spanMs)
				require.Greater(b, result.Found, 0.5, "the loop must find the face")
				best = max(best, result.Rate)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(best, "frames/s")
		})
	}
}

// The element as it is shipped, through a first enrolment and the sign-ins after it.
func BenchmarkWidgetLongestTask(b *testing.B) {
	webtest.NeedWeights(b)
	page := openStillsWidget(b, startWidgetSite(b))
	page.Do(chromium.SlowProcessor(throttle))
	longest := page.LongestTask(func() {
		page.enroll("ada")
		for b.Loop() {
			require.Equal(b, "signed_in", page.signIn("ada"))
		}
	})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(longest.Seconds()*1000, "longest-ms")
}
