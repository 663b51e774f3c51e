package e2e

import (
	"fmt"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// Cloudflare's limits on what Logpush keeps of an invocation, and on the invocations that one can lead to.
const logpushCharacters, maxInvocations = 16_384, 32

var invocationLog = regexp.MustCompile(`an invocation logged (\d+) events in (\d+) characters`)

func TestBackendsWorkerLogsFitLogpush(t *testing.T) {
	const unused, perRun, revoked = 1750, 1500, 200
	ctx, secret := t.Context(), server.GenerateSecret()
	worker := workerd.Start(t, workerd.Options{
		Entry: "tail.ts", Vars: map[string]any{"FACEVEIL_SECRET": secret.Text(), "FACEVEIL_EXPIRE_DAYS": 30},
		Edit: func(_ string, config map[string]any) {
			config["tail_consumers"] = []any{map[string]any{"service": config["name"]}}
		},
	})
	// logs does something, and waits until the Tail Worker has seen so many events.
	logs := func(events int, do func()) {
		t.Helper()
		start := len(worker.Log())
		do()
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			invocations, seen := invocationLog.FindAllStringSubmatch(worker.Log()[start:], -1), 0
			for _, invocation := range invocations {
				count, _ := strconv.Atoi(invocation[1])
				length, _ := strconv.Atoi(invocation[2])
				seen += count
				assert.LessOrEqual(t, length, logpushCharacters)
			}
			assert.Equal(t, events, seen)
			assert.LessOrEqual(t, len(invocations), maxInvocations)
		}, 30*time.Second, 20*time.Millisecond)
	}

	longAgo := servertest.Start(t, server.Config{
		Store: servertest.OpenStore(t, ":memory:"), Secrets: []server.Secret{secret}, Now: func() time.Time { return time.Now().AddDate(0, 0, -31) },
		Policies: []server.Policy{{Model: "m", Dim: 2, Scheme: "sign:k=256", MinScore: 0.9}},
	})
	for i := range unused {
		longAgo.Enroll(t, fmt.Sprint("user-", i), [][]float32{{1, 2}})
	}
	var remains []protocol.Row
	for request := (protocol.BatchRequest{}); ; {
		page, err := longAgo.Export(ctx, request)
		require.NoError(t, err)
		logs(1, func() { _, err = worker.Admin.Import(ctx, protocol.ImportRequest{Rows: page.Rows}) })
		require.NoError(t, err)
		for _, row := range page.Rows {
			remains = append(remains, protocol.Row{ID: row.ID, Grant: row.Grant})
		}
		if request.After = page.Next; page.Next == "" {
			break
		}
	}

	logs(revoked+1, func() {
		_, err := worker.Admin.Import(ctx, protocol.ImportRequest{Rows: remains[:revoked]})
		require.NoError(t, err)
	})
	logs(perRun, func() { require.True(t, worker.Cron(t)) })
	logs(unused-revoked-perRun, func() { require.True(t, worker.Cron(t)) })
	assert.Regexp(t, `(?s)"count":1500,"finished":false.*"count":50,"finished":true`, worker.Log())
}
