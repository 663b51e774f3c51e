// Package workerd runs the Worker in real workerd, on loopback and a local D1, for the length of a test.
package workerd

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/internal/settings"
	"github.com/faceveil/faceveil/server"
)

const startTimeout = 2 * time.Minute

var listening = regexp.MustCompile(`(?:faceveil: listening|Ready) on (\S+)\n`)

// Options change what wasmbuild wrote.
type Options struct {
	// Vars are the Worker's variables, and nil removes one. The defaults are those of package servertest, and a new secret.
	Vars map[string]any
	// RateLimit is the requests allowed in a period. Zero puts the limit out of reach.
	RateLimit int
	// State is a folder in which D1 persists.
	State string
	// Entry, if set, is a file of wasm/worker/testdata that runs in place of the loader's own entry point.
	Entry string
	// Inspect opens the inspector, which HeapBytes needs.
	Inspect bool
	// Wrangler runs it under `wrangler dev`, whose clock stands at zero at the top level, as Cloudflare's does.
	Wrangler bool
	// Edit may change the copy of the folder that runs, and its wrangler.json.
	Edit func(dir string, config map[string]any)
}

// Worker is a running Worker, with clients for it.
type Worker struct {
	URL    string
	Admin  *client.Admin
	Client *client.Client

	node   *exec.Cmd
	exited chan struct{}
	log    lockedBuffer
}

// Start builds the Worker, applies its migrations and serves it.
func Start(tb testing.TB, options Options) *Worker {
	tb.Helper()
	dir, database := prepare(tb, options)
	state := cmp.Or(options.State, tb.TempDir())
	// The developer's own FACEVEIL_ variables must not reach the Worker.
	env := []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + tb.TempDir()}
	if options.Wrangler {
		return serve(tb, wranglerDev(tb, dir, database, state, env))
	}
	node := exec.Command("node", "--import", "tsx", "scripts/worker.ts", "--dir", dir, "--state", state)
	node.Dir, node.Env = filepath.Join(webtest.Root(tb), "web"), env
	if options.Inspect {
		node.Args = append(node.Args, "--inspect")
	}
	return serve(tb, node)
}

// serve returns once the command says where it listens.
func serve(tb testing.TB, node *exec.Cmd) *Worker {
	tb.Helper()
	w := &Worker{node: node, exited: make(chan struct{})}
	w.node.Stdout, w.node.Stderr = &w.log, &w.log
	require.NoError(tb, w.node.Start())
	go func() {
		_ = w.node.Wait() // it ends by a signal
		close(w.exited)
	}()
	tb.Cleanup(func() {
		w.Stop()
		if log := w.Log(); tb.Failed() {
			tb.Logf("the Worker's log ends:\n%s", log[max(0, len(log)-4000):])
		}
	})
	for deadline := time.After(startTimeout); w.URL == ""; {
		select {
		case <-w.exited:
			require.FailNow(tb, "workerd did not start")
		case <-deadline:
			require.FailNow(tb, "workerd did not start in time")
		case <-time.After(20 * time.Millisecond):
			if match := listening.FindStringSubmatch(w.Log()); match != nil {
				w.URL = match[1]
			}
		}
	}
	w.Admin, w.Client = client.NewAdmin(w.URL, servertest.AdminToken), client.New(w.URL)
	return w
}

// prepare returns a folder to run, and the name of its database's binding.
func prepare(tb testing.TB, options Options) (dir, database string) {
	tb.Helper()
	dir = tb.TempDir()
	require.NoError(tb, os.CopyFS(dir, os.DirFS(Build(tb))))
	path := filepath.Join(dir, "wrangler.json")
	text, err := os.ReadFile(path)
	require.NoError(tb, err)
	var config map[string]any
	require.NoError(tb, json.Unmarshal(text, &config))

	vars := config["vars"].(map[string]any)
	vars[settings.Secret], vars[settings.AdminToken] = server.GenerateSecret().Text(), servertest.AdminToken
	vars["FACEVEIL_ORIGIN"], vars["FACEVEIL_POLICY"] = servertest.Origin, servertest.Policy
	maps.Copy(vars, options.Vars)
	maps.DeleteFunc(vars, func(_ string, value any) bool { return value == nil })
	limiter := config["ratelimits"].([]any)[0].(map[string]any)
	limiter["simple"].(map[string]any)["limit"] = cmp.Or(options.RateLimit, 1e9)
	if options.Entry != "" {
		require.NoError(tb, os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(filepath.Join(webtest.Root(tb), "wasm", "worker", "testdata"))))
		config["main"] = "testdata/" + options.Entry
	}
	if options.Edit != nil {
		options.Edit(dir, config)
	}
	text, err = json.Marshal(config)
	require.NoError(tb, err)
	require.NoError(tb, os.WriteFile(path, text, 0o600))
	return dir, config["d1_databases"].([]any)[0].(map[string]any)["binding"].(string)
}

// Stop ends workerd, and may be called again.
func (w *Worker) Stop() {
	_ = w.node.Process.Signal(syscall.SIGTERM) // fails only if it has ended
	<-w.exited
}

// Log returns what the Worker has logged. Lines may arrive a moment after the reply of their request.
func (w *Worker) Log() string { return w.log.String() }

// Cron fires the cron trigger, and reports whether it succeeded.
func (w *Worker) Cron(tb testing.TB) bool {
	tb.Helper()
	reply, err := http.Get(w.URL + "/cdn-cgi/local/scheduled")
	require.NoError(tb, err)
	defer reply.Body.Close()
	_, err = io.Copy(io.Discard, reply.Body)
	require.NoError(tb, err)
	return reply.StatusCode == http.StatusOK
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// Build returns the folder that `wasmbuild worker` writes.
func Build(tb testing.TB) string {
	tb.Helper()
	return webtest.BuildOnce(tb, "worker", func(dir string) {
		webtest.DependOn(tb, "wasm/worker", "cmd/wasmbuild", "web/scripts")
		webtest.Run(tb, webtest.Root(tb), "go", "run", "./cmd/wasmbuild", "-o", dir, "worker")
	})
}
