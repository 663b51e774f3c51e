package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/server"
)

func TestWidgetNeverFallsBack(t *testing.T) {
	browser := chromium.Start(t)
	open := func(site *widgetSite) widgetPage {
		page := openDrawnWidget(t, browser, site.URL)
		page.exec(`Object.assign(stage.element, { mode: "enroll", user: "ada", embedder: undefined })`)
		return page
	}
	site := startWidgetPages(t)
	site.startAPI(server.Config{Policies: servertest.Builtin(t, "sface", "face-api")})
	site.inject(t, func(w http.ResponseWriter, r *http.Request) bool {
		missing := strings.Contains(r.URL.Path, "/sface-")
		if missing {
			http.NotFound(w, r)
		}
		return missing
	})
	page := open(site)
	page.requireError("asset_not_found", page.run(""))
	for _, request := range page.Requests() {
		assert.NotContains(t, request.URL, "face-api")
	}

	site = startWidgetPages(t)
	site.startAPI(server.Config{})
	page = open(site)
	assert.Equal(t, "failed", page.run(""))
	assert.Contains(t, page.lastEvent().Detail.Message, "the server takes test")
	assert.Zero(t, widgetValue[int](page, "stage.cameras().opened"))
}

// The file of an application's own is SFace as it is published, so the right vectors are known.
func TestWidgetRunsAnyArcFaceFile(t *testing.T) {
	models := os.Getenv("FACEVEIL_MODELS")
	if models == "" {
		t.Skip("FACEVEIL_MODELS is not set")
	}
	site := startWidgetPages(t)
	site.startAPI(server.Config{Policies: []server.Policy{{Model: "mine", Dim: 128, MinCosine: 0.5}}})
	for route, name := range map[string]string{"/mine.onnx": "face_recognition_sface_2021dec_int8bq.onnx", "/detector.onnx": "face_detection_yunet_2023mar.onnx"} {
		site.Mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, filepath.Join(models, name)) })
	}
	site.Mux.HandleFunc("/home.onnx", webtest.EmptyPage(webtest.CSP))
	site.Mux.HandleFunc("/empty.onnx", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte{8, 6, 0x3a, 0}) })
	page := openDrawnWidget(t, chromium.Start(t), site.URL)
	page.exec(`window.camera = await import("/sdk/camera/index.js");
		window.mine = (options) => camera.onnxEmbedder({ model: "mine", url: "mine.onnx", mean: 0, std: 1, ...options });
		Object.assign(stage.element, { embedder: mine(), liveness: false })`)
	page.enroll("ada")
	assert.Equal(t, "signed_in", page.signIn("ada"))
	for _, request := range page.Requests() {
		assert.NotRegexp(t, "sface-|face-api", request.URL)
	}

	embed := func(embedder string) []float32 {
		return chromium.Call[[]float32](page.Page, `async () => {
			const [embedder, frame] = [`+embedder+`, stage.drawnFrame()];
			return [...(await embedder.embed(frame, (await embedder.detect(frame))[0]))];
		}`)
	}
	builtIn := embed("camera.defaultEmbedder()")
	assert.Greater(t, cosine(t, builtIn, embed("mine()")), float32(0.999))
	for _, format := range []string{`channels: "bgr"`, `mean: undefined, std: undefined`} {
		assert.Less(t, cosine(t, builtIn, embed("mine({"+format+"})")), float32(0.99), format)
	}

	for options, want := range map[string]string{
		`url: "absent.onnx"`: "asset_not_found.*status 404", `url: "home.onnx"`: "asset_not_found.*not the face model",
		`url: "empty.onnx"`: "model_faulty.*cannot run", `url: "detector.onnx"`: "invalid_argument.*takes 1 × 3 × 640 × 640",
		`url: undefined`: "invalid_argument.*url", `std: 0`: "invalid_argument.*std", `sameFaceCosine: 40`: "invalid_argument.*between",
	} {
		assert.Regexp(t, want, widgetValue[string](page,
			`(async () => mine({`+options+`}).load(() => {}))().catch(({ code, message }) => code + ": " + message)`))
	}
	require.Equal(t, "signed_in", page.signIn("ada"), "a bad file leaves the runtime working")
}
