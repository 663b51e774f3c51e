package workerd

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/webtest"
)

var built struct {
	sync.Mutex
	dir string
}

// Build returns the folder that `wasmbuild worker` writes. It builds once for each test binary.
func Build(tb testing.TB) string {
	tb.Helper()
	built.Lock()
	defer built.Unlock()
	if built.dir != "" {
		return built.dir
	}
	root := webtest.Root(tb)
	webtest.DependOn(tb, "wasm/worker", "cmd/wasmbuild", "web/scripts")
	modules := filepath.Join(root, "web", "node_modules")
	if _, missing := os.Stat(filepath.Join(modules, "miniflare")); missing != nil {
		webtest.Run(tb, filepath.Dir(modules), "npm", "ci")
	}
	workingDir, err := os.Getwd()
	require.NoError(tb, err)
	dir := filepath.Join(modules, ".cache", "faceveil-worker", filepath.Base(workingDir))
	require.NoError(tb, os.RemoveAll(dir))
	webtest.Run(tb, root, "go", "run", "./cmd/wasmbuild", "-o", dir, "worker")
	built.dir = dir
	return dir
}
