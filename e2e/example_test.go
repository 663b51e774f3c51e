package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/server"
)

// installExample builds a copy of examples/vite, outside the checkout, on the packed npm package.
func installExample(t *testing.T) string {
	app := t.TempDir()
	example := filepath.Join(webtest.Root(t), "examples", "vite")
	require.NoError(t, os.CopyFS(filepath.Join(app, "src"), os.DirFS(filepath.Join(example, "src"))))
	for _, name := range []string{"package.json", "package-lock.json", "tsconfig.json", "index.html", "server.ts"} {
		webtest.CopyFile(t, filepath.Join(example, name), app)
	}
	webtest.Run(t, app, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", "--include=dev", "faceveil@file:"+webtest.Pack(t))
	webtest.Run(t, app, "npm", "run", "build")
	return app
}

// startNode runs a TypeScript program that listens on PORT, and returns a proxy to it.
func startNode(t *testing.T, dir, program string, env ...string) http.Handler {
	port := webtest.FreePort(t)
	node := exec.Command("node", "--import", "tsx", program)
	node.Dir = dir
	node.Env = append(append(os.Environ(), env...), "PORT="+port, "FACEVEIL_ADMIN_TOKEN="+servertest.AdminToken)
	webtest.Background(t, node)
	webtest.WaitForPort(t, port)
	return httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + port})
}

// twoOrigins is an application's origin, and a faceveil server behind a path prefix on another site.
type twoOrigins struct {
	mux                          *http.ServeMux
	origin, apiOrigin, serverURL string
}

func startTwoOrigins(t *testing.T) twoOrigins {
	mux := http.NewServeMux()
	site := httptest.NewServer(mux)
	origin := strings.Replace(site.URL, "127.0.0.1", "localhost", 1)
	api := httptest.NewServer(http.StripPrefix("/auth/face", servertest.Start(t, server.Config{Policies: servertest.Builtin(t), Origins: []string{origin}})))
	t.Cleanup(api.Close)
	t.Cleanup(site.Close)
	mux.HandleFunc("/favicon.ico", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	return twoOrigins{mux, origin, api.URL, api.URL + "/auth/face"}
}

func TestWidgetPackedPackage(t *testing.T) {
	webtest.NeedWeights(t)
	app := installExample(t)
	t.Run("the Vite example", func(t *testing.T) { testViteExample(t, app) })
	t.Run("the integration guide", func(t *testing.T) { testGuide(t, app) })
	t.Run("a server may import every entry", func(t *testing.T) {
		webtest.Run(t, app, "node", "--input-type=module", "--eval", `
			import "faceveil/element"; import "faceveil/camera"; import "faceveil/server"; import "faceveil/node";
			import { createClient } from "faceveil";
			createClient({ server: "/face" });`)
	})
}

// With the real stills, this runs the real face model. Without them, it loads that model and then uses a drawn face.
func testViteExample(t *testing.T, app string) {
	sites := startTwoOrigins(t)
	sites.mux.Handle("/bank/", http.StripPrefix("/bank", startNode(t, app, "server.ts", "ORIGIN="+sites.origin, "FACEVEIL_URL="+sites.serverURL, "PASSWORD=secret")))
	response, err := http.Get(sites.origin + "/bank/")
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, documentedCSP(t, sites), response.Header.Get("Content-Security-Policy"))

	page := chromium.Start(t).Open(t, sites.origin+"/bank/")
	says := func(selector, text string) {
		t.Helper()
		page.Wait("document.querySelector(" + strconv.Quote(selector) + ").innerText.includes(" + strconv.Quote(text) + ")")
	}
	withPassword := func(user string) {
		says("body", "Or use your password")
		fill(page, "[name=user]", user)
		fill(page, "[name=password]", "secret")
		click(page, "#password button")
		says("body", user+" by password")
	}
	post := func(route, body string) int {
		return chromium.Call[int](page, `async (route) => (await fetch("api/" + route, {
			method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(`+body+`),
		})).status`, route)
	}
	chromium.Call[chromedp.Void](page, `() => {
		addEventListener("signed-in", ({ detail }) => { window.token = detail.token; });
	}`)

	useDrawnFace(t, page)
	says("body", "Or use your password")
	require.Equal(t, "not_enrolled", runElement(page, "#sign-in"))
	assert.Equal(t, "user", chromium.Call[string](page, `() => {
		document.querySelector("#sign-in").shadowRoot.querySelector("[part=other-way]").click();
		return document.activeElement.name;
	}`))

	withPassword("alice")
	if realdata.AtHand(t) {
		servePhotos(t, sites.mux, "head-poses.tar", "head-tilts.tar")
		chromium.Call[chromedp.Void](page, `() => {
			for (const element of document.querySelectorAll("face-login")) element.embedder = undefined;
			return stage.useStillsCamera("person01-a");
		}`)
	} else {
		require.Empty(t, chromium.Call[string](page, `async () => {
			const element = Object.assign(document.querySelector("#enroll"), { embedder: undefined });
			let failure = "";
			element.addEventListener("error", ({ detail }) => { failure = detail.message; });
			await new Promise((resolve) => {
				element.addEventListener("status", ({ detail }) => ["starting", "loading"].includes(detail.state) || resolve());
				element.start();
			});
			element.cancel();
			element.embedder = stage.drawnEmbedder;
			return failure;
		}`))
	}
	require.Equal(t, "enrolled", runElement(page, "#enroll"))
	says("#devices", "Browser (active)")
	click(page, "#sign-out")
	says("body", "Or use your password")
	require.Equal(t, "signed_in", runElement(page, "#sign-in"))
	says("body", "alice by face")
	assert.Equal(t, http.StatusForbidden, post("grant", "{}"), "a face alone adds no device")

	fill(page, "#amount", "40")
	require.Equal(t, "signed_in", runElement(page, "#step-up"))
	says("#message", "Paid 40.")
	page.Screenshot("example-vite")
	assert.Equal(t, http.StatusForbidden, post("payment/finish", "{ token }"), "a token pays once")
	assert.Equal(t, http.StatusOK, post("payment/begin", "{ amount: 4000 }"))
	assert.Equal(t, http.StatusForbidden, post("payment/finish", "{ token }"), "and only for its own payment")

	assert.Equal(t, 3, assertOnlyProtocol(t, page.Requests(), sites.origin, sites.apiOrigin))
	assertNoSecrets(t, page.Requests(), transformKeys(page), nil)
	click(page, "#devices button")
	page.Wait(`document.querySelector("#devices").childElementCount === 0`)
	assert.Equal(t, "revoked", runElement(page, "#step-up"))
	assertOnlyRefusalsLogged(t, page)
}
