package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/webtest"
)

// installReactApp puts testdata/react where it finds the built package, and the checkout's React.
func installReactApp(t *testing.T) string {
	dist := webtest.Dist(t)
	return webtest.BuildOnce(t, "react", func(app string) {
		require.NoError(t, os.CopyFS(app, os.DirFS("testdata/react")))
		installed := filepath.Join(app, "node_modules", "faceveil")
		require.NoError(t, os.CopyFS(filepath.Join(installed, "dist"), os.DirFS(dist)))
		webtest.CopyFile(t, filepath.Join(webtest.Root(t), "web", "package.json"), installed)
	})
}

func TestWidgetInReact(t *testing.T) {
	app, tools := installReactApp(t), filepath.Join(webtest.Root(t), "web", "node_modules", ".bin")
	entry, err := os.ReadFile(filepath.Join(webtest.Dist(t), "react", "index.js"))
	require.NoError(t, err)
	assert.Regexp(t, `^"use client";`, string(entry))
	webtest.Run(t, app, filepath.Join(tools, "tsc"))

	bundle := func(args ...string) string {
		return webtest.Run(t, app, filepath.Join(tools, "esbuild"), append(args, "--bundle", "--format=esm", "--jsx=automatic")...)
	}
	bundle("server.tsx", "--packages=external", "--outfile=server.mjs")
	markup := strings.TrimSpace(webtest.Run(t, app, "node", "server.mjs"))
	assert.Contains(t, markup, `<face-login class="login" server="/api" mode="enroll" user="ada" timeout="80">I agree.</face-login>`)
	assert.Contains(t, markup, `<face-devices server="/api" user="ada"></face-devices>`)

	// React's development build is the one that warns, and that runs effects twice.
	script := bundle("browser.tsx", `--define:process.env.NODE_ENV="development"`)
	site := startAccountSite(t)
	site.Mux.HandleFunc("/react", func(w http.ResponseWriter, r *http.Request) {
		webtest.EmptyPage(webtest.CSP)(w, r)
		_, _ = io.WriteString(w, `<div id="root">`+markup+`</div>`)
	})
	site.Mux.HandleFunc("/react.js", javaScript(script))
	page := openWidgetPage(t, chromium.Start(t), site.URL+"/react")
	page.Do(chromedp.EmulateViewport(400, 1200))
	page.exec(`stage.useDrawnCamera(); window.served = document.querySelector("face-login"); await import("/react.js")`)
	page.Wait(`document.querySelector("main").dataset.hydrated === "true"`)
	require.True(t, widgetValue[bool](page, `login === served && served.isConnected`), "the ref is the element that the server sent")
	list := deviceList{page.Page}
	list.waitFor("No devices yet")

	const button = `login.shadowRoot.querySelector("[part~=button]").textContent`
	assert.Equal(t, "Go", widgetValue[string](page, button))
	for _, next := range []string{"sign-in", "confirm"} {
		page.exec(`await login.start()`)
		page.Wait(`login.mode === "` + next + `"`)
	}
	assert.True(t, widgetValue[bool](page, `!("button.enroll" in login.strings)`), "a prop that goes is unset")
	page.exec(`await login.start()`)
	list.waitFor("This device")
	list.removeFirst()
	page.Wait(`document.querySelector("#log").textContent.includes("removed")`)
	assert.Equal(t, "enrolled ada, verified ada, signed in while in sign-in, verified ada Pay 40, confirmed, removed this device", textOf(page.Page, "#log"))

	calls := map[string]int{}
	for _, request := range page.Requests() {
		calls[strings.TrimPrefix(request.URL, site.URL)]++
	}
	assert.Greater(t, len(strings.Fields(widgetValue[string](page, `document.querySelector("main").dataset.states`))), 10, "renders")
	assert.Equal(t, 3, widgetValue[int](page, "stage.cameras().opened"), "a render restarts no ceremony")
	assert.Equal(t, 2, calls["/app/nonce"])
	assert.LessOrEqual(t, calls["/app/devices"], 5, "at the start, and after each ceremony and removal")
	assert.Empty(t, page.Errors())
}
