//go:build unix

// Package backends_test runs the faceveil binary on SQLite and on PostgreSQL.
package backends_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/conformance"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

var (
	binary string
	build  sync.Once
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "faceveil-backends-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "faceveil")
	m.Run()
}

// site is a working folder and an environment in which to run faceveil.
type site struct {
	testing.TB
	dir, config string
	secrets     []server.Secret
	// env comes last, and so overrides.
	env []string
}

func newSite(tb testing.TB) *site {
	build.Do(func() {
		webtest.DependOn(tb, "cmd/faceveil")
		webtest.Run(tb, webtest.Root(tb), "go", "build", "-o", binary, "./cmd/faceveil")
	})
	s := &site{TB: tb, dir: tb.TempDir(), config: tb.TempDir(), secrets: []server.Secret{server.GenerateSecret()}}
	s.writeJSON("policy.json", conformance.Policy)
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) command(args ...string) *exec.Cmd {
	texts := make([]string, len(s.secrets))
	for i, secret := range s.secrets {
		texts[i] = secret.Text()
	}
	cmd := exec.Command(binary, args...)
	cmd.Dir = s.dir
	cmd.Env = append([]string{
		"HOME=" + s.config, "FACEVEIL_SECRET=" + strings.Join(texts, ","), "FACEVEIL_ADMIN_TOKEN=" + conformance.AdminToken,
	}, s.env...)
	return cmd
}

// try runs a command, which must end by itself.
func (s *site) try(args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	require.NoError(s, cmd.Start())
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait() // the status says it all
	return strings.TrimSpace(out.String()), errs.String(), cmd.ProcessState.ExitCode()
}

func (s *site) run(args ...string) string {
	s.Helper()
	stdout, stderr, status := s.try(args...)
	require.Zero(s, status, stderr)
	return stdout
}

func (s *site) fails(status int, message string, args ...string) {
	s.Helper()
	_, stderr, got := s.try(args...)
	require.Contains(s, stderr, message)
	require.Equal(s, status, got, stderr)
}

// node is a running `faceveil serve`.
type node struct {
	URL   string
	cmd   *exec.Cmd
	ended chan struct{}

	mu     sync.Mutex
	stderr bytes.Buffer
}

func (n *node) Write(p []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.stderr.Write(p)
}

func (n *node) log() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.stderr.String()
}

func serveArgs(db string, args ...string) []string {
	return append([]string{"serve", "--addr=127.0.0.1:0", "--policy=policy.json", "--origin", conformance.Origins[0], "--db", db}, args...)
}

func (s *site) launch(args ...string) *node { return s.start(s.command(args...)) }

func (s *site) start(cmd *exec.Cmd) *node {
	n := &node{cmd: cmd, ended: make(chan struct{})}
	if cmd.Stderr == nil {
		cmd.Stderr = n
	}
	require.NoError(s, n.cmd.Start())
	go func() {
		_ = n.cmd.Wait() // stop reports the status
		close(n.ended)
	}()
	s.Cleanup(func() { n.stop(syscall.SIGKILL) })
	return n
}

var listening = regexp.MustCompile(`listening on (\S+)\n`)

// starts waits until the node listens, or has ended.
func (n *node) starts() bool {
	for deadline := time.After(time.Minute); ; {
		if match := listening.FindStringSubmatch(n.log()); match != nil {
			n.URL = match[1]
			return true
		}
		select {
		case <-time.After(2 * time.Millisecond):
			continue
		case <-n.ended:
		case <-deadline:
		}
		return false
	}
}

func (s *site) await(n *node) *node {
	s.Helper()
	if !n.starts() {
		s.Fatalf("the server did not start: %s", n.log())
	}
	return n
}

// serve starts a node with no rate limit.
func (s *site) serve(db string, args ...string) *node {
	s.Helper()
	return s.await(s.launch(serveArgs(db, append([]string{"--rate-limit=0"}, args...)...)...))
}

// stop returns the exit status.
func (n *node) stop(signal syscall.Signal) int {
	_ = n.cmd.Process.Signal(signal) // it may have ended already
	<-n.ended
	return n.cmd.ProcessState.ExitCode()
}

func (n *node) admin() *client.Admin { return client.NewAdmin(n.URL, conformance.AdminToken) }

func (s *site) writeJSON(name string, value any) string {
	text, err := json.Marshal(value)
	require.NoError(s, err)
	require.NoError(s, os.WriteFile(s.path(name), text, 0o600))
	return name
}

type person struct {
	*client.Credential
	face []float32
}

var users atomic.Int64

// enroll enrols a new user.
func enroll(ctx context.Context, url string) (person, error) {
	number := users.Add(1)
	face := synthetic.New(uint64(number), conformance.Policy.Dim).Stranger()
	request := protocol.GrantRequest{User: fmt.Sprint("user-", number), Origin: conformance.Origins[0]}
	grant, err := client.NewAdmin(url, conformance.AdminToken).Grant(ctx, request)
	if err != nil {
		return person{}, err
	}
	credential, err := client.New(url).Enroll(ctx, client.Enrollment{Grant: grant.Grant, Embeddings: [][]float32{face}})
	return person{credential, face}, err
}

func (s *site) enroll(n *node) person {
	s.Helper()
	p, err := enroll(s.Context(), n.URL)
	require.NoError(s, err)
	return p
}

func (p person) signIn(ctx context.Context, url string) error {
	_, err := client.New(url).SignIn(ctx, p.Credential, p.face, "")
	return err
}

// impostor has the person's key and another face.
func (p person) impostor() person {
	return person{p.Credential, synthetic.New(0, len(p.face)).Stranger()}
}

func (p person) revoke(ctx context.Context, n *node) error {
	_, err := n.admin().Revoke(ctx, protocol.RevokeRequest{User: p.User, Credential: p.ID()})
	return err
}
