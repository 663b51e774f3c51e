//go:build unix

package pgtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/webtest"
)

// pgbouncerSettings leave few sessions, so that clients keep changing theirs.
const pgbouncerSettings = `[databases]
postgres = host=127.0.0.1 port=%s user=faceveil
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
`

// Pooled starts PgBouncer in transaction mode, and returns the database's URL through it.
func (c *Cluster) Pooled() string {
	c.tb.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	require.NoError(c.tb, err, "PgBouncer is not installed: `make test` installs it")
	port, settings := webtest.FreePort(c.tb), filepath.Join(c.dir, "pgbouncer.ini")
	require.NoError(c.tb, os.WriteFile(settings, fmt.Appendf(nil, pgbouncerSettings, c.port, port), 0o644))
	pooler := exec.Command(program, settings)
	pooler.Dir, pooler.SysProcAttr = c.dir, &syscall.SysProcAttr{Credential: c.owner}
	webtest.Background(c.tb, pooler)
	webtest.WaitForPort(c.tb, port)
	return strings.Replace(c.URL, ":"+c.port, ":"+port, 1)
}
