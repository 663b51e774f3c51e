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
	"time"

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

const demoPatience, demoPoll = 30 * time.Second, 50 * time.Millisecond

// serveDemo runs the real command. The function that it returns stops it, and gives what it printed.
func serveDemo(t *testing.T, command, site string, flags ...string) (port string, stop func() string) {
	port = webtest.FreePort(t)
	folder := t.TempDir()
	serve := exec.Command(command, append([]string{"serve", "--demo", "--demo-assets", site, "--addr", "localhost:" + port}, flags...)...)
	serve.Dir, serve.Env = folder, []string{"FACEVEIL_DB=never-opened.db"}
	stop = webtest.Background(t, serve)
	webtest.WaitForPort(t, port)
	assert.NoFileExists(t, filepath.Join(folder, "never-opened.db"))
	return port, stop
}

// openDemo serves the demo with no settings, and opens it under another name than the one that it listens on.
func openDemo(t *testing.T, command, site string) demoPage {
	port, stop := serveDemo(t, command, site)
	page := demoPage{chromium.Start(t).Open(t, "http://127.0.0.1:"+port, chromedp.EmulateViewport(1200, 800)), "http://localhost:" + port, stop}
	page.Wait(`document.querySelector("#model").length > 0`)
	return page
}

// choose gives the file field a file.
func (p demoPage) choose(t *testing.T, name, content string) {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	p.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{path}))
}

func (p demoPage) look(t *testing.T, name string) {
	t.Helper()
	inspectLooks(t, p.Page, "demo-"+name)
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

func (p demoPage) setAccount(name string) {
	chromium.Call[chromedp.Void](p.Page, `(value) => {
		Object.assign(document.querySelector("#user"), { value }).dispatchEvent(new Event("input"));
	}`, name)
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
	t.Run("a passkey", func(t *testing.T) { testDemoPasskey(t, openDemo(t, command, webtest.Site(t))) })
	t.Run("files", func(t *testing.T) { testDemoFiles(t, openDemo(t, command, webtest.Site(t))) })
	t.Run("faults", func(t *testing.T) { testDemoFaults(t, command) })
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
	page.Wait(`!document.querySelector("#notice").hidden`)
	assert.Regexp(t, notice, chromium.Call[string](page.Page, `() => document.body.innerText`))
	useDrawnFace(t, page.Page)
	chromium.Call[chromedp.Void](page.Page, `() => void Object.assign(document.querySelector("face-login"), { embedder: undefined, liveness: false })`)
	require.Equal(t, "sign_in", runElement(page.Page))
	assert.Contains(t, page.result(), "Enrolled alice")
	assert.Equal(t, "signed_in", runElement(page.Page))
	assert.Contains(t, page.result(), "Signed in as alice")
	assert.Contains(t, textOf(page.Page, "#wire"), "face-api/128/")
	page.look(t, "older-model")
	assertOnlyRefusalsLogged(t, page.Page)
	assert.Regexp(t, notice, page.terminal())
}

func testDemoSamples(t *testing.T, page demoPage) {
	page.press(`label:has([value="samples"])`)
	assert.Contains(t, page.press("#sign-in"), "not enrolled")
	assert.Contains(t, page.press("#enroll"), "Enrolled alice")
	assert.Contains(t, page.press("#sign-in"), "Signed in as alice")
	page.look(t, "signed-in")
	assert.Contains(t, page.press("#impostor"), "Refused")
	page.look(t, "refused")
	list := deviceList{page.Page}
	list.waitFor("This device")
	assert.Regexp(t, `^\w+ on \w+$`, list.names()[0])
	list.removeFirst()
	list.waitFor("No devices yet")
	assert.Empty(t, page.result())
	assert.Contains(t, page.press("#sign-in"), "not enrolled")

	const markup = `<img src=x>"&`
	page.setAccount(markup)
	assert.Contains(t, page.press("#enroll"), markup)
	for _, request := range page.Requests() {
		assert.NotRegexp(t, heavyModelFiles+"|reader", request.URL, "loaded without need")
	}
	assertOnlyRefusalsLogged(t, page.Page)
}

func testDemoFiles(t *testing.T, page demoPage) {
	page.press(`label:has([value="file"])`)
	assert.Contains(t, page.press("#enroll"), "Choose a file")
	people := synthetic.New(7, 512).People(2, 4, 0.8)
	rows, err := json.Marshal(people[0][:3])
	require.NoError(t, err)

	page.choose(t, "alice.json", string(rows))
	assert.Contains(t, page.press("#enroll"), "Enrolled")
	page.choose(t, "alice.txt", fmt.Sprint(append([]float32{7}, people[0][3]...))) // the model's length leaves out the id
	assert.Contains(t, page.press("#sign-in"), "Signed in")
	page.choose(t, "bob.csv", strings.ReplaceAll(strings.Trim(fmt.Sprint(people[1][0]), "[]"), " ", ";"))
	assert.Contains(t, page.press("#sign-in"), "Refused")
	page.choose(t, "broken.json", "[0.5, null, 0.25]")
	assert.Contains(t, page.press("#sign-in"), "broken.json")

	assertOnlyProtocol(t, page.Requests()[1:], page.origin) // the first is redirected
	assertNoSecrets(t, page.Requests(), transformKeys(page.Page), slices.Concat(people...))
	assertOnlyRefusalsLogged(t, page.Page)
}

func testDemoCamera(t *testing.T, page demoPage) {
	page.look(t, "start")
	assert.Empty(t, textOf(page.Page, "#notice"))
	useDrawnFace(t, page.Page)
	chromium.Call[chromedp.Void](page.Page, `() => stage.useDrawnCamera(() => Promise.reject(new DOMException("", "NotFoundError")))`)
	assert.Equal(t, "camera_missing", runElement(page.Page))
	assert.Contains(t, page.result(), "choose Generated")
	chromium.Call[chromedp.Void](page.Page, `() => stage.useDrawnCamera()`)
	page.setAccount(" ")
	runElement(page.Page)
	assert.Contains(t, chromium.Call[string](page.Page, `() => document.querySelector("face-login").shadowRoot.textContent`), "Type an account name first.")
	page.setAccount("alice")
	assert.Equal(t, "sign_in", runElement(page.Page), "after enrolment the page offers to sign in")
	assert.Contains(t, page.result(), "Enrolled alice")
	assert.Equal(t, "signed_in", runElement(page.Page))
	assert.Contains(t, page.result(), "Signed in as alice")
	deviceList{page.Page}.waitFor("Last used")
	page.look(t, "camera")
	page.setAccount("bob")
	assert.Empty(t, page.result())
	assert.Equal(t, "sign_in", chromium.Call[string](page.Page, `() => document.querySelector("face-login").state`))
	assertOnlyRefusalsLogged(t, page.Page)
}

// useDrawnFace gives each element of an application's own page a drawn camera that follows its prompts, and a model to match.
func useDrawnFace(t *testing.T, page *chromium.Page) {
	page.Do(chromedp.Evaluate[chromedp.Void](stageScript(t)))
	chromium.Call[chromedp.Void](page, `() => {
		stage.useDrawnCamera();
		for (const element of document.querySelectorAll("face-login")) Object.assign(element, { embedder: stage.drawnEmbedder, timeout: 80 });
	}`)
}

// runElement runs one ceremony, and returns the state that the element is left in.
func runElement(page *chromium.Page) string {
	return chromium.Call[string](page, `async () => {
		const element = document.querySelector("face-login");
		await element.start();
		return element.state;
	}`)
}

func testDemoPasskey(t *testing.T, page demoPage) {
	authenticator := page.AddAuthenticator()
	click(page.Page, `label:has([value="samples"])`)
	click(page.Page, `label:has([value="passkey"])`)
	assert.Contains(t, page.press("#sign-in"), "No passkey was used")
	require.Contains(t, page.press("#enroll"), "The key is in the passkey")
	page.Wipe(page.origin)
	assert.Contains(t, page.press("#impostor"), "not the enrolled face")
	assert.Contains(t, page.press("#sign-in"), "Signed in as alice")
	list := deviceList{page.Page}
	list.waitFor("Synced passkey")
	page.look(t, "passkey")
	list.removeFirst()
	awaitPasskeys(t, page.Page, authenticator, 0)
	assertOnlyRefusalsLogged(t, page.Page)
}
