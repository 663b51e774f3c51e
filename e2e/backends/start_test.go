//go:build unix

package backends_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/pgtest"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/sqlstore"
)

func (s *site) read(name string) string {
	content, err := os.ReadFile(s.path(name))
	require.NoError(s, err)
	return string(content)
}

func execSQL(t *testing.T, driver, name, query string) {
	db, err := sql.Open(driver, name)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(query)
	require.NoError(t, err)
}

func TestBackendsLeaveOtherDatabasesAlone(t *testing.T) {
	s, postgres := newSite(t), pgtest.Start(t).URL
	n := s.serve("live.db", "--audit-log=audit.log")
	require.NoError(t, s.enroll(n).revoke(t.Context(), n))
	s.export("--server", n.URL)
	require.NoError(t, os.WriteFile(s.path("empty.db"), nil, 0o600))
	execSQL(t, "sqlite", s.path("shop.db"), "CREATE TABLE orders (id INTEGER)")
	shop, files := s.read("shop.db"), filesUnder(t, s.dir)

	for _, db := range []string{"empty.db", "shop.db", postgres} {
		for _, command := range [][]string{{"export"}, {"restore", "audit.log"}, {"reseal"}, {"secrets"}} {
			s.fails(2, "is not a faceveil database", append(command, "--db", db)...)
		}
	}
	s.fails(2, "another program's tables", "import", "--db=shop.db", "export.jsonl")
	s.fails(2, "another program's tables", serveArgs("shop.db")...)
	s.fails(2, "not a database", "export", "--db=export.jsonl")

	assert.Empty(t, s.read("empty.db"))
	assert.Equal(t, shop, s.read("shop.db"))
	assert.Equal(t, files, filesUnder(t, s.dir))
	contents, err := sqlstore.InspectPostgres(t.Context(), postgres)
	require.NoError(t, err)
	assert.Equal(t, sqlstore.Nothing, contents)
}

func TestBackendsANewDatabaseIsAnnounced(t *testing.T) {
	const news = "new, empty database"
	s := newSite(t)
	dir, err := filepath.EvalSymlinks(s.dir)
	require.NoError(t, err)
	for db, place := range map[string]string{"": filepath.Join(dir, "faceveil-data", "faceveil.db"), pgtest.Start(t).URL: "PostgreSQL"} {
		assert.Regexp(t, news+`.*`+place, s.serve(db).log())
		assert.NotContains(t, s.serve(db).log(), news)
	}
}

func TestBackendsFirstStartsAgreeOnASecret(t *testing.T) {
	const starts = 6
	t.Run("Generated", func(t *testing.T) {
		for range 3 {
			s := newSite(t)
			s.secrets = nil
			var nodes []*node
			for range starts {
				nodes = append(nodes, s.launch(serveArgs("faceveil.db")...))
			}
			p := s.enroll(s.await(nodes[0]))
			for _, n := range nodes {
				require.NoError(t, p.signIn(t.Context(), s.await(n).URL))
				n.stop(syscall.SIGKILL)
			}
			require.Len(t, filesUnder(t, s.config), 1)
			require.NoError(t, p.signIn(t.Context(), s.serve("faceveil.db").URL))
		}
	})
	for name, db := range map[string]string{"SQLite": "faceveil.db", "PostgreSQL": pgtest.Start(t).URL} {
		t.Run("Given"+name, func(t *testing.T) {
			s := newSite(t)
			var nodes []*node
			for range starts {
				s.secrets = []server.Secret{server.GenerateSecret()}
				nodes = append(nodes, s.launch(serveArgs(db)...))
			}
			serving := 0
			for _, n := range nodes {
				if n.starts() {
					serving++
				} else {
					assert.Contains(t, n.log(), "wrong secret")
				}
			}
			assert.Equal(t, 1, serving)
		})
	}
}

func TestBackendsNoSecretIsMadeBeneathTheDatabase(t *testing.T) {
	s := newSite(t)
	s.secrets = nil
	require.NoError(t, os.Symlink(s.config, s.path("link")))
	for _, db := range []string{filepath.Join(s.config, "faceveil.db"), "link/faceveil.db"} {
		s.fails(2, "put the database elsewhere", serveArgs(db)...)
	}
	assert.Empty(t, filesUnder(t, s.config))

	// A database that is there already still opens.
	n := s.serve(filepath.Join(s.config, "data", "faceveil.db"))
	p := s.enroll(n)
	n.stop(syscall.SIGTERM)
	require.NoError(t, os.Rename(s.path("link/data/faceveil.db"), s.path("link/faceveil.db")))
	require.NoError(t, p.signIn(t.Context(), s.serve("link/faceveil.db").URL))
}
