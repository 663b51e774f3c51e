package e2e

import (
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

func TestWidgetInVue(t *testing.T) {
	app := t.TempDir()
	require.NoError(t, os.CopyFS(app, os.DirFS("testdata/vue")))
	webtest.Run(t, app, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", "faceveil@file:"+webtest.Pack(t))
	webtest.Run(t, app, "npm", "run", "build")
	site := startAccountSite(t)
	site.Mux.Handle("/vue/", http.StripPrefix("/vue", http.FileServer(http.Dir(filepath.Join(app, "dist")))))

	page := openWidgetPage(t, chromium.Start(t), site.URL+"/vue/")
	page.exec(`stage.useDrawnCamera()`)
	page.Wait(`document.querySelector("face-devices") !== null`)
	for _, done := range []string{"enrolled", "signed in", "confirmed"} {
		runElement(page.Page)
		require.Regexp(t, done+"$", textOf(page.Page, "#log"))
	}
	repair := site.failRoutes(t, refuseWith("Too little money."), "verify")
	require.Equal(t, "refused", runElement(page.Page))
	repair()

	list := deviceList{page.Page}
	list.waitFor("This device")
	page.Do(chromedp.EmulateViewport(400, 1200))
	list.removeFirst()
	list.waitFor("Removed")
	assert.Equal(t, "enrolled, verified ada, signed in, verified ada Pay 40, confirmed, Too little money., removed", textOf(page.Page, "#log"))
	assert.Empty(t, site.labelsOf(t, "ada"))

	page.exec(`await document.querySelector("#without-prop").start()`)
	assert.Regexp(t, `in Vue, with :onToken.prop\)$`, textOf(page.Page, "#log"), "Vue's listener would swallow a refusal")
	assertOnlyRefusalsLogged(t, page.Page)
}
