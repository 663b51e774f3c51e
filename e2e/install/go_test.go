//go:build unix

package install_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/webtest"
)

const (
	module = "github.com/faceveil/faceveil"
	// stockRelease is fetched only if no release of its series is on PATH.
	stockSeries, stockRelease = "go1.27", "go1.27.5"
)

// publish commits the working tree's files to a new repository, so the checkout's own history plays no part.
// It returns the settings that lead git from the module's URL to that repository.
func publish(t *testing.T) []string {
	isolated := []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	// Equal trees get equal versions, which lets Go's build cache serve the next run.
	const date = "2000-01-01T00:00:00Z"
	origin, root := newUser(t, append(isolated, "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)...), webtest.Root(t)
	listed := webtest.Run(t, root, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(strings.TrimSuffix(listed, "\x00"), "\x00") {
		content, err := os.ReadFile(filepath.Join(root, name))
		if !errors.Is(err, fs.ErrNotExist) {
			require.NoError(t, err)
			origin.write(name, string(content))
		}
	}
	origin.run("git", "init", "--quiet")
	origin.run("git", "add", "--all", "--force")
	origin.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message", "Snapshot")
	return append(isolated, "GOPRIVATE="+module, "GONOPROXY="+module, "GONOSUMDB="+module, "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+origin.dir+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
}

// stockGo returns the settings of a plain installation of the oldest Go that go.mod allows.
func stockGo(t *testing.T) []string {
	u, bin := newUser(t), t.TempDir()
	find := []string{"GOTOOLCHAIN=" + stockRelease, "go", "env", "GOROOT"}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		program := filepath.Join(dir, "go")
		if version, _, _ := u.try("GOTOOLCHAIN=local", program, "env", "GOVERSION"); strings.HasPrefix(version, stockSeries) {
			find = []string{"GOTOOLCHAIN=local", program, "env", "GOROOT"}
			break
		}
	}
	require.NoError(t, os.Symlink(filepath.Join(u.run(find...), "bin", "go"), filepath.Join(bin, "go")))
	// wasmbuild asks for the Makefile's release by name. Finding it on PATH saves a second download.
	current, err := exec.LookPath("go")
	require.NoError(t, err)
	name, _, _ := strings.Cut(webtest.Run(t, u.dir, current, "env", "GOVERSION"), "-")
	require.NoError(t, os.Symlink(current, filepath.Join(bin, strings.TrimSpace(name))))
	return []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "GOTOOLCHAIN=auto"}
}

// ownModuleCache keeps the snapshot's version out of the developer's cache, which only supplies the dependencies.
func ownModuleCache(t *testing.T) []string {
	root := webtest.Root(t)
	goEnv := func(name string) string { return strings.TrimSpace(webtest.Run(t, root, "go", "env", name)) }
	// The build cache goes by path, so a new folder each time would compile SQLite each time.
	cache := filepath.Join(root, "build", ".modules")
	require.NoError(t, os.RemoveAll(cache))
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(cache)) })
	return []string{"GOMODCACHE=" + cache, "GOFLAGS=-modcacherw", "GOWORK=off",
		"GOPROXY=file://" + filepath.Join(goEnv("GOMODCACHE"), "cache", "download") + "," + goEnv("GOPROXY")}
}

func TestStockGo(t *testing.T) {
	bin := t.TempDir()
	env := slices.Concat(publish(t), stockGo(t), ownModuleCache(t), []string{"GOBIN=" + bin})
	newUser(t, env...).run("go", "install", module+"/cmd/faceveil@latest", module+"/cmd/wasmbuild@latest")
	binary := filepath.Join(bin, "faceveil")

	t.Run("command line", func(t *testing.T) {
		u := withBinary(t, binary)
		assert.Regexp(t, `^faceveil v0\.0\.0-\S+\nkernel: plain\nbuild: `+regexp.QuoteMeta(stockSeries), u.run("faceveil", "version"))
		url := u.serveTestPolicy()
		u.enrollAndSignIn(url, url)
	})
	t.Run("the hint builds the demo", func(t *testing.T) {
		u := newUser(t, env...)
		_, message, status := u.try(binary, "serve", "--demo", "--addr", "127.0.0.1:0")
		require.Equal(t, 2, status)
		hint := regexp.MustCompile(`\n  (.+)\nand add --demo-assets (\S+)\n`).FindStringSubmatch(message)
		require.NotNil(t, hint, message)
		u.run("npm_config_prefer_offline=true", "sh", "-c", hint[1])
		useDemo(t, withBinary(t, binary).serve("--demo", "--demo-assets", u.path(hint[2])))
	})
	t.Run("wasmbuild", func(t *testing.T) {
		u := newUser(t, env...)
		u.run(filepath.Join(bin, "wasmbuild"), "-o", "out")
		assert.Equal(t, hashOf(t, webtest.Root(t), "web", "dist", "assets", "faceveil.wasm"), hashOf(t, u.dir, "out", "faceveil.wasm"))
		assert.FileExists(t, u.path("out", "worker.wasm"))
	})
	for _, pkg := range []string{"core", "client", "server"} {
		t.Run("go get "+pkg, func(t *testing.T) {
			u := newUser(t, env...)
			u.run("go", "mod", "init", "example.com/app")
			u.run("go", "get", module+"/"+pkg)
			example := user{T: t, dir: webtest.Root(t)}.read(pkg, "example_test.go")
			u.write("example_test.go", example)
			if strings.Contains(example, `"modernc.org/sqlite"`) {
				u.run("go", "get", "-t", ".")
			}
			assert.Contains(t, u.run("go", "test", "-v", "."), "--- PASS: Example ")
			if pkg == "core" {
				required := regexp.MustCompile(`(\S+) v\d`).FindAllStringSubmatch(u.read("go.mod"), -1)
				require.Len(t, required, 1, "core must pull in no dependency")
				assert.Equal(t, module, required[0][1])
			}
		})
	}
}
