package webtest

import (
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// CSP is the policy of docs/integration.md, for a page whose faceveil server is at the same origin.
const CSP = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'"

// Pages serves an empty page under CSP at /, the npm package at /sdk/ and its assets at /faceveil/.
// Tests load it with import("/sdk/client/index.js"), and may add routes of their own.
func Pages(tb testing.TB) *http.ServeMux {
	tb.Helper()
	dist, idb := Dist(tb), filepath.Join(Root(tb), "web", "node_modules", "idb", "build", "index.js")
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", EmptyPage(CSP))
	mux.HandleFunc("/favicon.ico", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	mux.Handle("/faceveil/", http.StripPrefix("/faceveil/", http.FileServer(http.Dir(filepath.Join(Site(tb), "faceveil")))))
	mux.HandleFunc("/idb.js", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, idb) })
	mux.Handle("/sdk/", Scripts(dist))
	return mux
}

// Scripts serves a built package at /sdk/.
func Scripts(dist string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		script, err := fs.ReadFile(os.DirFS(dist), strings.TrimPrefix(r.URL.Path, "/sdk/"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/javascript")
		// An application's bundler would resolve the package's one dependency. An import map would need a looser CSP.
		_, _ = io.WriteString(w, strings.ReplaceAll(string(script), `from"idb"`, `from"/idb.js"`))
	}
}

// EmptyPage serves a page with nothing on it.
func EmptyPage(csp string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", csp)
		_, _ = io.WriteString(w, `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Test</title><body>`)
	}
}
