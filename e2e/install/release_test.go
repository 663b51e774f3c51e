//go:build unix

package install_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/internal/settings"
)

const notices = "THIRD-PARTY-NOTICES.txt"

// unpack returns the one folder that an archive holds.
func unpack(t *testing.T, dist, name string) user {
	u := newUser(t)
	u.run("tar", "xzf", filepath.Join(dist, name+".tar.gz"))
	require.Equal(t, name, u.run("ls", "-A"))
	u.dir = u.path(name)
	return u
}

// Compiling all six takes minutes, so TestRelease builds only the host's and one for Windows.
func TestMakeDistNamesEveryPlatform(t *testing.T) {
	assert.Contains(t, webtest.Run(t, webtest.Root(t), "make", "--dry-run", "dist"),
		" linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64 windows_arm64;")
}

func TestRelease(t *testing.T) {
	webtest.NeedWeights(t)
	webtest.DependOn(t, "cmd", "core", "internal", "server", "tools", "wasm", "web/dist")
	checkout := user{T: t, dir: webtest.Root(t)}
	release := func(more string) (dist string) {
		dist = t.TempDir()
		webtest.Run(t, checkout.dir, "make", "--old-file=web", "dist", "OUT="+dist, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH+" "+more)
		return dist
	}
	dist := release("")
	var manifest struct{ Version string }
	require.NoError(t, json.Unmarshal([]byte(checkout.read("web", "package.json")), &manifest))
	name := "faceveil-" + manifest.Version
	host := name + "-" + runtime.GOOS + "-" + runtime.GOARCH
	archive := unpack(t, dist, host)
	binary := archive.path("faceveil")

	t.Run("checksums", func(t *testing.T) {
		var want string
		for _, file := range []string{host + ".tar.gz", name + "-worker.tar.gz", name + ".tgz"} {
			want += fmt.Sprintf("%x  %s\n", hashOf(t, dist, file), file)
		}
		assert.Equal(t, want, user{T: t, dir: dist}.read("SHA256SUMS"))
	})
	t.Run("again, and for Windows", func(t *testing.T) {
		again, windows := release("windows/amd64"), name+"-windows-amd64"
		assert.Subset(t, strings.Fields(user{T: t, dir: again}.read("SHA256SUMS")), strings.Fields(user{T: t, dir: dist}.read("SHA256SUMS")),
			"equal files give equal archives")
		files, err := zip.OpenReader(filepath.Join(again, windows+".zip"))
		require.NoError(t, err)
		defer files.Close()
		names, err := fs.Glob(files, "*/*")
		require.NoError(t, err)
		assert.Equal(t, []string{windows + "/LICENSE", windows + "/" + notices, windows + "/faceveil.exe"}, names)
	})
	t.Run("licences", func(t *testing.T) {
		assert.Equal(t, checkout.read("LICENSE"), archive.read("LICENSE"))
		text := archive.read(notices)
		for _, part := range []string{"== Go: LICENSE", "== modernc.org/sqlite v", "SIL OPEN FONT LICENSE", "== TensorFlow.js", "== SFace", "== YuNet", "Vincent Mühler"} {
			assert.Contains(t, text, part)
		}
		assert.NotContains(t, text, "testify", "only tests use it")
	})
	t.Run("command line", func(t *testing.T) {
		u := withBinary(t, binary)
		assert.Contains(t, u.run("faceveil", "version"), "faceveil v"+manifest.Version+"\nkernel: "+core.Kernel()+"\n")
		url := u.serveTestPolicy()
		u.enrollAndSignIn(url, url)
	})
	t.Run("demo", func(t *testing.T) {
		url := withBinary(t, binary).serve("--demo")
		useDemo(t, url)
		reply, err := http.Head(url + "/faceveil/sface-2021dec-1.bin")
		require.NoError(t, err)
		defer reply.Body.Close()
		assert.Greater(t, reply.ContentLength, int64(7e6), "the binary holds the weights")
	})
	t.Run("npm", func(t *testing.T) { useTarball(t, filepath.Join(dist, name+".tgz"), binary) })
	t.Run("worker", func(t *testing.T) {
		bundle := unpack(t, dist, name+"-worker")
		assert.Contains(t, bundle.read(notices), "== github.com/syumai/workers v")
		worker := workerd.Start(t, workerd.Options{Edit: func(dir string, _ map[string]any) {
			assert.Equal(t, hashOf(t, dir, "worker.wasm"), hashOf(t, bundle.dir, "worker.wasm"), "two builds differ")
			assert.Equal(t, hashOf(t, dir, "wrangler.json"), hashOf(t, bundle.dir, "wrangler.json"))
			require.NoError(t, os.RemoveAll(dir))
			require.NoError(t, os.CopyFS(dir, os.DirFS(bundle.dir)))
		}})
		withBinary(t, binary).enrollAndSignIn(worker.URL, servertest.Origin)
	})
}

// useTarball makes an application of the package: a page in Chromium, and a backend in Node.
func useTarball(t *testing.T, tarball, binary string) {
	app := newUser(t, settings.AdminToken+"="+servertest.AdminToken)
	app.write("package.json", `{"type": "module"}`)
	app.run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", tarball)
	app.run("npx", "--no", "faceveil-assets", "public/faceveil")
	assert.FileExists(t, app.path("node_modules", "faceveil", "dist", "LICENSE"))
	assert.FileExists(t, app.path("public", "faceveil", notices))
	assert.Contains(t, app.run("ls", "public/faceveil"), "sface-")
	assert.NotRegexp(t, "sface-|yunet-|onnx$", app.run("tar", "tzf", tarball), "users get the weights from their publisher")
	esbuild := filepath.Join(webtest.Root(t), "web", "node_modules", ".bin", "esbuild")
	app.run(esbuild, "--bundle", "--format=esm", "--outdir=public", app.write("page.js", `export * from "faceveil";`))
	app.write("public/index.html", "<!doctype html>")
	site := httptest.NewServer(http.FileServer(http.Dir(app.path("public"))))
	t.Cleanup(site.Close)
	url := withBinary(t, binary).serveTestPolicy("--origin", site.URL)

	backend := func(call string) string {
		return app.run("node", app.write("backend.js", fmt.Sprintf(`
			import { createAdmin } from "faceveil/server";
			const admin = createAdmin({ server: %q, origin: %q, adminToken: process.env.FACEVEIL_ADMIN_TOKEN });
			console.log(%s);`, url, site.URL, call)))
	}
	enrolment, same, stranger := samples()
	results := chromium.Call[[]string](chromium.Start(t).Open(t, site.URL), `async (server, grant, embeddings, ...probes) => {
		const face = (await import("/page.js")).createClient({ server });
		await face.enroll({ grant, embeddings });
		const signIn = (embedding) => face.signIn({ nonce: "n", embedding }).then(({ token }) => token, ({ code }) => code);
		return [await signIn(probes[0]), await signIn(probes[1])];
	}`, url, backend(`await admin.grant("alice")`), enrolment, same, stranger)
	assert.Equal(t, "alice", backend(fmt.Sprintf(`(await admin.verify(%q, { nonce: "n" })).user`, results[0])))
	assert.Equal(t, "no_match", results[1])
}
