package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/webtest"
)

func TestSDKLoadsItsModule(t *testing.T) {
	wasm, err := os.ReadFile(filepath.Join(webtest.Dist(t), "assets", "faceveil.wasm"))
	require.NoError(t, err)
	otherVersion := append(slices.Clone(wasm[:len(wasm)-1]), 'x')
	mux := webtest.Pages(t)
	serve := func(folder, mimeType string, content func() []byte) {
		mux.HandleFunc("/"+folder+"/faceveil.wasm", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mimeType)
			w.Header().Set("Cache-Control", "max-age=3600, immutable")
			_, _ = w.Write(content())
		})
	}
	var deployed atomic.Bool
	serve("mime", "text/plain", func() []byte { return wasm })
	serve("fallback", "text/html", func() []byte { return []byte("<!doctype html>") })
	serve("stale", "application/wasm", func() []byte { return map[bool][]byte{false: otherVersion, true: wasm}[deployed.Load()] })
	mux.HandleFunc("/strict", webtest.EmptyPage("default-src 'self'"))
	mux.HandleFunc("/slow/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)
	browser := chromium.Start(t)
	page := importSDK(browser.Open(t, site.URL))
	load := func(page *chromium.Page, assets string) string {
		return refusalOf(page, fmt.Sprintf(`sdk.createClient({ server: "/", assets: %q }).preload()`, assets)).Code
	}

	assert.Empty(t, load(page, "mime"))
	assert.Equal(t, "asset_not_found", load(page, "/nowhere/"))
	assert.Equal(t, "asset_not_found", load(page, "/fallback/"))
	assert.Equal(t, "version_mismatch", load(page, "/stale/"))
	deployed.Store(true)
	assert.Empty(t, load(page, "/stale/"), "neither a failure nor the HTTP cache may stick")
	assert.Equal(t, "timeout", refusalOf(page, `sdk.createClient({ server: "/", assets: "/slow/" }).preload({ signal: AbortSignal.timeout(50) })`).Code)
	assert.Equal(t, "unsupported_browser", refusalOf(page, `{
		crypto.subtle.generateKey = () => Promise.reject(new DOMException("", "NotSupportedError"));
		await sdk.createClient({ server: "/" }).preload();
	}`).Code)
	assert.Equal(t, "wasm_blocked", load(importSDK(browser.Open(t, site.URL+"/strict")), "/faceveil/"))
}
