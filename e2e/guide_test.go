package e2e

import (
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

// guideDriver lets the page call any function of the guide's backend.
const guideDriver = `
import express from "express";
import * as backend from "./backend.js";
express().use(express.json()).post("/:name", async ({ params, body }, response) => {
	response.json(await Promise.resolve(backend[params.name](...body)).catch((error) => error.code));
}).listen(Number(process.env.PORT), "127.0.0.1");`

func readGuide(t *testing.T) string { return manual.Read(t, "integration.md") }

func documentedCSP(t *testing.T, sites twoOrigins) string {
	csp := regexp.MustCompile(`(?m)^default-src .*$`).FindString(readGuide(t))
	require.True(t, strings.HasPrefix(csp, webtest.CSP))
	return strings.Replace(csp, "http://localhost:8080", sites.apiOrigin, 1)
}

// testGuide type-checks and runs each TypeScript block of docs/integration.md, with only its addresses changed.
func testGuide(t *testing.T, app string) {
	sites := startTwoOrigins(t)
	dir := filepath.Join(app, "src", "guide")
	require.NoError(t, os.Mkdir(dir, 0o755))
	guide := strings.NewReplacer("http://localhost:8080", sites.serverURL, "http://localhost:3000", sites.origin).Replace(readGuide(t))
	blocks := regexp.MustCompile("(?s)```ts\n// (\\w+\\.ts)\n(.*?)```").FindAllStringSubmatch(guide, -1)
	require.Len(t, blocks, strings.Count(guide, "```ts"))
	for _, block := range blocks {
		require.NoError(t, os.WriteFile(filepath.Join(dir, block[1]), []byte(block[2]), 0o644))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "driver.js"), []byte(guideDriver), 0o644))
	webtest.Run(t, app, "node_modules/.bin/tsc")
	webtest.Run(t, app, "node_modules/.bin/esbuild", "--bundle", "--format=esm", "--outdir=public", "src/guide/page.ts", "src/guide/protect.ts")

	sites.mux.Handle("/", http.FileServer(http.Dir(filepath.Join(app, "public"))))
	sites.mux.Handle("/{$}", webtest.EmptyPage(documentedCSP(t, sites)))
	sites.mux.Handle("/backend/", http.StripPrefix("/backend", startNode(t, dir, "driver.js")))
	people := synthetic.New(8, 128).People(2, 4, 0.99)
	results := chromium.Call[map[string]any](chromium.Start(t).Open(t, sites.origin), `async (alice, stranger) => {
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
