//go:build unix

package install_test

import (
	"crypto/sha256"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/webtest"
)

// useDemo enrols and signs in on the demo's page, and checks that it serves the wasm that the checkout builds.
func useDemo(t *testing.T, url string) {
	page := chromium.Start(t).Open(t, url)
	const idle = `document.querySelector("main").ariaBusy === "false"`
	for _, button := range []string{`label:has([value="samples"])`, "#enroll", "#sign-in"} {
		page.Wait(idle)
		page.Do(chromedp.Click(chromedp.CSS(button)))
	}
	page.Wait(idle)
	assert.Contains(t, chromium.Call[string](page, `() => document.querySelector("#result").textContent`), "Signed in as alice")

	reply, err := http.Get(url + "/faceveil/faceveil.wasm")
	require.NoError(t, err)
	defer reply.Body.Close()
	served, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	assert.Equal(t, hashOf(t, webtest.Root(t), "web", "dist", "assets", "faceveil.wasm"), sha256.Sum256(served))
}

func hashOf(t *testing.T, path ...string) [sha256.Size]byte {
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return sha256.Sum256(content)
}
