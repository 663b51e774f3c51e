package e2e

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// BenchmarkWorkerFirstRequest makes a sign-in, the dearest request, the first of a new isolate under the default
// policies. Its peer is wasm/worker/testdata/plain.ts. Both are charged for all of workerd, whose local D1 starts cold too.
func BenchmarkWorkerFirstRequest(b *testing.B) {
	const starts = 5
	secret, policy := server.GenerateSecret(), servertest.Builtin(b, "sface")[0]
	state, vars := b.TempDir(), object{"FACEVEIL_SECRET": secret.Text(), "FACEVEIL_POLICY": policy.Model}
	worker := workerd.Start(b, workerd.Options{State: state, Vars: vars})
	user := newEdgeUser(b, worker, 0, policy.Dim)
	exported, err := worker.Admin.Export(b.Context(), protocol.BatchRequest{})
	require.NoError(b, err)
	worker.Stop()
	vars["FACEVEIL_POLICY"] = nil
	// Another node gives the challenges, so that the isolate has served nothing.
	challenges := servertest.Start(b, server.Config{Secrets: []server.Secret{secret}}).Client
	signIn := func(worker *workerd.Worker) { postSignIn(b, worker, user.signInBody(b, challenges)) }
	vars["QUERIES"] = firstQueries(b, workerd.Options{State: state, Vars: vars}, signIn)

	for _, c := range []struct {
		name              string
		mounted, wrangler bool
	}{{"standalone", false, false}, {"mounted", true, false}, {"wrangler", false, true}, {"mounted-wrangler", true, true}} {
		b.Run(c.name, func(b *testing.B) {
			options := workerd.Options{State: b.TempDir(), Vars: vars, Wrangler: c.wrangler}
			plain := options
			plain.Entry = "plain.ts"
			start := func() *workerd.Worker { return workerd.Start(b, options) }
			fill := func(worker *workerd.Worker) {
				_, err := worker.Admin.Import(b.Context(), protocol.ImportRequest{Rows: exported.Rows})
				require.NoError(b, err)
				worker.Stop()
			}
			fill(start())
			if c.mounted {
				start = func() *workerd.Worker { return startMounted(b, workerd.Mounted, options).Worker }
				mounted := startMounted(b, workerd.Mounted, options) // it has a database of its own
				mounted.value(b, "change", object{"adminToken": servertest.AdminToken})
				fill(mounted.Worker)
			}
			var ours, peer coldCost
			for range starts {
				ours.keepLeast(b, start(), signIn)
				peer.keepLeast(b, workerd.Start(b, plain), signIn)
			}
			b.ReportMetric(ours.first, "first-ms")
			b.ReportMetric(peer.first, "plain-first-ms")
			b.ReportMetric(ours.first-peer.first, "over-plain-ms")
			b.ReportMetric(ours.allThreads, "all-threads-ms")
			b.ReportMetric(peer.allThreads, "plain-all-threads-ms")
			b.ReportMetric(ours.startUp-peer.startUp, "start-up-ms")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// coldCost is in milliseconds of CPU. Only first leaves out V8's threads in the background.
type coldCost struct{ startUp, first, allThreads float64 }

// keepLeast measures a Worker that has just started, and stops it.
func (c *coldCost) keepLeast(b *testing.B, worker *workerd.Worker, ask func(*workerd.Worker)) {
	defer worker.Stop()
	keep := func(least *float64, took time.Duration) {
		if ms := took.Seconds() * 1000; *least == 0 || ms < *least {
			*least = ms
		}
	}
	before := worker.CPUAtRest(b)
	ask(worker)
	after := worker.CPUAtRest(b)
	keep(&c.startUp, before.All)
	keep(&c.first, after.Requests-before.Requests)
	keep(&c.allThreads, after.All-before.All)
}

func (u edgeUser) signInBody(tb testing.TB, challenges *client.Client) string {
	tb.Helper()
	template, err := u.credential.Protect(u.face)
	require.NoError(tb, err)
	challenge, err := challenges.Challenge(tb.Context(), u.credential.ID())
	require.NoError(tb, err)
	request, err := u.credential.SignInRequest(challenge, "nonce", template)
	require.NoError(tb, err)
	body, err := json.Marshal(request)
	require.NoError(tb, err)
	return string(body)
}

func postSignIn(tb testing.TB, worker *workerd.Worker, body string) {
	tb.Helper()
	status, reply := askEdge(tb, http.MethodPost, worker.Client.URL+protocol.PathSignIn, body)
	require.Equal(tb, http.StatusOK, status, reply)
}

// firstQueries returns the variable QUERIES of plain.ts: what a new isolate asks of D1 for its first request.
func firstQueries(tb testing.TB, options workerd.Options, ask func(*workerd.Worker)) any {
	options.Entry = "record.ts"
	worker := workerd.Start(tb, options)
	defer worker.Stop()
	ask(worker)
	return askEdgeFor[[]seenStep](tb, worker.URL+"/steps")[0].Queries
}
