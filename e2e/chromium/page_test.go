package chromium_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
)

// Tests that find no secret in the requests mean something only if whole bodies are recorded.
func TestRecordsWholeBodies(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'")
		_, _ = io.WriteString(w, "<!doctype html><title>test</title>")
	}))
	defer site.Close()
	page := chromium.Start(t).Open(t, site.URL, chromium.ColorScheme("dark"))
	page.Wait(`matchMedia("(prefers-color-scheme: dark)").matches`)

	body := strings.Repeat("template", 20_000)
	status := chromium.Call[int](page, `async (body) => (await fetch("/", { method: "POST", body })).status`, body)
	require.Equal(t, http.StatusOK, status)
	assert.True(t, slices.ContainsFunc(page.Requests(), func(r chromium.Request) bool { return string(r.Body) == body }))
}
