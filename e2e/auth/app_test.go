// Package auth_test tries faceveil/better-auth in real Better Auth, with a real faceveil server.
package auth_test

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

type object = map[string]any

// An app is web/src/better-auth/testing/app.ts, and the faceveil server that it uses.
type app struct {
	origin string
	api    *servertest.Server
	config object
	people *synthetic.Source
	// down cuts the application off from faceveil's admin routes. Devices and keys are still served.
	down atomic.Bool
	// meddle, if set, gets the next admin request. A short answer is sent only when it returns.
	meddle atomic.Pointer[func(serve func())]
	behind atomic.Int64
}

func startApp(t testing.TB, config object) *app {
	port := webtest.FreePort(t)
	a := &app{origin: "http://127.0.0.1:" + port, people: synthetic.New(1, servertest.Policy.Dim)}
	a.api = servertest.Start(t, server.Config{
		Origins: []string{a.origin},
		Now:     func() time.Time { return time.Now().Add(-time.Duration(a.behind.Load())) },
	})
	adminRoutes := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if a.down.Load() {
			panic(http.ErrAbortHandler)
		}
		serve := func() { a.api.ServeHTTP(w, r) }
		if meddle := a.meddle.Swap(nil); meddle != nil {
			(*meddle)(serve)
		} else {
			serve()
		}
	}))
	t.Cleanup(adminRoutes.Close)
	a.config = object{
		"database": filepath.Join(t.TempDir(), "auth.db"),
		"admin":    object{"server": a.api.URL, "adminServer": adminRoutes.URL, "origin": a.origin, "adminToken": servertest.AdminToken},
	}
	maps.Copy(a.config, config)
	a.startProcess(t, port)
	return a
}

// startProcess returns the URL of one more process on the same database.
func (a *app) startProcess(t testing.TB, port string) string {
	a.config["port"] = port
	config, err := json.Marshal(a.config)
	require.NoError(t, err)
	startNode(t, "app", port, string(config))
	return "http://127.0.0.1:" + port
}

func startNode(t testing.TB, program, port string, args ...string) {
	dir := webtest.BuildOnce(t, "auth", func(dir string) {
		webtest.DependOn(t, "web/src")
		webtest.Run(t, filepath.Join(webtest.Root(t), "web"), "node_modules/.bin/esbuild", "--bundle", "--platform=node", "--format=esm",
			"--out-extension:.js=.mjs", "--outdir="+dir, "src/better-auth/testing/app.ts", "src/better-auth/testing/relying-party.ts")
	})
	node := exec.Command("node", append([]string{filepath.Join(dir, program+".mjs")}, args...)...)
	node.Env = append(node.Environ(), "BETTER_AUTH_TELEMETRY=0", "NODE_ENV=development")
	webtest.Background(t, node)
	webtest.WaitForPort(t, port)
}

// outage lasts until the returned function is called, or the test ends.
func (a *app) outage(t *testing.T) (end func()) {
	a.down.Store(true)
	end = func() { a.down.Store(false) }
	t.Cleanup(end)
	return end
}

// whileHeld runs an interruption while the first admin request of an action waits, served already or not yet.
func (a *app) whileHeld(t *testing.T, served bool, action, interruption func()) {
	held, released, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	a.meddle.Store(new(func(serve func()) {
		if served {
			serve()
		} else {
			defer serve()
		}
		close(held)
		<-released
	}))
	go func() {
		defer close(done)
		action()
	}()
	defer func() {
		close(released)
		<-done
	}()
	select {
	case <-held:
		interruption()
	case <-time.After(30 * time.Second):
		assert.Fail(t, "the action asked faceveil nothing")
	}
}

// ageSessions makes a user's sessions so old.
func (a *app) ageSessions(t testing.TB, u user, age time.Duration) {
	a.update(t, "session", where("userId", u.id), object{"createdAt": time.Now().UTC().Add(-age)})
}

func (a *app) faces(t *testing.T, u user) []protocol.CredentialInfo {
	list, err := a.api.Admin.Credentials(t.Context(), protocol.UserRequest{User: u.id})
	require.NoError(t, err)
	return list.Credentials
}

func where(field string, value any) []object { return []object{{"field": field, "value": value}} }

// update changes rows in Better Auth's database.
func (a *app) update(t testing.TB, model string, where []object, fields object) {
	reply := a.newBrowser(t).must("/test/update", object{"model": model, "where": where, "update": fields})
	require.Positive(t, reply.Count)
}

func (a *app) count(t *testing.T, model string, where []object) int {
	return a.newBrowser(t).must("/test/count", object{"model": model, "where": where}).Count
}

const password = "the tests' password"

// A user comes with the browser that signed up.
type user struct {
	*browser
	id, email string
}

func (a *app) newUser(t testing.TB, name ...string) user {
	u := user{browser: a.newBrowser(t), email: strings.ToLower(rand.Text()) + "@example.com"}
	u.id = u.must("/sign-up/email", object{"name": cmp.Or(append(name, "User")...), "email": u.email, "password": password}).User.ID
	return u
}

func (a *app) newAdministrator(t *testing.T) user {
	u := a.newUser(t)
	a.update(t, "user", where("id", u.id), object{"role": "admin"})
	return u
}

func (u user) signInByPassword() *browser {
	b := u.app.newBrowser(u.t)
	b.must("/sign-in/email", object{"email": u.email, "password": password})
	return b
}
