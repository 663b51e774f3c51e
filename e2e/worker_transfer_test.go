//go:build unix

package e2e

import (
	"bytes"
	"io"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/pgtest"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/maintain"
)

func jobAt(url string) maintain.Job {
	return maintain.Job{Records: client.NewAdmin(url, servertest.AdminToken), Batch: 40}
}

func exportOf(t *testing.T, url string) io.Reader {
	var export bytes.Buffer
	_, err := jobAt(url).Export(t.Context(), &export)
	require.NoError(t, err)
	return &export
}

func userAt(t *testing.T, node *servertest.Server, name string) edgeUser {
	face := synthetic.New(1, servertest.Policy.Dim).Stranger()
	return edgeUser{node.URL, name, face, node.Enroll(t, name, [][]float32{face})}
}

// transferTarget is a server that takes rows from another.
type transferTarget struct {
	url    string
	secret server.Secret
	// expire destroys what has gone unused for 30 days.
	expire func()
}

func TestBackendsTransferKeepsHistory(t *testing.T) {
	secret := server.GenerateSecret()
	native := func(t *testing.T, store server.Store) transferTarget {
		node := servertest.Start(t, server.Config{Store: store, Secrets: []server.Secret{secret}})
		return transferTarget{node.URL, secret, func() {
			_, err := node.Expire(t.Context(), 30*24*time.Hour)
			require.NoError(t, err)
		}}
	}
	for name, start := range map[string]func(*testing.T) transferTarget{
		"SQLite":     func(t *testing.T) transferTarget { return native(t, nil) },
		"PostgreSQL": func(t *testing.T) transferTarget { return native(t, servertest.OpenStore(t, pgtest.Start(t).URL)) },
		"D1": func(t *testing.T) transferTarget {
			worker := workerd.Start(t, workerd.Options{Vars: map[string]any{"FACEVEIL_SECRET": secret.Text(), "FACEVEIL_EXPIRE_DAYS": 30}})
			return transferTarget{worker.URL, secret, func() { require.True(t, worker.Cron(t)) }}
		},
	} {
		t.Run(name, func(t *testing.T) {
			target := start(t)
			t.Run("RepeatedImportDisables", target.repeatedImportDisables)
			t.Run("RestoreSparesWhoSignedIn", target.restoreSparesWhoSignedIn)
		})
	}
}

func (target transferTarget) repeatedImportDisables(t *testing.T) {
	ctx, then := t.Context(), time.Now().AddDate(0, 0, -1)
	source := servertest.Start(t, server.Config{Secrets: []server.Secret{target.secret}})
	guessed, bystander := userAt(t, source, "guessed"), userAt(t, source, "bystander")
	_, err := jobAt(target.url).Import(ctx, exportOf(t, source.URL))
	require.NoError(t, err)

	for i := range protocol.MaxFailuresInARow {
		at := then.Add(time.Duration(i) * time.Hour).UnixMicro()
		_, counted, err := source.Store.Count(ctx, server.Attempt{Credential: guessed.credential.ID(), Challenge: at, Time: at, Failed: true})
		require.NoError(t, err)
		require.True(t, counted)
	}
	require.Equal(t, protocol.CodeDisabled, client.CodeOf(guessed.signIn(ctx)))
	_, err = jobAt(target.url).Import(ctx, exportOf(t, source.URL))
	require.NoError(t, err)

	guessed.url, bystander.url = target.url, target.url
	assert.Equal(t, protocol.CodeDisabled, client.CodeOf(guessed.signIn(ctx)))
	assert.NoError(t, bystander.signIn(ctx))
}

func (target transferTarget) restoreSparesWhoSignedIn(t *testing.T) {
	ctx, config := t.Context(), server.Config{Secrets: []server.Secret{target.secret}, Now: func() time.Time { return time.Now().AddDate(0, 0, -31) }}
	lastMonth := servertest.Start(t, config)
	regular, absent := userAt(t, lastMonth, "regular"), userAt(t, lastMonth, "absent")
	_, err := jobAt(target.url).Import(ctx, exportOf(t, lastMonth.URL))
	require.NoError(t, err)

	var log bytes.Buffer
	config.Store, config.Now, config.Audit = lastMonth.Store, nil, slog.New(slog.NewJSONHandler(&log, nil))
	today := servertest.Start(t, config)
	regular.url, absent.url = today.URL, today.URL
	require.NoError(t, regular.signIn(ctx))
	require.Equal(t, protocol.CodeNoMatch, client.CodeOf(absent.impostor().signIn(ctx)))

	_, err = jobAt(target.url).Restore(ctx, &log)
	require.NoError(t, err)
	target.expire()
	regular.url, absent.url = target.url, target.url
	require.NoError(t, regular.signIn(ctx))
	assert.Equal(t, protocol.CodeRevoked, client.CodeOf(absent.signIn(ctx)))
}
