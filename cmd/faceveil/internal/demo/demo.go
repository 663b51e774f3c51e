// Package demo is the small application behind `faceveil serve --demo`. It has no passwords: whoever reaches
// it may enrol as anyone, so it answers only pages on this machine.
package demo

import (
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/server"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; " +
	"style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// SamplePolicy suits the page's generated samples. Its threshold was not measured for any real model.
var SamplePolicy = server.Policy{Model: "sample", Dim: 512, MinCosine: 0.46}

// OlderModelNotice is for a site that lacks the default model.
const OlderModelNotice = "This demo runs face-api, the older and much weaker face model, because it was built without the weights of SFace. " +
	"To get them, build it again where huggingface.co can be reached, or with FACEVEIL_MODELS set to a folder that holds the files."

// Config ties the demo to a running server.
type Config struct {
	Site Site
	// API serves every path that is not the demo's.
	API http.Handler
	// URL is where the demo's backend reaches API.
	URL string
	// OnlyOrigin says that URL is the one origin that the server allows.
	OnlyOrigin bool
	Admin      *client.Admin
	Issuer     string
	Policies   []server.Policy
	// Notice, if any, stands at the top of the page.
	Notice string
}

// New returns the page, its backend and the API as one handler.
func New(config Config) http.Handler {
	application := http.NewServeMux()
	application.Handle("GET /", config.Site)
	if config.OnlyOrigin {
		application.Handle("GET /{$}", atOrigin(config.URL, config.Site))
	}
	newBackend(config).register(application)
	guarded := localOnly(http.NewCrossOriginProtection().Handler(application))

	mux := http.NewServeMux()
	for _, pattern := range []string{"/{$}", "/demo/", "/faceveil/"} {
		mux.Handle(pattern, guarded)
	}
	mux.Handle("/", config.API)
	return mux
}

// IsLoopback reports whether a host, with or without a port, can only be this machine.
func IsLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	address, _ := netip.ParseAddr(strings.Trim(host, "[]"))
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// localOnly turns away a name that was pointed at loopback, and a proxy that says what it is.
func localOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		proxied := r.Header.Get("Forwarded") != "" || r.Header.Get("X-Forwarded-For") != ""
		if proxied || !IsLoopback(r.Host) || !IsLoopback(r.RemoteAddr) {
			http.Error(w, "the demo answers only at localhost", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", contentSecurityPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}

// atOrigin sends someone who typed 127.0.0.1 for localhost, or the reverse, to the origin that can enrol.
func atOrigin(origin string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, port, _ := net.SplitHostPort(r.Host)
		if origin != "http://"+r.Host && strings.HasSuffix(origin, ":"+port) {
			http.Redirect(w, r, origin, http.StatusFound)
			return
		}
		next.ServeHTTP(w, r)
	})
}
