package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
)

type demoPage struct {
	*chromium.Page
	origin string
	// terminal stops the command, and returns what it printed.
	terminal func() string
}

// openDemo runs the real command with no settings, and opens it under another name than the one that it listens on.
func openDemo(t *testing.T, command, site string) demoPage {
	port := webtest.FreePort(t)
	folder := t.TempDir()
	serve := exec.Command(command, "serve", "--demo", "--demo-assets", site, "--addr", "localhost:"+port)
	serve.Dir, serve.Env = folder, []string{"FACEVEIL_DB=never-opened.db"}
	stop := webtest.Background(t, serve)
	webtest.WaitForPort(t, port)
	assert.NoFileExists(t, filepath.Join(folder, "never-opened.db"))

	page := demoPage{chromium.Start(t).Open(t, "http://127.0.0.1:"+port, chromedp.EmulateViewport(1200, 800)), "http://localhost:" + port, stop}
	page.result()
	return page
}

func (p demoPage) result() string {
	p.Wait(`document.querySelector("main").ariaBusy === "false"`)
	return textOf(p.Page, "#result")
}

// press clicks, and returns what the page then says.
func (p demoPage) press(selector string) string {
	click(p.Page, selector)
	return p.result()
}

func click(page *chromium.Page, selector string) {
	page.Do(chromedp.Click(chromedp.CSS(selector)))
}

func textOf(page *chromium.Page, selector string) string {
	return chromium.Call[string](page, `(selector) => document.querySelector(selector).textContent`, selector)
}

func fill(page *chromium.Page, selector, value string) {
	chromium.Call[chromedp.Void](page, `(selector, value) => {
		Object.assign(document.querySelector(selector), { value }).dispatchEvent(new Event("input"));
	}`, selector, value)
}

// assertOnlyRefusalsLogged allows the lines that Chromium logs for a refusal, and no CSP violation or exception.
func assertOnlyRefusalsLogged(t *testing.T, page *chromium.Page) {
	t.Helper()
	assert.Empty(t, slices.DeleteFunc(page.Errors(), func(line string) bool { return strings.Contains(line, "status of 403") }))
}

func TestWidgetDemo(t *testing.T) {
	command := filepath.Join(t.TempDir(), "faceveil")
	webtest.Run(t, webtest.Root(t), "go", "build", "-o", command, "./cmd/faceveil")
	t.Run("generated samples", func(t *testing.T) { testDemoSamples(t, openDemo(t, command, webtest.Site(t))) })
	t.Run("files", func(t *testing.T) { testDemoFiles(t, openDemo(t, command, webtest.Site(t))) })
	t.Run("camera", func(t *testing.T) {
		webtest.NeedWeights(t)
		testDemoCamera(t, openDemo(t, command, webtest.Site(t)))
	})
	t.Run("without the weights", func(t *testing.T) {
		site := t.TempDir()
		require.NoError(t, os.CopyFS(filepath.Join(site, "demo"), os.DirFS(filepath.Join(webtest.Site(t), "demo"))))
		require.NoError(t, os.CopyFS(filepath.Join(site, "faceveil"), os.DirFS(filepath.Join(webtest.Dist(t), "assets"))))
		testDemoOlderModel(t, openDemo(t, command, site))
	})
}

func testDemoOlderModel(t *testing.T, page demoPage) {
	const notice = "older and much weaker face model.*FACEVEIL_MODELS"
	assert.Regexp(t, notice, chromium.Call[string](page.Page, `() => document.body.innerText`))
	useDrawnFace(t, page.Page)
	chromium.Call[chromedp.Void](page.Page, `() => void Object.assign(document.querySelector("face-login"), { embedder: undefined, liveness: false })`)
	require.Equal(t, "sign_in", runElement(page.Page, "face-login"))
	assert.Contains(t, page.result(), "Enrolled alice")
	assert.Equal(t, "signed_in", runElement(page.Page, "face-login"))
	assert.Contains(t, page.result(), "Signed in as alice")
	assert.Contains(t, textOf(page.Page, "#wire"), "face-api/128/")
	assert.Regexp(t, notice, page.terminal())
	page.Do(chromedp.EmulateViewport(360, 700))
	page.Screenshot("demo-older-model")
	assertOnlyRefusalsLogged(t, page.Page)
}

func testDemoSamples(t *testing.T, page demoPage) {
	page.press(`label:has([value="samples"])`)
	assert.Contains(t, page.press("#sign-in"), "not enrolled")
	assert.Contains(t, page.press("#enroll"), "Enrolled alice")
	assert.Contains(t, page.press("#sign-in"), "Signed in as alice")
	page.Screenshot("demo-signed-in")
	assert.Contains(t, page.press("#impostor"), "Refused")
	page.Do(chromium.ColorScheme("dark"))
	page.Screenshot("demo-refused-dark")
	assert.Contains(t, textOf(page.Page, "#devices"), "This browser")
	assert.Contains(t, page.press("#devices button"), "Revoked")
	assert.Empty(t, textOf(page.Page, "#devices"))
	assert.Contains(t, page.press("#sign-in"), "was revoked")

	const markup = `<img src=x>"&`
	fill(page.Page, "#user", markup)
	assert.Contains(t, page.press("#enroll"), markup)
	page.Do(chromedp.EmulateViewport(360, 700), chromium.ColorScheme("light"))
	page.Screenshot("demo-phone")
	assert.Zero(t, chromium.Call[int](page.Page, `() => document.documentElement.scrollWidth - document.documentElement.clientWidth`))

	var sent []string
	for _, request := range page.Requests() {
		assert.NotRegexp(t, heavyModelFiles+"|reader", request.URL, "loaded without need")
		if strings.Contains(request.URL, "/v1/") {
			sent = append(sent, string(request.Body))
		}
	}
	assert.Equal(t, sent, chromium.Call[[]string](page.Page, `() => [...document.querySelectorAll("#wire pre")].map((pre) => pre.textContent).reverse()`))
	assertOnlyRefusalsLogged(t, page.Page)
}

func testDemoFiles(t *testing.T, page demoPage) {
	page.press(`label:has([value="file"])`)
	assert.Contains(t, page.press("#enroll"), "Choose a file")
	choose := func(name, content string) {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		page.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{path}))
	}
	people := synthetic.New(7, 512).People(2, 4, 0.8)
	rows, err := json.Marshal(people[0][:3])
	require.NoError(t, err)

	choose("alice.json", string(rows))
	assert.Contains(t, page.press("#enroll"), "Enrolled")
	choose("alice.txt", fmt.Sprint(people[0][3]))
	assert.Contains(t, page.press("#sign-in"), "Signed in")
	choose("bob.csv", strings.ReplaceAll(strings.Trim(fmt.Sprint(people[1][0]), "[]"), " ", ";"))
	assert.Contains(t, page.press("#sign-in"), "Refused")
	choose("broken.json", "[0.5, null, 0.25]")
	assert.Contains(t, page.press("#sign-in"), "broken.json")

	assertOnlyProtocol(t, page.Requests()[1:], page.origin) // the first is redirected
	assertNoSecrets(t, page.Requests(), transformKeys(page.Page), slices.Concat(people...))
	assertOnlyRefusalsLogged(t, page.Page)
}

func testDemoCamera(t *testing.T, page demoPage) {
	page.Screenshot("demo-start")
	assert.Empty(t, textOf(page.Page, "#notice"))
	useDrawnFace(t, page.Page)
	chromium.Call[chromedp.Void](page.Page, `() => stage.useDrawnCamera(() => Promise.reject(new DOMException("", "NotFoundError")))`)
	assert.Equal(t, "camera_missing", runElement(page.Page, "face-login"))
	assert.Contains(t, page.result(), "choose Generated")
	chromium.Call[chromedp.Void](page.Page, `() => stage.useDrawnCamera()`)
	fill(page.Page, "#user", " ")
	assert.Equal(t, "failed", runElement(page.Page, "face-login"))
	assert.Equal(t, "Type an account name first.", page.result())
	fill(page.Page, "#user", "alice")
	assert.Equal(t, "sign_in", runElement(page.Page, "face-login"), "after enrolment the page offers to sign in")
	assert.Contains(t, page.result(), "Enrolled alice")
	page.Do(chromium.ColorScheme("dark"))
	page.Screenshot("demo-enrolled-dark")
	assert.Equal(t, "signed_in", runElement(page.Page, "face-login"))
	assert.Contains(t, page.result(), "Signed in as alice")
	page.Screenshot("demo-camera")
	assert.Contains(t, page.press("#devices button"), "Revoked")
	// As the browser restores a choice after Back.
	chromium.Call[chromedp.Void](page.Page, `() => {
		document.querySelector('#mode [value="enroll"]').checked = true;
		dispatchEvent(new PageTransitionEvent("pageshow"));
	}`)
	page.Wait(`document.querySelector("face-login").state === "enroll"`)
	assertOnlyRefusalsLogged(t, page.Page)
}

// useDrawnFace gives each element of an application's own page a drawn camera that follows its prompts, and a model to match.
func useDrawnFace(t *testing.T, page *chromium.Page) {
	web := filepath.Join(webtest.Root(t), "web")
	page.Do(chromedp.Evaluate[chromedp.Void](webtest.Run(t, web, "node_modules/.bin/esbuild", "--bundle", "--global-name=stage", "src/testing/stage.ts")))
	chromium.Call[chromedp.Void](page, `() => {
		stage.useDrawnCamera();
		for (const element of document.querySelectorAll("face-login")) Object.assign(element, { embedder: stage.drawnEmbedder, timeout: 80 });
	}`)
}

// runElement runs one ceremony, and returns the state that the element is left in.
func runElement(page *chromium.Page, selector string) string {
	return chromium.Call[string](page, `async (selector) => {
		const element = document.querySelector(selector);
		await element.start();
		return element.state;
	}`, selector)
}
