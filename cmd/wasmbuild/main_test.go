package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/e2e/webtest"
)

func readFile(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return content
}

func TestBrowserModuleIsSmallAndReproducible(t *testing.T) {
	first, second, elsewhere := t.TempDir(), t.TempDir(), t.TempDir()
	var report strings.Builder
	require.NoError(t, run("", first, []string{"browser"}, &report))
	wasm := readFile(t, first, "faceveil.wasm")
	t.Log(report.String())
	assert.Contains(t, report.String(), "faceveil.wasm")
	assert.LessOrEqual(t, gzipSize(wasm), 680_000)
	manual.Says(t, "benchmarks.md", "| Chromium | size of the module, gzip | %.0f KB |", float64(gzipSize(wasm))/1e3)
	manual.Says(t, "../README.md", "| %.0f KB with gzip |", float64(gzipSize(wasm))/1e3)

	// Another path, and an environment that would change a plain build.
	root := webtest.Root(t)
	for _, folder := range []string{"core", "protocol", "wasm/browser", "internal/kernel", "internal/keyschedule", "internal/pipeline"} {
		require.NoError(t, os.CopyFS(filepath.Join(elsewhere, folder), os.DirFS(filepath.Join(root, folder))))
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		webtest.CopyFile(t, filepath.Join(root, name), elsewhere)
	}
	t.Setenv("GOEXPERIMENT", "none")
	t.Setenv("GOTOOLCHAIN", "local")
	t.Setenv("GOFLAGS", "-gcflags=all=-N")
	t.Chdir(filepath.Join(elsewhere, "core"))
	require.NoError(t, run("", second, []string{"browser"}, io.Discard))
	assert.True(t, string(wasm) == string(readFile(t, second, "faceveil.wasm")), "the modules differ") //nolint:testifylint // Equal would print megabytes
	assert.Equal(t, readFile(t, first, "faceveil.js"), readFile(t, second, "faceveil.js"))
}

func TestRefusesBadArguments(t *testing.T) {
	require.ErrorContains(t, run("", "", nil, io.Discard), "-o DIR")
	require.ErrorContains(t, run("", t.TempDir(), []string{"server"}, io.Discard), `"server" is not a target`)
	require.ErrorContains(t, run(t.TempDir(), t.TempDir(), nil, io.Discard), "not the root of a faceveil checkout")
}
