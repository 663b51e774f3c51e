package workerd

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/webtest"
)

// offline stops wrangler from asking for updates and for the request's cf object, and from reporting anything.
var offline = []string{
	"CI=true", "NO_COLOR=1", "WRANGLER_HIDE_BANNER=true", "CLOUDFLARE_CF_FETCH_ENABLED=false",
	"WRANGLER_SEND_METRICS=false", "WRANGLER_SEND_ERROR_REPORTS=false",
}

// The package's own command would start this one as a child, and not wait for it after a signal.
const wranglerProgram = "node_modules/wrangler/wrangler-dist/cli.js"

// wranglerDev applies the migrations as a user would, and returns the command that serves the folder.
func wranglerDev(tb testing.TB, dir, database, state string, env []string) *exec.Cmd {
	tb.Helper()
	program := filepath.Join(webtest.Root(tb), "bin", "wrangler", wranglerProgram)
	require.FileExists(tb, program, "wrangler is not installed: `make test` installs it")
	env = append(append(env, offline...), "HOME="+tb.TempDir())
	wrangler := func(args ...string) *exec.Cmd {
		cmd := exec.Command("node", append(append([]string{program}, args...), "--local", "--persist-to", state)...)
		cmd.Dir, cmd.Env = dir, env
		return cmd
	}
	output, err := wrangler("d1", "migrations", "apply", database).CombinedOutput()
	require.NoError(tb, err, "%s", output)
	return wrangler("dev", "--ip", "127.0.0.1", "--port", webtest.FreePort(tb), "--inspector-port", webtest.FreePort(tb))
}
