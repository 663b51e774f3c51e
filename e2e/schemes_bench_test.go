package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/server"
)

func forEachServedScheme(b *testing.B, run func(*testing.B, server.Policy)) {
	for _, name := range core.SchemeNames() {
		scheme, err := core.ParseScheme(name)
		require.NoError(b, err)
		if !scheme.Baseline() {
			b.Run(name, func(b *testing.B) { run(b, server.Policy{Model: "test", Dim: 512, Scheme: name, MinScore: 0.9}) })
		}
	}
}

// BenchmarkSchemeSignIn times the Go client from an embedding to a token, against a server on durable SQLite.
func BenchmarkSchemeSignIn(b *testing.B) {
	forEachServedScheme(b, func(b *testing.B, policy server.Policy) {
		node, face := servertest.Start(b, server.Config{Policies: []server.Policy{policy}}), synthetic.New(1, policy.Dim).Stranger()
		credential := node.Enroll(b, "alice", [][]float32{face})
		for b.Loop() {
			_, err := node.Client.SignIn(b.Context(), credential, face, "nonce")
			require.NoError(b, err)
		}
	})
}

// BenchmarkSchemeWorkerCPU is the "sign-in" of BenchmarkWorkerCPU, for each scheme. Run it with -benchtime 1x.
func BenchmarkSchemeWorkerCPU(b *testing.B) {
	forEachServedScheme(b, func(b *testing.B, policy server.Policy) {
		worker := workerd.Start(b, workerd.Options{Vars: map[string]any{"FACEVEIL_POLICY": policy}})
		user := newEdgeUser(b, worker, 0, policy.Dim)
		b.ReportMetric(signInCPU(b, worker, func() string { return user.signInBody(b, worker.Client) }), "sign-in-ms")
		b.ReportMetric(0, "ns/op")
	})
}
