//go:build unix

// Package pgtest runs a PostgreSQL cluster of its own for the length of a test.
package pgtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/e2e/webtest"
)

// Cluster is a PostgreSQL server on loopback, with the default, durable settings.
type Cluster struct {
	// URL names an empty database.
	URL string

	tb       testing.TB
	bin, dir string
	port     string
	owner    *syscall.Credential
	server   *exec.Cmd
}

// Start creates and starts a cluster. It needs PostgreSQL's programs on the PATH or where Debian puts them.
func Start(tb testing.TB) *Cluster {
	tb.Helper()
	slow.Skip(tb)
	// Not tb.TempDir, which no other user can enter.
	dir, err := os.MkdirTemp("/tmp", "faceveil-postgres-")
	require.NoError(tb, err)
	c := &Cluster{tb: tb, bin: findPrograms(tb), dir: dir, port: webtest.FreePort(tb), owner: unprivileged(tb)}
	c.URL = fmt.Sprintf("postgres://faceveil@127.0.0.1:%s/postgres?sslmode=disable", c.port)
	tb.Cleanup(func() {
		c.Stop()
		require.NoError(tb, os.RemoveAll(dir))
	})
	if c.owner != nil {
		require.NoError(tb, os.Chown(dir, int(c.owner.Uid), int(c.owner.Gid)))
	}
	output, err := c.command("initdb", "--username=faceveil", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput()
	require.NoError(tb, err, "%s", output)
	c.Resume()
	return c
}

// Collated returns the URL of an empty database that sorts text by an ICU locale, and not by its bytes.
func (c *Cluster) Collated(locale string) string {
	c.tb.Helper()
	conn, err := pgx.Connect(c.tb.Context(), c.URL)
	require.NoError(c.tb, err)
	_, err = conn.Exec(c.tb.Context(), "CREATE DATABASE collated TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE '"+locale+"'")
	require.NoError(c.tb, errors.Join(err, conn.Close(c.tb.Context())))
	return strings.Replace(c.URL, "/postgres?", "/collated?", 1)
}

// Stop ends the server at once, as a crash would.
func (c *Cluster) Stop() {
	if c.server != nil {
		_ = c.server.Process.Signal(syscall.SIGQUIT) // it may have ended already
		_ = c.server.Wait()
		c.server = nil
	}
}

// Resume starts a stopped server on the same port, and waits until it answers.
func (c *Cluster) Resume() {
	c.tb.Helper()
	var log bytes.Buffer
	server := c.command("postgres", "-h", "127.0.0.1", "-p", c.port, "-k", c.dir)
	server.Stderr = &log
	require.NoError(c.tb, server.Start())
	c.server = server
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(25 * time.Millisecond) {
		conn, err := pgx.Connect(context.Background(), c.URL)
		if err == nil {
			require.NoError(c.tb, conn.Close(context.Background()))
			return
		}
		if time.Now().After(deadline) {
			c.Stop()
			c.tb.Fatalf("PostgreSQL did not start: %v\n%s", err, &log)
		}
	}
}

func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(c.bin, program), append(args, "-D", c.dir)...)
	cmd.Dir, cmd.SysProcAttr = c.dir, &syscall.SysProcAttr{Credential: c.owner}
	return cmd
}

func findPrograms(tb testing.TB) string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is valid
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	require.NotEmpty(tb, found, "PostgreSQL is not installed: `make test` installs it")
	return filepath.Dir(found[len(found)-1])
}

// unprivileged returns nil unless the test runs as root, which PostgreSQL refuses.
func unprivileged(tb testing.TB) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	require.NoError(tb, err)
	uid, err := strconv.Atoi(nobody.Uid)
	require.NoError(tb, err)
	gid, err := strconv.Atoi(nobody.Gid)
	require.NoError(tb, err)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}
