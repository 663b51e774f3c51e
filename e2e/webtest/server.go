package webtest

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/server"
)

// App is one origin that serves Pages and a real faceveil server.
type App struct {
	*servertest.Server
	// Origin is the URL to open. Pages reach the server at "/".
	Origin string
	// Mux takes a test's own routes, which win over the server's.
	Mux *http.ServeMux
}

// Start fills what the config leaves empty as servertest.Start does, and sets its origin.
func Start(tb testing.TB, config server.Config) *App {
	tb.Helper()
	mux := Pages(tb)
	site := httptest.NewServer(mux)
	config.Origins = append([]string{site.URL}, config.Origins...)
	api := servertest.Start(tb, config)
	tb.Cleanup(site.Close)
	mux.Handle("/", api.Server)
	return &App{Server: api, Origin: site.URL, Mux: mux}
}
