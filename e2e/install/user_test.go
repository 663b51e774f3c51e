//go:build unix

// Package install_test installs faceveil in each way that users do, in empty folders outside the checkout.
// It needs `make web` to have run.
package install_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/internal/settings"
)

// A user has a working folder and an environment.
type user struct {
	*testing.T
	dir string
	env []string
}

// newUser keeps the machine's settings, such as its proxies, but none of the Makefile's, and of faceveil's only FACEVEIL_MODELS.
func newUser(t *testing.T, env ...string) user {
	kept := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return (strings.HasPrefix(name, "FACEVEIL_") && name != "FACEVEIL_MODELS") || strings.HasPrefix(name, "GIT_") ||
			slices.Contains([]string{"GOEXPERIMENT", "GOTOOLCHAIN", "GOROOT", "GOFLAGS", "GODEBUG"}, name)
	})
	return user{t, t.TempDir(), append(append(kept, webtest.Offline), env...)}
}

func (u user) path(name ...string) string { return filepath.Join(u.dir, filepath.Join(name...)) }

// command goes through env, so that the user's PATH finds the program.
func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.Command("env", args...)
	cmd.Dir, cmd.Env = u.dir, append(slices.Clone(u.env), "PWD="+u.dir)
	return cmd
}

func (u user) try(args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	cmd := u.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	require.NoError(u, cmd.Start())
	_ = cmd.Wait() // the status says it all
	return strings.TrimSpace(out.String()), errs.String(), cmd.ProcessState.ExitCode()
}

func (u user) run(args ...string) string {
	u.Helper()
	stdout, stderr, status := u.try(args...)
	require.Zero(u, status, "%v\n%s\n%s", args, stdout, stderr)
	return stdout
}

func (u user) write(name, content string) string {
	require.NoError(u, os.MkdirAll(filepath.Dir(u.path(name)), 0o755))
	require.NoError(u, os.WriteFile(u.path(name), []byte(content), 0o600))
	return name
}

func (u user) read(name ...string) string {
	content, err := os.ReadFile(u.path(name...))
	require.NoError(u, err)
	return string(content)
}

func (u user) writeJSON(name string, value any) string {
	text, err := json.Marshal(value)
	require.NoError(u, err)
	return u.write(name, string(text))
}

// withBinary is a new user who has one program, and no Go, Node or settings.
func withBinary(t *testing.T, binary string) user {
	bin := t.TempDir()
	require.NoError(t, os.Symlink(binary, filepath.Join(bin, "faceveil")))
	return user{t, t.TempDir(), []string{"PATH=" + bin, "HOME=" + t.TempDir(), settings.AdminToken + "=" + servertest.AdminToken}}
}

// serve returns the server's URL.
func (u user) serve(args ...string) string {
	port := webtest.FreePort(u)
	webtest.Background(u, u.command(append([]string{"faceveil", "serve", "--addr", "127.0.0.1:" + port}, args...)...))
	webtest.WaitForPort(u, port)
	return "http://127.0.0.1:" + port
}

func (u user) serveTestPolicy(args ...string) string {
	return u.serve(append(args, "--policy", u.writeJSON("policy.json", servertest.Policy))...)
}

// samples returns three embeddings to enrol, a fourth of the same person, and one of a stranger.
func samples() (enrolment [][]float32, same, stranger []float32) {
	people := synthetic.New(1, servertest.Policy.Dim).People(2, 4, 0.8)
	return people[0][:3], people[0][3], people[1][0]
}

func (u user) enrollAndSignIn(url, origin string) {
	enrolment, same, stranger := samples()
	grant := u.run("faceveil", "grant", "--server", url, "alice")
	u.run("faceveil", "enroll", "--server", url, "--grant", grant, "--credential", "alice.credential", u.writeJSON("enrol.json", enrolment))
	token := u.run("faceveil", "verify", "--credential", "alice.credential", "--nonce", "n", u.writeJSON("same.json", same))
	claims, err := client.NewVerifier(url, origin).Verify(u.Context(), token, "n")
	require.NoError(u, err)
	assert.Equal(u, "alice", claims.Subject)

	token, refusal, status := u.try("faceveil", "verify", "--credential", "alice.credential", u.writeJSON("stranger.json", stranger))
	assert.Equal(u, 1, status, refusal)
	assert.Empty(u, token)
}
