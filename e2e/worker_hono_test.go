package e2e

import (
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/protocol"
)

// codeBlocks returns a text's fenced blocks of one language.
func codeBlocks(text, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func writeIn(t *testing.T, dir, name, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

func readIn(t *testing.T, dir, name string) string {
	content, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(content)
}

// installHono follows the example's README in a copy of it, up to `npm start`.
func installHono(t *testing.T, tarball, port string) workerd.Project {
	project, example := workerd.NewProject(t), filepath.Join(webtest.Root(t), "examples", "hono")
	for _, pattern := range []string{"*.json", "secrets.ts", "src/*", "page/*", "migrations/*", "public/*.*", "public/_headers"} {
		names, err := fs.Glob(os.DirFS(example), pattern)
		require.NoError(t, err)
		for _, name := range names {
			writeIn(t, project.Dir, name, strings.ReplaceAll(readIn(t, example, name), "localhost:8787", "localhost:"+port))
		}
	}
	commands := codeBlocks(readIn(t, example, "README.md"), "sh")[0]
	project.Run(t, "if command -v go; then exit 1; fi",
		strings.NewReplacer("PATH/TO/"+filepath.Base(tarball), tarball, "npm start", "npm run check").Replace(commands))
	return project
}

func TestHonoWorkerFromTheTarball(t *testing.T) {
	webtest.NeedWeights(t)
	tarball, port := webtest.Pack(t), webtest.FreePort(t)
	project := installHono(t, tarball, port)
	t.Run("Cloudflare's limits", func(t *testing.T) {
		size := regexp.MustCompile(`Total Upload: ([\d.]+) KiB`).FindStringSubmatch(project.Run(t, "npx --no -- wrangler deploy --dry-run"))
		require.NotNil(t, size)
		kib, _ := strconv.ParseFloat(size[1], 64)
		t.Log(size[0])
		assert.Less(t, kib, 12e3, "the limit is 64 MiB, and most of it is the application's")
		assets, err := os.ReadDir(filepath.Join(project.Dir, "public", "faceveil"))
		require.NoError(t, err)
		var largest int64
		for _, asset := range assets {
			info, err := asset.Info()
			require.NoError(t, err)
			largest = max(largest, info.Size())
		}
		manual.Says(t, "deploy-workers.md", "| 25 MiB | The largest file of `faceveil-assets` has %.0f MB |", float64(largest)/1e6)
	})
	t.Run("the example", func(t *testing.T) { testHonoExample(t, project, port) })
	t.Run("the guide", func(t *testing.T) { testWorkersGuide(t, tarball) })
}

// honoPage is the example's page, with a drawn face before the camera.
type honoPage struct {
	*chromium.Page
	stage string
}

func (p honoPage) says(text string) {
	p.Wait("document.body.innerText.includes(" + strconv.Quote(text) + ")")
}

func (p honoPage) shows(text string) bool {
	return chromium.Call[bool](p.Page, "(text) => document.body.innerText.includes(text)", text)
}

// press clicks by script, since chromedp finds no node in a page that Back has restored.
func (p honoPage) press(selector string) {
	chromium.Call[chromedp.Void](p.Page, "(selector) => document.querySelector(selector).click()", selector)
}

func (p honoPage) enter(selector, value string) {
	chromium.Call[chromedp.Void](p.Page, `(selector, value) => {
		Object.assign(document.querySelector(selector), { value }).dispatchEvent(new Event("input"));
	}`, selector, value)
}

// run runs a ceremony, and returns the element's state and words.
func (p honoPage) run(selector string) string {
	if !chromium.Call[bool](p.Page, `() => "stage" in window`) {
		p.Do(chromedp.Evaluate[chromedp.Void](p.stage + "; stage.useDrawnCamera()"))
	}
	return chromium.Call[string](p.Page, `async (selector) => {
		const element = Object.assign(document.querySelector(selector), { embedder: stage.drawnEmbedder, liveness: false, timeout: 80 });
		for (const type of ["signed-in", "confirmed"]) element.addEventListener(type, ({ detail: { token, nonce } }) => { window.proof = { token, nonce }; });
		element.scrollIntoView({ block: "center" });
		await element.start();
		return element.state + ": " + element.shadowRoot.querySelector("[part~=card]").innerText;
	}`, selector)
}

// post returns the status and the body. The request's body is a JavaScript expression.
func (p honoPage) post(route, body string) string {
	return chromium.Call[string](p.Page, `async (route) => {
		const reply = await fetch(route, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(`+body+`) });
		return reply.status + " " + await reply.text();
	}`, route)
}

func testHonoExample(t *testing.T, project workerd.Project, port string) {
	worker := project.Dev(t, port)
	password := regexp.MustCompile(`PASSWORD=(\w+)`).FindStringSubmatch(readIn(t, project.Dir, ".dev.vars"))[1]
	page := honoPage{
		chromium.Start(t).Open(t, "http://localhost:"+port, chromedp.EmulateViewport(360, 740)),
		stageScript(t),
	}
	withPassword := func(password, outcome string) {
		page.says("Sign in with the password")
		page.enter("[name=password]", password)
		page.press("#password button")
		page.says(outcome)
	}
	assert.Contains(t, page.post("/api/grant", "{}"), "401")
	assert.Contains(t, page.post("/face/v1/admin/grant", `{ user: "owner" }`), "404")
	withPassword("guess", "Wrong password.")
	inspectLooks(t, page.Page, "hono-signed-out")
	assert.Regexp(t, "^not_enrolled", page.run("#sign-in"))
	assert.False(t, page.shows("Wrong password."), "a refusal does not outlive the next try")
	page.enter("[name=password]", password)
	chromium.Call[chromedp.Void](page.Page, `() => { for (const _ of [1, 2]) document.querySelector("#password button").click(); }`)
	page.says("Signed in as owner")
	assert.Len(t, slices.DeleteFunc(page.Requests(), func(r chromium.Request) bool { return !strings.Contains(string(r.Body), password) }), 1)

	// The real model loads from Cloudflare's static assets, under the page's CSP.
	require.Empty(t, chromium.Call[string](page.Page, `() => new Promise((resolve) => {
		const element = document.querySelector("#enroll");
		element.addEventListener("error", ({ detail }) => resolve(detail.message));
		element.addEventListener("status", ({ detail }) => /no_face|hold_still|look_|too_|off_center/.test(detail.state) && resolve(""));
		element.start();
	}).finally(() => document.querySelector("#enroll").cancel())`))
	require.Regexp(t, "^enrolled", page.run("#enroll"))
	page.enter("#amount", "0.001")
	assert.True(t, chromium.Call[bool](page.Page, `() => !document.querySelector("#pay").checkVisibility()`))
	assert.Contains(t, page.post("/api/payment/begin", `{ action: "Pay 0.001" }`), "400")
	page.enter("#amount", "40")
	assert.Regexp(t, `added too recently to pay. Try again in \d+ seconds`, page.run("#pay"))
	inspectLooks(t, page.Page, "hono-too-recent")

	worker.Stop()
	assert.Regexp(t, "We can’t reach the service", page.run("#pay"))
	page.press("#sign-out")
	page.says("The site is not answering. You may still be signed in.")
	inspectLooks(t, page.Page, "hono-stopped")
	// Ten minutes pass. Both statements go through the application's binding, so the database is one.
	project.Run(t, `npx --no -- wrangler d1 execute DB --local --command "UPDATE faceveil_credentials SET created_at = created_at - 600000000; UPDATE sessions SET started_at = started_at - 600"`)
	worker = project.Dev(t, port)
	page.Do(chromedp.Reload())
	page.says("Signed in as owner")
	assert.Contains(t, page.run("#enroll"), "first sign out and sign in with your password")

	page.press("#sign-out")
	page.says("Sign in with the password")
	assert.Empty(t, chromium.Call[string](page.Page, `() => document.querySelector("[name=password]").value`))
	page.run("#sign-in")
	page.says("Signed in as owner")
	assert.Contains(t, page.post("/api/sign-in/finish", "proof"), "403", "a token signs in once")
	assert.Contains(t, page.post("/api/grant", "{}"), "403", "a face alone adds no face")
	page.enter("#amount", "40")
	require.Regexp(t, `(?s)^confirmed.*Pay 40\.00`, page.run("#pay"))
	inspectLooks(t, page.Page, "hono-paid")
	assert.Contains(t, page.post("/api/payment/finish", "proof"), "403", "a token pays once")
	another := strings.TrimPrefix(page.post("/api/payment/begin", `{ action: "Pay 4000.00" }`), "200 ")
	assert.Contains(t, page.post("/api/payment/finish", "{ ...proof, nonce: "+another+" }"), "not valid here", "and only for its own payment")
	page.enter("#amount", "9")
	assert.Equal(t, "confirm", chromium.Call[string](page.Page, `() => document.querySelector("#pay").state`))
	assert.True(t, worker.Cron(t))

	// A sign-in whose token is held back until its device has gone.
	chromium.Call[chromedp.Void](page.Page, `(nonce) => {
		document.body.append(Object.assign(document.createElement("face-login"), { id: "spare", server: "/face", getNonce: () => JSON.parse(nonce), onToken() {} }));
	}`, strings.TrimPrefix(page.post("/api/sign-in/begin", "{}"), "200 "))
	require.Regexp(t, "^signed_in", page.run("#spare"))
	id := regexp.MustCompile(`"id":"(\w+)"`).FindStringSubmatch(page.post("/api/devices", "{}"))[1]
	chromium.Call[chromedp.Void](page.Page, `async (id) => {
		const devices = document.querySelector("face-devices");
		await devices.removeDevice(id, {});
		await devices.refresh();
	}`, id)
	page.says("Your session has ended. Sign in again.")
	assert.Contains(t, page.post("/api/sign-in/finish", "proof"), "This device was removed.")
	assert.Equal(t, "200 null", page.post("/api/session", "{}"))
	assert.Regexp(t, "^revoked", page.run("#sign-in"))

	// The session begins behind the page's back, which shows after Back.
	page.post("/api/password", "{ password: "+strconv.Quote(password)+" }")
	page.Do(chromedp.Navigate("http://localhost:" + port + "/style.css"))
	chromium.Call[chromedp.Void](page.Page, `() => { setTimeout(() => history.back()); }`)
	waitAcrossLoads(t, page.Page, `document.body.innerText.includes("Signed in as owner")`)
	page.press("#sign-out")
	page.says("Sign in with the password")

	worker.Stop()
	hanging, err := net.Listen("tcp", "127.0.0.1:"+port)
	require.NoError(t, err)
	defer hanging.Close()
	chromium.Call[chromedp.Void](page.Page, `() => { AbortSignal.timeout = AbortSignal.timeout.bind(AbortSignal, 200); }`)
	withPassword(password, "The site is not answering.")
	for _, line := range page.Errors() {
		assert.Contains(t, line, "Failed to load resource", "no exception, and nothing that the CSP stopped")
	}
}

// guideAccounts stands for the reader's own sessions.
const guideAccounts = `
export const justSignedIn = async (c) => c.req.header("User");
export const takeNonce = async () => "nonce";
export const startSession = (c, { user }) => c.text(user);`

// testWorkersGuide follows "In your own Worker" of docs/deploy-workers.md, from an empty folder.
func testWorkersGuide(t *testing.T, tarball string) {
	project, guide := workerd.NewProject(t), manual.Read(t, "deploy-workers.md")
	webtest.CopyFile(t, tarball, project.Dir)
	writeIn(t, project.Dir, "package.json", "{}")
	writeIn(t, project.Dir, "src/accounts.js", guideAccounts)
	writeIn(t, project.Dir, "src/index.ts", codeBlocks(guide, "ts")[0])
	writeIn(t, project.Dir, "wrangler.json", codeBlocks(guide, "json")[0])
	commands := codeBlocks(guide, "sh")
	project.Run(t, commands[0], strings.TrimSuffix(commands[1], "npx --no -- wrangler dev\n"))
	worker := project.Dev(t, webtest.FreePort(t))

	user := edgeUser{url: worker.URL + "/face", face: synthetic.New(1, 128).Stranger()}
	_, ready := askEdge(t, http.MethodGet, user.url+protocol.PathReady, "")
	assert.JSONEq(t, `{"status":"ok"}`, ready)
	_, grant := askEdge(t, http.MethodPost, worker.URL+"/grant", "", "User", "ada")
	var err error
	user.credential, err = client.New(user.url).Enroll(t.Context(), client.Enrollment{Grant: grant, Model: "sface", Embeddings: [][]float32{user.face}})
	require.NoError(t, err)
	_, session := askEdge(t, http.MethodPost, worker.URL+"/session", user.token(t))
	assert.Equal(t, "ada", session)
	assert.True(t, worker.Cron(t))
}
