package maintain_test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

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
		assert.Equal(t, log == torn.String(), done.Torn > 0)

		_, err = job.Restore(t.Context(), strings.NewReader(audit[:len(audit)-5]))
		require.ErrorContains(t, err, "not replayed")
		_, err = job.Restore(t.Context(), strings.NewReader(strings.ReplaceAll(audit, `"version":1`, `"version":2`)))
		assert.ErrorContains(t, err, "version 2")
	}
}

// The default logger is the default of server.Config.Audit.
func auditForms(t *testing.T) map[string]func(io.Writer) *slog.Logger {
	previous := log.Writer()
	t.Cleanup(func() { log.SetOutput(previous) })
	return map[string]func(io.Writer) *slog.Logger{
		"json": func(w io.Writer) *slog.Logger { return slog.New(slog.NewJSONHandler(w, nil)) },
		"text": func(w io.Writer) *slog.Logger {
			return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{AddSource: true})).With("app", "my shop")
		},
		"default": func(w io.Writer) *slog.Logger { log.SetOutput(w); return slog.Default() },
	}
}

func TestRestoreReadsEachFormOfSlog(t *testing.T) {
	face := []float32{1, 2}
	for form, newLogger := range auditForms(t) {
		var export, audit bytes.Buffer
		node, job := start(t, server.Config{Audit: newLogger(&audit)})
		kept := node.Enroll(t, "kept", [][]float32{face})
		row, err := node.Store.Get(t.Context(), kept.ID())
		require.NoError(t, err)
		node.Enroll(t, "erased", [][]float32{face})
		node.Enroll(t, "erased", [][]float32{face})
		// A name that looks like a record is only a name.
		for _, name := range []string{`" msg=audit event=erase credential=%s grant=%s version=1 `, `{"time":0,"msg":"audit","event":"erase","credential":%q,"grant":%q,"version":1}`} {
			node.Enroll(t, fmt.Sprintf(name, row.ID, row.Grant), [][]float32{face})
		}
		_, err = job.Export(t.Context(), &export)
		require.NoError(t, err)
		signedIn := time.Now()
		_, err = node.Client.SignIn(t.Context(), kept, face, "")
		require.NoError(t, err)
		latest := time.Now()
		_, err = node.Erase(t.Context(), protocol.UserRequest{User: "erased"})
		require.NoError(t, err)

		prefixed := strings.ReplaceAll("\n"+audit.String(), "\n", "\nJan 02 10:00:00 host faceveil[1]: ")
		for shape, text := range map[string]string{
			"whole": audit.String(), "no last newline": strings.TrimSpace(audit.String()), "prefixed": prefixed,
			"joined": strings.ReplaceAll(audit.String(), "\n", ""), "prefixed and joined": strings.ReplaceAll(prefixed, "\n", ""),
		} {
			t.Run(form+"/"+shape, func(t *testing.T) {
				backup, job := start(t, server.Config{Secrets: node.Config.Secrets})
				_, err := job.Import(t.Context(), bytes.NewReader(export.Bytes()))
				require.NoError(t, err)
				done, err := job.Restore(t.Context(), strings.NewReader(text))
				require.NoError(t, err)
				assert.Equal(t, 2, done.Destroyed)
				assert.Zero(t, done.Torn)
				row, err := backup.Store.Get(t.Context(), kept.ID())
				require.NoError(t, err)
				assert.WithinRange(t, time.UnixMicro(row.LastUsed), signedIn.Add(-time.Second), latest)

				_, err = job.Restore(t.Context(), strings.NewReader(text[:strings.LastIndex(text, "grant")]))
				assert.ErrorContains(t, err, "not replayed")
			})
		}
	}
}

func TestRestoreGetsPastADamagedRecord(t *testing.T) {
	node, job := start(t, server.Config{})
	var ids []string
	var audit strings.Builder
	for range 5 {
		id := node.Enroll(t, "user", [][]float32{{1, 2}}).ID()
		ids = append(ids, id)
		fmt.Fprintf(&audit, `{"time":"2999-01-01T00:00:00Z","msg":"audit","event":"sign_in","credential":%q,"version":1}`+"\n", id)
	}
	slices.Sort(ids)
	_, err := node.Store.Reseal(t.Context(), node.Config.Secrets[0].ID(), []protocol.Row{{ID: ids[0], Record: []byte{1}}})
	require.NoError(t, err)

	began := time.Now().Truncate(time.Microsecond)
	_, err = job.Restore(t.Context(), strings.NewReader(audit.String()))
	require.NoError(t, err)
	for _, id := range ids[1:] {
		row, err := node.Store.Get(t.Context(), id)
		require.NoError(t, err)
		assert.WithinRange(t, time.UnixMicro(row.LastUsed), began, time.Now(), "a clock that ran fast puts off no expiry")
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
	f.Add(`time=2027-01-02T10:00:00Z level=INFO msg=audit event=sign_in credential=a user="a b" version=12027/01/02 10:00:00 WARN audit event=erase`)
	_, job := start(f, server.Config{Secrets: secrets})
	f.Fuzz(func(t *testing.T, text string) {
		imported, _ := job.Import(t.Context(), strings.NewReader(text))
		restored, _ := job.Restore(t.Context(), strings.NewReader(text))
		require.LessOrEqual(t, imported.Added, strings.Count(text, "\n")+1)
		require.LessOrEqual(t, restored.Added, strings.Count(strings.ToLower(text), "credential")+strings.Count(text, `\u`))
	})
}
