package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
)

// guideServer serves the guides' backends. Under /backend/, the page may call any function of backend.ts.
const guideServer = `
import { getMigrations } from "better-auth/db/migration";
import { fromNodeHeaders, toNodeHandler } from "better-auth/node";
import express from "express";
import { auth } from "./auth";
import * as backend from "./backend";
import { POST } from "./route";
await (await getMigrations(auth.options)).runMigrations();
express()
	.all("/api/auth/*route", toNodeHandler(auth))
	.post("/pay", express.text(), async ({ headers, body }, response) => {
		const reply = await POST(new Request("http://localhost/pay", { method: "POST", headers: fromNodeHeaders(headers), body }));
		response.status(reply.status).send(await reply.text());
	})
	.post("/backend/:name", express.json(), async ({ params, body }, response) => {
		response.json(await Promise.resolve(backend[params.name](...body)).catch((error) => error.code));
	})
	.listen(Number(process.env.PORT), "127.0.0.1");`

const guidePage = `
import { createRoot } from "react-dom/client";
import { client, Face } from "./face";
import { Pay } from "./pay";
function Page() {
	const { data } = client.useSession();
	return <><Face />{data && <Pay user={data.user} amount={25} />}</>;
}
createRoot(document.body.appendChild(document.createElement("main"))).render(<Page />);
window.client = client;`

func documentedCSP(t *testing.T, sites *twoOrigins) string {
	csp := regexp.MustCompile(`(?m)^default-src .*$`).FindString(manual.Read(t, "integration.md"))
	require.True(t, strings.HasPrefix(csp, webtest.CSP))
	return strings.Replace(csp, "http://localhost:8080", sites.apiOrigin, 1)
}

// testGuides type-checks and runs each TypeScript block of integration.md and client.md, with only its addresses changed.
func testGuides(t *testing.T, app string) {
	sites := startTwoOrigins(t)
	dir := filepath.Join(app, "src", "guide")
	require.NoError(t, os.Mkdir(dir, 0o755))
	guides := strings.NewReplacer("http://localhost:8080", sites.serverURL, "http://localhost:3000", sites.origin).
		Replace(manual.Read(t, "integration.md") + manual.Read(t, "client.md"))
	blocks := regexp.MustCompile("(?s)```tsx?\n// (\\w+\\.tsx?)\n(.*?)```").FindAllStringSubmatch(guides, -1)
	require.Len(t, blocks, strings.Count(guides, "```ts"))
	for _, block := range append(blocks, []string{"", "server.js", guideServer}, []string{"", "main.jsx", guidePage}) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, block[1]), []byte(block[2]), 0o644))
	}
	checkTypes(t, app, dir)
	esbuild := filepath.Join(webtest.Root(t), "web", "node_modules", ".bin", "esbuild")
	webtest.Run(t, dir, esbuild, "--bundle", "--format=esm", "--splitting", "--jsx=automatic", "--outdir=../../public", "main.jsx", "page.ts", "protect.ts")
	webtest.Run(t, dir, esbuild, "--bundle", "--format=esm", "--platform=node", "--packages=external", "--outfile=server.mjs", "server.js")

	sites.mux.Handle("/", http.FileServer(http.Dir(filepath.Join(app, "public"))))
	sites.mux.Handle("/{$}", webtest.EmptyPage(documentedCSP(t, sites)))
	backend := startNode(t, dir, "server.mjs", "BETTER_AUTH_URL="+sites.origin)
	for _, route := range []string{"/api/auth/", "/pay", "/backend/"} {
		sites.mux.Handle(route, backend)
	}
	browser := chromium.Start(t)
	t.Run("without Better Auth", func(t *testing.T) { testPlainGuide(t, browser.Open(t, sites.origin)) })
	t.Run("with Better Auth", func(t *testing.T) { testBetterAuthGuide(t, openAppPage(t, browser, sites.origin), sites) })
}

// guideMisuse would pass if a type were lost, as it is when a declaration names a package that is not there.
const guideMisuse = `
import { auth } from "./auth";
import { client } from "./face";
// @ts-expect-error
auth.api.confirmFace({ headers: new Headers(), body: { token: "", nonce: "" } });
// @ts-expect-error
client.face.devices("an id");
// @ts-expect-error
client.useSession().data?.session.faceDevice?.toFixed();`

// checkTypes runs a strict tsc over the package's declarations too. They may name only what it depends on.
func checkTypes(t *testing.T, app, dir string) {
	// Better Auth's own declarations name Bun's module.
	for name, text := range map[string]string{"misuse.ts": guideMisuse, "bun.d.ts": `declare module "bun:sqlite" { class Database {} }`} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	manifest, err := os.ReadFile(filepath.Join(app, "node_modules", "faceveil", "package.json"))
	require.NoError(t, err)
	var declared struct{ Dependencies, PeerDependencies map[string]string }
	require.NoError(t, json.Unmarshal(manifest, &declared))
	maps.Copy(declared.Dependencies, declared.PeerDependencies)

	imports := regexp.MustCompile(`via "((?:@[\w-]+/)?\w[\w-]*)[^"]*" from file 'node_modules/faceveil/`).
		FindAllStringSubmatch(webtest.Run(t, app, "node_modules/.bin/tsc", "--skipLibCheck", "false", "--explainFiles"), -1)
	require.NotEmpty(t, imports)
	for _, match := range imports {
		assert.Contains(t, declared.Dependencies, match[1])
	}
}

func testBetterAuthGuide(t *testing.T, page appPage, sites *twoOrigins) {
	page.exec(`await import("/main.js"); await client.signUp.email({ name: "User", email: "user@example.com", password: "a long password" })`)
	require.Equal(t, "enrolled", page.run("[mode=enroll]"))
	require.Equal(t, "refused", page.run("[mode=confirm]"))
	sites.yesterday(func() { require.Equal(t, "enrolled", page.run("[mode=enroll]")) })
	page.says("face-devices", "This device")

	page.exec(`await client.signOut()`)
	page.says("[mode=sign-in]", "Sign in with your face")
	page.run("[mode=sign-in]")
	page.says("[mode=enroll]", "Set up face sign-in")
	require.Equal(t, "confirmed", page.run("[mode=confirm]"))
	assert.NotEmpty(t, chromium.Call[string](page.Page, `async () => (await client.getSession()).data.session.faceDevice`))

	page.exec(`const send = fetch;
		window.fetch = (url, init) => send(url, { ...init, body: init?.body?.replace('"amount":25', '"amount":2500') })`)
	require.Equal(t, "refused", page.run("[mode=confirm]"))
	assert.Contains(t, page.text("[mode=confirm]"), "That try is no longer valid.")

	page.exec(`document.documentElement.lang = "de"`)
	require.Equal(t, "refused", page.run("[mode=enroll]"))
	assert.Contains(t, page.text("[mode=enroll]"), "erneut ohne Ihr Gesicht")
}

func testPlainGuide(t *testing.T, page *chromium.Page) {
	people := synthetic.New(8, 128).People(2, 4, 0.99)
	results := chromium.Call[map[string]any](page, `async (alice, stranger) => {
		const page = await import("/page.js");
		const backend = async (name, ...args) => (await fetch("/backend/" + name, {
			method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(args),
		})).json();
		const signIn = async (sample) => (await page.signIn("alice", await backend("beginSignIn", "session"), async () => sample)) ?? "no token";
		const enroll = async () => page.enroll(await backend("grant", "alice"), alice.slice(1));

		const results = { before: await signIn(alice[0]) };
		const { id } = await enroll();
		results.stranger = await signIn(stranger);
		const token = await signIn(alice[0]);
		results.user = await backend("finishSignIn", "session", token);
		results.again = await backend("finishSignIn", "session", token);
		results.devices = (await backend("devices", "alice")).map(({ label, consent }) => label + " " + consent).join();
		results.removedByOther = await backend("removeDevice", "bob", id);
		results.removed = await backend("removeDevice", "alice", id);
		results.removedAgain = await backend("removeDevice", "alice", id);
		await enroll();
		results.erased = await backend("deleteAccount", "alice");
		await page.forgetEveryone();
		results.after = await signIn(alice[0]);
		results.template = (await import("/protect.js")).template.slice(0, 28);
		return results;
	}`, people[0], people[1][0])

	assert.Equal(t, map[string]any{
		"before": "no token", "stranger": "no token", "user": "alice", "again": "invalid_argument",
		"devices": "Work laptop 2027-01", "removedByOther": "unknown_credential", "removed": true, "removedAgain": false, "erased": 1.0,
		"after": "no token", "template": "fvt1/my-model/4/sign:k=8192,",
	}, results)
}
