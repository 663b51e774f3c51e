package webtest

import (
	"net/http"
	"net/http/httptest"
	"strings"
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
	return StartAt(tb, "127.0.0.1", config)
}

// StartAt is Start under another name of the loopback address. Passkeys need one, such as localhost.
func StartAt(tb testing.TB, host string, config server.Config) *App {
	tb.Helper()
	mux := Pages(tb)
	site := httptest.NewServer(mux)
	origin := strings.Replace(site.URL, "127.0.0.1", host, 1)
	config.Origins = append([]string{origin}, config.Origins...)
	api := servertest.Start(tb, config)
	tb.Cleanup(site.Close)
	mux.Handle("/", api.Server)
	return &App{Server: api, Origin: origin, Mux: mux}
}
