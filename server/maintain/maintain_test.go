package maintain_test

import (
	"bytes"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/maintain"
	"github.com/faceveil/faceveil/server/sqlstore"
)

func start(tb testing.TB, config server.Config) (*servertest.Server, maintain.Job) {
	config.Policies = []server.Policy{{Model: "m", Dim: 2, Scheme: "sign:k=256", MinScore: 0.9}}
	if config.Store == nil {
		config.Store = servertest.OpenStore(tb, sqlstore.Memory)
	}
	node := servertest.Start(tb, config)
	return node, maintain.Job{Records: node, Batch: 2}
}

// history exports three credentials and then erases them.
func history(tb testing.TB) (secrets []server.Secret, export, audit string) {
	var exported, log bytes.Buffer
	node, job := start(tb, server.Config{Audit: slog.New(slog.NewJSONHandler(&log, nil))})
	for range 3 {
		node.Enroll(tb, "user", [][]float32{{1, 2}})
	}
	_, err := job.Export(tb.Context(), &exported)
	require.NoError(tb, err)
	_, err = node.Erase(tb.Context(), protocol.UserRequest{User: "user"})
	require.NoError(tb, err)
	return node.Config.Secrets, exported.String(), log.String()
}

func TestImportNoticesADamagedFile(t *testing.T) {
	secrets, export, _ := history(t)
	lines := slices.Collect(strings.Lines(export))
	_, job := start(t, server.Config{Secrets: secrets})
	for cause, text := range map[string]string{
		"empty":                    "",
		"cut short":                strings.Join(lines[:3], ""),
		"line 3: the line is dama": lines[0] + lines[1] + lines[2][:40],
		"3 rows, and holds 2":      lines[0] + strings.Join(lines[2:], ""),
		"not an export":            strings.Join(lines[1:], ""),
		"more follows":             export + export,
		"longer than":              strings.Repeat("x", 2<<20),
	} {
		_, err := job.Import(t.Context(), strings.NewReader(text))
		require.ErrorContains(t, err, cause)
	}
	done, err := job.Import(t.Context(), strings.NewReader(strings.ReplaceAll(export, "\n", "\r\n\r\n")))
	require.NoError(t, err)
	assert.Equal(t, 3, done.Rows)
}

func TestRestoreReadsLogsAsTheyAreKept(t *testing.T) {
	secrets, export, audit := history(t)
	var prefixed, torn strings.Builder
	for line := range strings.Lines(audit) {
		prefixed.WriteString(`{"msg":"another program","event":"expire","version":1}` + "\nplain text\nJan 02 10:00:00 host faceveil[1]: " + line)
		torn.WriteString(line[:len(line)/2] + line)
	}
	for _, log := range []string{audit + audit, prefixed.String(), torn.String()} {
		_, job := start(t, server.Config{Secrets: secrets})
		_, err := job.Import(t.Context(), strings.NewReader(export))
		require.NoError(t, err)
		done, err := job.Restore(t.Context(), strings.NewReader(log))
		require.NoError(t, err)
		assert.Equal(t, 3, done.Destroyed)

		_, err = job.Restore(t.Context(), strings.NewReader(audit[:len(audit)-5]))
		require.ErrorContains(t, err, "not replayed")
		_, err = job.Restore(t.Context(), strings.NewReader(strings.ReplaceAll(audit, `"version":1`, `"version":2`)))
		assert.ErrorContains(t, err, "version 2")
	}
}

func TestResealGetsPastADamagedRecord(t *testing.T) {
	old, _ := start(t, server.Config{})
	var ids []string
	for range 5 {
		ids = append(ids, old.Enroll(t, "user", [][]float32{{1, 2}}).ID())
	}
	_, err := old.Store.Reseal(t.Context(), old.Config.Secrets[0].ID(), []protocol.Row{{ID: slices.Min(ids), Record: []byte{1}}})
	require.NoError(t, err)

	_, job := start(t, server.Config{Store: old.Store, Secrets: []server.Secret{server.GenerateSecret(), old.Config.Secrets[0]}})
	resealed, err := job.Reseal(t.Context())
	assert.Equal(t, 4, resealed)
	assert.ErrorContains(t, err, slices.Min(ids))
}

func FuzzImportAndRestore(f *testing.F) {
	secrets, export, audit := history(f)
	f.Add(export)
	f.Add(audit)
	_, job := start(f, server.Config{Secrets: secrets})
	f.Fuzz(func(t *testing.T, text string) {
		imported, _ := job.Import(t.Context(), strings.NewReader(text))
		restored, _ := job.Restore(t.Context(), strings.NewReader(text))
		require.LessOrEqual(t, max(imported.Added, restored.Added), strings.Count(text, "\n")+1)
	})
}
