//go:build unix

package backends_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/conformance"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/server"
)

func (s *site) enrollArgs(n *node, user string, rows [][]float32) []string {
	grant := s.run("grant", "--server", n.URL, user)
	return []string{"enroll", "--server", n.URL, "--grant", grant, "--credential", user + ".credential", s.writeJSON("rows.json", rows)}
}

func (s *site) verifyArgs(user string, row []float32) []string {
	return []string{"verify", "--credential", user + ".credential", s.writeJSON("row.json", row)}
}

func TestBackendsFortyPeopleFromTheCommandLine(t *testing.T) {
	s, people := newSite(t), realdata.FortyPeople(t)
	n := s.await(s.launch(serveArgs("faceveil.db")...)) // with the default rate limit
	verifier := client.NewVerifier(n.URL, conformance.Origins[0])
	passed := 0
	for i, samples := range people {
		user := fmt.Sprint("user-", i)
		s.run(s.enrollArgs(n, user, samples[:3])...)
		for _, sample := range samples[3:] {
			if token, _, status := s.try(append(s.verifyArgs(user, sample), "--nonce=n")...); status == 0 {
				claims, err := verifier.Verify(t.Context(), token, "n")
				require.NoError(t, err)
				require.Equal(t, user, claims.Subject)
				passed++
			}
		}
		s.fails(1, "no_match", s.verifyArgs(user, people[(i+1)%len(people)][0])...)
	}
	t.Logf("%d of 280 signed in", passed)
	assert.GreaterOrEqual(t, float64(passed)/280, 0.99)
}

func TestBackendsCommandLine(t *testing.T) {
	s, rows := newSite(t), synthetic.New(1, 512).People(1, 3, 0.8)[0]
	n := s.serve("faceveil.db")
	enroll := s.enrollArgs(n, "ann", rows)
	id := s.run(enroll...)
	info, err := os.Stat(s.path("ann.credential"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())

	s.fails(2, "never overwritten", s.enrollArgs(n, "ann", rows)...)
	s.fails(1, "grant_used", append(enroll, "--credential=second")...)
	assert.NoFileExists(t, s.path("second"))
	s.fails(2, "it accepts test (512 values)", s.enrollArgs(n, "bob", [][]float32{{1, 2, 3}})...)
	s.fails(2, "holds 3 embeddings", "verify", "--credential=ann.credential", s.writeJSON("three.json", rows))
	s.fails(2, "512", s.verifyArgs("ann", []float32{1, 2, 3})...)
	s.fails(2, "not a credential", "verify", "--credential=policy.json", "row.json")
	s.run(s.verifyArgs("ann", rows[0])...)
	moved := s.await(s.launch("serve", "--addr=127.0.0.1:0", "--policy=policy.json", "--db=faceveil.db"))
	s.fails(1, "needs --origin "+conformance.Origins[0], append(s.verifyArgs("ann", rows[0]), "--server", moved.URL)...)

	assert.Contains(t, s.run("credentials", "--server", n.URL, "ann"), id)
	s.fails(1, "unknown_credential", "revoke", "--server", n.URL, "bob", id)
	assert.Equal(t, "destroyed 1", s.run("revoke", "--server", n.URL, "ann", id))
	s.fails(1, "revoked", s.verifyArgs("ann", rows[0])...)

	s.env = []string{"FACEVEIL_ADMIN_TOKEN=not-the-right-admin-token"}
	s.fails(1, "unauthorized", "grant", "--server", n.URL, "ann")
	s.env = []string{"FACEVEIL_ADMIN_TOKEN="}
	s.fails(2, "FACEVEIL_ADMIN_TOKEN is missing", "grant", "--server", n.URL, "ann")
	assert.Zero(t, n.stop(syscall.SIGTERM))
	s.fails(2, "connection refused", s.verifyArgs("ann", rows[0])...)
}

func TestBackendsSecretAtStart(t *testing.T) {
	s := newSite(t)
	s.secrets = nil
	s.fails(2, "FACEVEIL_SECRET is missing", serveArgs("postgres://127.0.0.1/none")...)
	n := s.serve("data/faceveil.db")
	n.stop(syscall.SIGTERM)
	secretFiles := filesUnder(t, s.config)
	require.Len(t, secretFiles, 1)
	assert.Contains(t, n.log(), secretFiles[0])
	assert.Equal(t, []string{s.path("data/faceveil.db")}, filesUnder(t, s.path("data")))

	s.secrets = []server.Secret{server.GenerateSecret()}
	s.fails(2, "wrong secret", serveArgs("data/faceveil.db")...)
	s.secrets = nil
	n = s.serve("data/faceveil.db")
	p := s.enroll(n)
	n.stop(syscall.SIGTERM)

	require.NoError(t, os.Rename(s.path("data"), s.path("moved")))
	n = s.serve("moved/faceveil.db")
	require.NoError(t, p.signIn(t.Context(), n.URL))
	n.stop(syscall.SIGTERM)

	start := serveArgs("moved/faceveil.db")
	s.fails(2, "put the database elsewhere", serveArgs(filepath.Join(filepath.Dir(secretFiles[0]), "beside.db"))...)
	require.NoError(t, os.Remove(secretFiles[0]))
	s.fails(2, "is missing: set FACEVEIL_SECRET", start...)
	assert.NoFileExists(t, secretFiles[0])
	s.env = []string{"FACEVEIL_SECRET=" + s.run("secret")}
	s.fails(2, "wrong secret: records are sealed under", start...)
	s.env = []string{"FACEVEIL_SECRET=hunter2"}
	s.fails(2, "secret 1 is malformed", start...)
}

func filesUnder(t *testing.T, dir string) (files []string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	return files
}
