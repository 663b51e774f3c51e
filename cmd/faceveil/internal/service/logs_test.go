package service

import (
	"bytes"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/maintain"
)

func TestAuditLogRotatesByRenaming(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "audit.log")
	file, err := openAuditLog(path, io.Discard, io.Discard)
	require.NoError(t, err)
	defer file.Close()
	audit := slog.New(file)
	audit.Warn("before")
	require.NoError(t, os.Rename(path, path+".1"))
	audit.Warn("after")
	for name, want := range map[string]string{path + ".1": "before", path: "after"} {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Contains(t, string(text), want)
		assert.Equal(t, 1, bytes.Count(text, []byte("\n")))
	}
}

func TestARestoreReadsWhatTheAuditLogDidNotTake(t *testing.T) {
	for name, path := range map[string]string{"stdout": "", "file": filepath.Join(t.TempDir(), "audit.log")} {
		t.Run(name, func(t *testing.T) {
			var stderr bytes.Buffer
			reader, stdout := io.Pipe()
			require.NoError(t, reader.Close())
			audit, err := openAuditLog(path, stdout, &stderr)
			require.NoError(t, err)
			require.NoError(t, audit.Close())

			node := servertest.Start(t, server.Config{Audit: slog.New(audit)})
			node.Enroll(t, "user", synthetic.New(1, servertest.Policy.Dim).People(1, 1, 0.7)[0])
			rows, err := node.Export(t.Context(), protocol.BatchRequest{})
			require.NoError(t, err)
			backup := servertest.Start(t, server.Config{Secrets: node.Config.Secrets})
			_, err = backup.Import(t.Context(), protocol.ImportRequest{Rows: rows.Rows})
			require.NoError(t, err)

			_, err = node.Erase(t.Context(), protocol.UserRequest{User: "user"})
			require.NoError(t, err)
			done, err := maintain.Job{Records: backup}.Restore(t.Context(), &stderr)
			require.NoError(t, err)
			assert.Equal(t, 1, done.Destroyed)
		})
	}
}

func TestConnectionFaultsCannotFillTheLog(t *testing.T) {
	var text strings.Builder
	log := connectionLog(slog.New(slog.NewTextHandler(&text, nil)))
	for range 1000 {
		log.Print("http: TLS handshake error")
	}
	assert.InDelta(t, faultBurst+5, strings.Count(text.String(), "handshake"), 5)
}
