// Package webtest builds the npm package and the demo's site for tests, and serves them.
package webtest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root returns the root of the checkout.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	require.NoError(tb, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	require.FailNow(tb, "the test does not run inside the checkout")
	return ""
}

// Dist returns the folder of the built npm package: client/index.js, element/index.js, assets/ and so on.
func Dist(tb testing.TB) string {
	tb.Helper()
	return filepath.Join(output(tb), "dist")
}

// Site returns the folder of the demo's built site.
func Site(tb testing.TB) string {
	tb.Helper()
	return filepath.Join(output(tb), "site")
}

// NeedWeights skips a test of the default face model if the build had to do without it.
func NeedWeights(tb testing.TB) {
	tb.Helper()
	found, err := fs.Glob(os.DirFS(Site(tb)), "faceveil/sface-*")
	require.NoError(tb, err)
	if len(found) == 0 {
		tb.Skip("the face model's weights are neither cached nor in FACEVEIL_MODELS")
	}
}

func output(tb testing.TB) string {
	tb.Helper()
	return BuildOnce(tb, "test", func(dir string) {
		_ = os.Getenv("FACEVEIL_MODELS") // as DependOn does for folders
		DependOn(tb, "web/src", "web/demo", "web/scripts", "wasm", "cmd/wasmbuild")
		Run(tb, filepath.Join(Root(tb), "web"), "npm", "run", "build", "--", "--dist", filepath.Join(dir, "dist"), "--site", filepath.Join(dir, "site"))
	})
}

var (
	building sync.Mutex
	built    = map[string]bool{}
)

// BuildOnce fills a folder once for each test binary. Each has its own, since packages are tested side by side.
func BuildOnce(tb testing.TB, name string, build func(dir string)) string {
	tb.Helper()
	building.Lock()
	defer building.Unlock()
	modules := filepath.Join(Root(tb), "web", "node_modules")
	workingDir, err := os.Getwd()
	require.NoError(tb, err)
	// Under node_modules, Node finds the package's dependencies, and Go and the linters look for nothing.
	dir := filepath.Join(modules, ".cache", "faceveil-"+name, filepath.Base(workingDir))
	if !built[name] {
		if _, missing := os.Stat(filepath.Join(modules, ".package-lock.json")); missing != nil {
			Run(tb, filepath.Dir(modules), "npm", "ci")
		}
		require.NoError(tb, os.RemoveAll(dir))
		build(dir)
		built[name] = true
	}
	return dir
}

// DependOn lists folders that only a child process reads, so that go test does not reuse a result after they change.
func DependOn(tb testing.TB, folders ...string) {
	tb.Helper()
	for _, folder := range folders {
		require.NoError(tb, filepath.WalkDir(filepath.Join(Root(tb), folder), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
}

// Pack returns the path of the package's tarball, as `npm pack` makes it.
func Pack(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	require.NoError(tb, os.CopyFS(filepath.Join(dir, "dist"), os.DirFS(Dist(tb))))
	CopyFile(tb, filepath.Join(Root(tb), "web", "package.json"), dir)
	return filepath.Join(dir, strings.TrimSpace(Run(tb, dir, "npm", "pack", "--silent", "--ignore-scripts")))
}

// CopyFile copies a file into a folder.
func CopyFile(tb testing.TB, path, dir string) {
	tb.Helper()
	content, err := os.ReadFile(path)
	require.NoError(tb, err)
	require.NoError(tb, os.WriteFile(filepath.Join(dir, filepath.Base(path)), content, 0o644))
}
