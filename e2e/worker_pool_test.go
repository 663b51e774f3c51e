package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/protocol"
)

// The limits in faults.ts.
const faultyInstances, faultyWaiting, faultyJobs = 2, 4, 50

// faultyWorker runs wasm/worker/testdata/faults.ts.
type faultyWorker struct {
	*workerd.Worker
	t *testing.T
}

func startFaulty(t *testing.T, vars map[string]any) faultyWorker {
	return faultyWorker{workerd.Start(t, workerd.Options{Vars: vars, Entry: "faults.ts"}), t}
}

// query makes D1 show a fault, or none for "".
func (w faultyWorker) query(ctx context.Context, fault string) error {
	if fault == "" {
		fault = "nobody"
	}
	_, err := w.Admin.Credentials(ctx, protocol.UserRequest{User: fault})
	return err
}

func (w faultyWorker) stats() (stats struct{ Started, Querying, MostQuerying int }) {
	_, body := askEdge(w.t, http.MethodGet, w.URL+"/stats", "")
	require.NoError(w.t, json.Unmarshal([]byte(body), &stats))
	return stats
}

// rebind gives the running isolate its first env again, but for one value.
func (w faultyWorker) rebind(name string, value any) {
	body, err := json.Marshal(map[string]any{name: value})
	require.NoError(w.t, err)
	askEdge(w.t, http.MethodPost, w.URL+"/rebind", string(body))
}

// together runs n queries at once, and counts those that succeed. The others must be refused as unavailable.
func (w faultyWorker) together(n int, fault string) int {
	var group sync.WaitGroup
	var served atomic.Int32
	for range n {
		group.Go(func() {
			if err := w.query(w.t.Context(), fault); err == nil {
				served.Add(1)
			} else {
				assert.Equal(w.t, protocol.CodeUnavailable, client.CodeOf(err), err)
			}
		})
	}
	group.Wait()
	return int(served.Load())
}

func TestBackendsWorkerReplacesOnlyBrokenInstances(t *testing.T) {
	t.Parallel()
	worker := startFaulty(t, nil)
	user := newEdgeUser(t, worker.Worker, 1, servertest.Policy.Dim)
	assert.Zero(t, worker.together(1, "error"))
	require.NoError(t, user.signIn(t.Context()))
	assert.Equal(t, 1, worker.stats().Started, "an error of D1 costs no instance")

	for i, fault := range []string{"panic", "trap", "panic"} {
		assert.Zero(t, worker.together(1, fault))
		require.NoError(t, user.signIn(t.Context()), fault)
		assert.Equal(t, i+2, worker.stats().Started, fault)
	}
	awaitLog(t, worker.Worker, "the Go program exited")
	awaitLog(t, worker.Worker, "a failure in a getter")

	assert.Zero(t, worker.together(faultyInstances+1, "hang"))
	awaitLog(t, worker.Worker, "no answer in")
	require.NoError(t, user.signIn(t.Context()))

	before := worker.stats().Started
	for range faultyJobs {
		require.NoError(t, worker.query(t.Context(), ""))
	}
	assert.Equal(t, before+1, worker.stats().Started, "an old instance retires")
}

func TestBackendsWorkerRepeatsLostWrites(t *testing.T) {
	t.Parallel()
	ctx, worker := t.Context(), startFaulty(t, nil)
	// A repeat of an attempt that was counted counts nothing, and gives no verdict.
	for i, c := range []struct {
		fault string
		code  protocol.Code
	}{{"dropped", protocol.CodeNoMatch}, {"unanswered", protocol.CodeUnavailable}} {
		worker.rebind("WRITES", c.fault)
		user := newEdgeUser(t, worker.Worker, i, servertest.Policy.Dim)
		worker.rebind("WRITES", c.fault)
		assert.Equal(t, c.code, client.CodeOf(user.impostor().signIn(ctx)))
		list, err := worker.Admin.Credentials(ctx, protocol.UserRequest{User: user.name})
		require.NoError(t, err)
		require.Len(t, list.Credentials, 1)
		assert.Equal(t, 1, list.Credentials[0].LifetimeFailures, c.fault)
		worker.rebind("WRITES", c.fault)
		require.NoError(t, user.revoke(ctx))
		assert.Equal(t, protocol.CodeRevoked, client.CodeOf(user.signIn(ctx)))
	}
	worker.rebind("WRITES", "lost")
	_, err := enrollAtEdge(ctx, worker.Worker, 3, servertest.Policy.Dim)
	assert.Equal(t, protocol.CodeUnavailable, client.CodeOf(err), "the tries have an end")
}

func TestBackendsWorkerOutlivesCancelledRequests(t *testing.T) {
	t.Parallel()
	worker := startFaulty(t, nil)
	require.Equal(t, faultyInstances, worker.together(faultyInstances, "slow"))
	for range 3 {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		require.ErrorIs(t, worker.query(ctx, "slow"), context.DeadlineExceeded)
		cancel()
	}
	require.NoError(t, worker.query(t.Context(), "slow"))
	assert.LessOrEqual(t, worker.stats().Started, faultyInstances, "a client that leaves costs no instance")

	for range faultyInstances + faultyWaiting {
		askEdge(t, http.MethodPost, worker.URL+"/abandon", `{"user": "hang"}`, "Authorization", "Bearer "+servertest.AdminToken)
	}
	assert.Eventually(t, func() bool { return worker.query(t.Context(), "") == nil }, time.Minute, 200*time.Millisecond)
	assert.Greater(t, worker.stats().Started, faultyInstances, "abandoned instances are not used again")
}

func TestBackendsWorkerQueuesWithinABound(t *testing.T) {
	t.Parallel()
	worker := startFaulty(t, nil)
	const room = faultyInstances + faultyWaiting
	assert.Equal(t, room, worker.together(room, "slow"))
	served := worker.together(10*room, "slow")
	assert.GreaterOrEqual(t, served, room)
	assert.Less(t, served, 5*room)
	stats := worker.stats()
	assert.Equal(t, faultyInstances, stats.MostQuerying)
	assert.Equal(t, faultyInstances, stats.Started)
}

// beginPost sends a request's head and the start of its body, and never the rest.
func beginPost(t *testing.T, worker *workerd.Worker, path, header, start string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(worker.URL, "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\n%s\r\n\r\n%s", path, header, start)
	require.NoError(t, err)
	return conn
}

func TestBackendsWorkerWaitsForNoBody(t *testing.T) {
	t.Parallel()
	worker := startFaulty(t, nil)
	length, chunked := func(n int) string { return fmt.Sprint("Content-Length: ", n) }, "Transfer-Encoding: chunked"
	for range faultyInstances + faultyWaiting {
		beginPost(t, worker.Worker, protocol.PathSignIn, length(protocol.MaxBody), "{")
		beginPost(t, worker.Worker, protocol.PathSignIn, chunked, "1\r\n{\r\n")
	}
	tooLong := fmt.Sprintf("%x\r\n%s\r\n", protocol.MaxBody+1, strings.Repeat(" ", protocol.MaxBody+1))
	for _, c := range []struct {
		path, header, start string
		status              int
	}{
		{protocol.PathSignIn, length(protocol.MaxBody + 1), "", http.StatusRequestEntityTooLarge},
		{protocol.PathSignIn, length(1 << 40), "", http.StatusRequestEntityTooLarge},
		{protocol.PathSignIn, chunked, tooLong, http.StatusRequestEntityTooLarge},
		{protocol.PathImport, length(protocol.MaxImportBody), "", http.StatusUnauthorized},
		{protocol.PathEnrollOptions, length(protocol.MaxBody), fmt.Sprintf("%*s", protocol.MaxBody, `{"grant": "x"}`), http.StatusForbidden},
		{"/%zz", length(0), "", http.StatusNotFound},
	} {
		reply, err := http.ReadResponse(bufio.NewReader(beginPost(t, worker.Worker, c.path, c.header, c.start)), nil)
		require.NoError(t, err)
		assert.Equal(t, c.status, reply.StatusCode, c.header)
		require.NoError(t, reply.Body.Close())
	}
	assert.Equal(t, 1, worker.stats().Started, "the slow clients hold no instance")

	status, body := askEdge(t, http.MethodPost, worker.URL+protocol.PathImport,
		strings.Repeat(" ", protocol.MaxImportBody-20)+`{"rows": []}`, "Authorization", "Bearer "+servertest.AdminToken)
	assert.Equal(t, http.StatusOK, status, body)
	require.NoError(t, worker.query(t.Context(), ""))
	assert.Equal(t, 2, worker.stats().Started, "an instance that has grown retires")
}
