package e2e

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// requestsInALife is how many requests liveOnce sends.
const requestsInALife = 25

// liveOnce takes one credential through enrolment, eight sign-ins, a failure, a listing, revocation and a refusal.
func liveOnce(ctx context.Context, worker *workerd.Worker, number, dim int) error {
	user, err := enrollAtEdge(ctx, worker, number, dim)
	for i := 0; i < 8 && err == nil; i++ {
		err = user.signIn(ctx)
	}
	if err != nil {
		return err
	}
	if err := user.impostor().signIn(ctx); client.CodeOf(err) != protocol.CodeNoMatch {
		return fmt.Errorf("a stranger got: %w", err)
	}
	if _, err := worker.Admin.Credentials(ctx, protocol.UserRequest{User: user.name}); err != nil {
		return err
	}
	if err := user.revoke(ctx); err != nil {
		return err
	}
	if err := user.signIn(ctx); client.CodeOf(err) != protocol.CodeRevoked {
		return fmt.Errorf("a revoked credential got: %w", err)
	}
	return nil
}

func sendMixed(tb testing.TB, worker *workerd.Worker, requests, clients, dim int) {
	tb.Helper()
	group, ctx := errgroup.WithContext(tb.Context())
	group.SetLimit(clients)
	for number := range requests / requestsInALife {
		group.Go(func() error { return liveOnce(ctx, worker, number, dim) })
	}
	require.NoError(tb, group.Wait())
}

// assertFlatMemory weighs the isolate after a warm-up that fills the pool, and then after each fifth of the requests.
func assertFlatMemory(tb testing.TB, policy server.Policy, requests int) (first, most int) {
	const warmUp, clients, steps = 1000, 8, 5
	worker := workerd.Start(tb, workerd.Options{Inspect: true, Vars: map[string]any{"FACEVEIL_POLICY": policy}})
	sendMixed(tb, worker, warmUp, clients, policy.Dim)
	sizes := []int{worker.HeapBytes(tb)}
	for range steps {
		sendMixed(tb, worker, requests/steps, clients, policy.Dim)
		sizes = append(sizes, worker.HeapBytes(tb))
	}
	tb.Log("bytes in the isolate:", sizes)
	first, most = sizes[0], slices.Max(sizes)
	assert.Less(tb, most, first*5/4)
	assert.Less(tb, most, 96<<20)
	return first, most
}

func TestBackendsWorkerMemoryIsFlat(t *testing.T) { assertFlatMemory(t, servertest.Policy, 1500) }

func forEachPolicy(b *testing.B, run func(*testing.B, server.Policy)) {
	for _, policy := range append(servertest.Builtin(b, "sface", "face-api"), servertest.Policy) {
		b.Run(fmt.Sprintf("%s-%d", policy.Model, policy.Dim), func(b *testing.B) {
			run(b, policy)
			b.ReportMetric(0, "ns/op")
		})
	}
}

// Run the Worker's benchmarks with -benchtime 1x: each sends a fixed number of requests.
func BenchmarkWorkerMemory(b *testing.B) {
	forEachPolicy(b, func(b *testing.B, policy server.Policy) {
		first, most := assertFlatMemory(b, policy, 10_000)
		b.ReportMetric(float64(first)/(1<<20), "first-MB")
		b.ReportMetric(float64(most)/(1<<20), "most-MB")
	})
}

// stockLoader swaps in what workers-assets-gen writes, which starts a Go runtime for each request.
func stockLoader(tb testing.TB) func(string, map[string]any) {
	return func(dir string, config map[string]any) {
		root := webtest.Root(tb)
		webtest.Run(tb, root, "go", "run", "github.com/syumai/workers/cmd/workers-assets-gen", "-mode=go", "-o", filepath.Join(dir, "stock"))
		webtest.Run(tb, root, "env", "GOOS=js", "GOARCH=wasm", "GOWASM=satconv,signext",
			"go", "build", "-ldflags=-s -w", "-o", filepath.Join(dir, "app.wasm"), "./wasm/worker/testdata/stock")
		config["main"] = "stock/worker.mjs"
	}
}

// cpuEach returns the milliseconds of CPU that workerd spends on each of n things that send does.
func cpuEach(tb testing.TB, worker *workerd.Worker, n int, send func()) float64 {
	before := worker.CPU(tb)
	send()
	return (worker.CPU(tb).All - before.All).Seconds() * 1000 / float64(n)
}

// BenchmarkWorkerCPU charges the Worker for the whole workerd process, so also for the local D1 and the HTTP front
// end, which Cloudflare does not count. "mixed" is the mean request of liveOnce, and "sign-in" the dearest one.
// The stock loader runs the same server, and so repeats its two start-up queries.
func BenchmarkWorkerCPU(b *testing.B) {
	forEachPolicy(b, func(b *testing.B, policy server.Policy) {
		mixed := func(worker *workerd.Worker, warmUp, requests int) float64 {
			sendMixed(b, worker, warmUp, 1, policy.Dim)
			return cpuEach(b, worker, requests, func() { sendMixed(b, worker, requests, 1, policy.Dim) })
		}
		options := workerd.Options{Vars: object{"FACEVEIL_POLICY": policy}}
		worker := workerd.Start(b, options)
		pooled := mixed(worker, 500, 1000)
		b.ReportMetric(pooled, "mixed-ms")
		worker.Stop()

		options.Edit = stockLoader(b)
		stock := mixed(workerd.Start(b, options), 100, 150)
		b.ReportMetric(stock, "stock-mixed-ms")
		b.ReportMetric(stock/pooled, "x-stock")
	})
}

// BenchmarkWorkerSignIn counts as BenchmarkWorkerCPU does. Its peer is wasm/worker/testdata/plain.ts.
func BenchmarkWorkerSignIn(b *testing.B) {
	forEachPolicy(b, func(b *testing.B, policy server.Policy) {
		options := workerd.Options{State: b.TempDir(), Vars: object{"FACEVEIL_POLICY": policy, "FACEVEIL_SECRET": server.GenerateSecret().Text()}}
		worker := workerd.Start(b, options)
		user := newEdgeUser(b, worker, 0, policy.Dim)
		b.ReportMetric(signInCPU(b, worker, func() string { return user.signInBody(b, worker.Client) }), "sign-in-ms")
		body := user.signInBody(b, worker.Client)
		worker.Stop()

		options.Vars["QUERIES"] = firstQueries(b, options, func(worker *workerd.Worker) { postSignIn(b, worker, body) })
		options.Entry = "plain.ts"
		b.ReportMetric(signInCPU(b, workerd.Start(b, options), func() string { return body }), "plain-sign-in-ms")
	})
}

// signInCPU is the mean of the cheapest round. The first rounds also pay for V8's optimising.
func signInCPU(b *testing.B, worker *workerd.Worker, newBody func() string) float64 {
	const rounds, signIns = 5, 300
	least := math.Inf(1)
	for range rounds {
		bodies := make([]string, signIns)
		for i := range bodies {
			bodies[i] = newBody()
		}
		least = min(least, cpuEach(b, worker, signIns, func() {
			for _, body := range bodies {
				postSignIn(b, worker, body)
			}
		}))
	}
	return least
}
