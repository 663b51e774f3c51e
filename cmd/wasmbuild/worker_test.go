package main

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/e2e/webtest"
)

func filesOf(t *testing.T, dir string) map[string][]byte {
	files := map[string][]byte{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = readFile(t, dir, name)
		}
		return err
	}))
	return files
}

func TestBackendsWorkerIsSmallAndReproducible(t *testing.T) {
	first, second, elsewhere, root := t.TempDir(), t.TempDir(), t.TempDir(), webtest.Root(t)
	require.NoError(t, run("", first, []string{"worker"}, io.Discard))
	built, size := filesOf(t, first), 0
	for _, content := range built {
		size += gzipSize(content)
	}
	t.Logf("%d bytes gzip", size)
	assert.LessOrEqual(t, size, 3_000_000)
	manual.Says(t, "benchmarks.md", "| Worker | size of the module, gzip | %.3g MB |", float64(gzipSize(built["worker.wasm"]))/1e6)
	assert.Equal(t, filesOf(t, filepath.Join(root, "server", "sqlstore", "migrations")), filesOf(t, filepath.Join(first, "migrations")))

	for _, folder := range []string{"core", "protocol", "server", "internal", "wasm"} {
		require.NoError(t, os.CopyFS(filepath.Join(elsewhere, folder), os.DirFS(filepath.Join(root, folder))))
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		require.NoError(t, copyFile(root, elsewhere, name))
	}
	require.NoError(t, run(elsewhere, second, []string{"worker"}, io.Discard))
	assert.True(t, assert.ObjectsAreEqual(built, filesOf(t, second)), "the builds differ") // Equal would print megabytes

	edited := []byte(`{"name": "mine"}`)
	require.NoError(t, os.WriteFile(filepath.Join(first, wranglerConfig), edited, 0o644))
	require.NoError(t, run("", first, []string{"worker"}, io.Discard))
	assert.Equal(t, edited, readFile(t, first, wranglerConfig), "an upgrade keeps the user's settings")
}
