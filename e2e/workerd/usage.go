package workerd

import (
	"regexp"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
)

// CPU returns the time that all threads of workerd have run, to the nearest 10 ms. It needs Linux's /proc.
func (w *Worker) CPU(tb testing.TB) time.Duration {
	tb.Helper()
	processes, err := procfs.AllProcs()
	if err != nil {
		tb.Skip("measuring workerd needs /proc:", err)
	}
	for _, process := range processes {
		if stat, err := process.Stat(); err == nil && stat.PPID == w.node.Process.Pid && stat.Comm == "workerd" {
			return time.Duration(stat.CPUTime() * float64(time.Second))
		}
	}
	require.FailNow(tb, "workerd is not running")
	return 0
}

var inspector = regexp.MustCompile(`faceveil: inspect at (\S+)\n`)

// HeapBytes collects the garbage of the Worker's isolate, and returns what is left: JavaScript's heap, the runtime's
// objects and the memory of wasm instances. That is what Cloudflare limits to 128 MB.
func (w *Worker) HeapBytes(tb testing.TB) int {
	tb.Helper()
	address := inspector.FindStringSubmatch(w.Log())
	require.NotNil(tb, address, "start the Worker with Inspect")
	conn, _, err := websocket.Dial(tb.Context(), address[1], nil) //nolint:bodyclose // the connection owns it
	require.NoError(tb, err)
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	var reply struct {
		ID     int
		Error  any
		Result struct{ UsedSize, EmbedderHeapUsedSize, BackingStorageSize int }
	}
	// Taking a snapshot runs a full collection.
	for i, method := range []string{"HeapProfiler.takeHeapSnapshot", "Runtime.getHeapUsage"} {
		require.NoError(tb, wsjson.Write(tb.Context(), conn, map[string]any{"id": i + 1, "method": method}))
		for reply.ID != i+1 {
			require.NoError(tb, wsjson.Read(tb.Context(), conn, &reply))
		}
		require.Nil(tb, reply.Error)
	}
	return reply.Result.UsedSize + reply.Result.EmbedderHeapUsedSize + reply.Result.BackingStorageSize
}
