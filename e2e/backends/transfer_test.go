//go:build unix

package backends_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/pgtest"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

func (s *site) export(args ...string) string {
	text := s.run(append([]string{"export"}, args...)...)
	require.NoError(s, os.WriteFile(s.path("export.jsonl"), []byte(text), 0o600))
	return text
}

func TestBackendsMoveBetweenStores(t *testing.T) {
	s, postgres := newSite(t), pgtest.Start(t).URL
	first := s.serve("first.db")
	people := make([]person, 30)
	for i := range people {
		people[i] = s.enroll(first)
	}
	require.NoError(t, people[0].revoke(t.Context(), first))
	require.Error(t, people[1].impostor().signIn(t.Context(), first.URL))

	original := s.export("--server", first.URL, "--batch=7")
	second := s.serve(postgres)
	// The revocation has added an empty row.
	assert.Equal(t, "read 31 rows: added 31, destroyed 0", s.run("import", "--server", second.URL, "export.jsonl"))
	assert.Equal(t, original, s.export("--db", postgres))
	s.run("import", "--db=third.db", "export.jsonl")
	assert.Equal(t, "read 31 rows: added 0, destroyed 0", s.run("import", "--db=third.db", "export.jsonl"))
	assert.Equal(t, original, s.export("--db=third.db"))

	for _, n := range []*node{second, s.serve("third.db")} {
		assert.Equal(t, protocol.CodeRevoked, client.CodeOf(people[0].signIn(t.Context(), n.URL)))
		for _, p := range people[1:] {
			require.NoError(t, p.signIn(t.Context(), n.URL))
		}
	}

	s.fails(2, "no such file", "export", "--db=mistyped.db")
	s.env = []string{"FACEVEIL_SECRET=" + server.GenerateSecret().Text()}
	s.fails(2, "which this server does not hold", "import", "--db=fourth.db", "export.jsonl")
	s.env = nil
	s.run("import", "--db=fourth.db", "export.jsonl")
}

func TestBackendsRestoreFromBackup(t *testing.T) {
	s := newSite(t)
	n := s.serve("live.db", "--audit-log=audit.log")
	kept, revoked, erased := s.enroll(n), s.enroll(n), s.enroll(n)
	require.Zero(t, n.stop(syscall.SIGTERM))
	backup := t.TempDir()
	webtest.CopyFile(t, s.path("live.db"), backup)

	n = s.serve("live.db", "--audit-log=audit.log")
	late := s.enroll(n)
	require.NoError(t, kept.signIn(t.Context(), n.URL))
	require.NoError(t, revoked.revoke(t.Context(), n))
	require.NoError(t, late.revoke(t.Context(), n))
	s.run("erase", "--server", n.URL, erased.User)
	n.stop(syscall.SIGKILL)

	db := backup + "/live.db"
	assert.Equal(t, "audit.log: replayed 3 events, destroyed 2\nstored the last sign-in of 1 credentials", s.run("restore", "--db", db, "audit.log"))
	s.fails(2, "no audit record", "restore", "--db", db, "policy.json")
	n = s.serve(db)
	require.NoError(t, kept.signIn(t.Context(), n.URL))
	for _, p := range []person{revoked, erased, late} {
		assert.Equal(t, protocol.CodeRevoked, client.CodeOf(p.signIn(t.Context(), n.URL)))
	}
}

func TestBackendsTheDocumentedBackupRunsTwice(t *testing.T) {
	s := newSite(t)
	page, err := os.ReadFile(filepath.Join(webtest.Root(t), "docs", "deploy.md"))
	require.NoError(t, err)
	script := regexp.MustCompile("(?s)## Backup and restore.*?```sh\n(.*?)```").FindStringSubmatch(string(page))[1]
	n := s.serve("faceveil.db")
	for _, rows := range []string{`{"rows":1}`, `{"rows":2}`} {
		s.enroll(n)
		webtest.Run(t, s.dir, "sh", "-c", strings.ReplaceAll(script, "/var/lib/faceveil", "."))
		info, err := os.Stat(s.path("backup.db"))
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
		assert.Contains(t, s.run("export", "--db=backup.db"), rows)
	}
}
