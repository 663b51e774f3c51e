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

// Usage is the time for which workerd has run. Under wrangler that is two processes.
type Usage struct {
	// Requests is that of the thread which runs every request. All adds those on which V8 optimises and collects garbage.
	Requests, All time.Duration
}

// CPU needs Linux's /proc.
func (w *Worker) CPU(tb testing.TB) (usage Usage) {
	tb.Helper()
	processes, err := procfs.AllProcs()
	if err != nil {
		tb.Skip("measuring workerd needs /proc:", err)
	}
	for _, process := range processes {
		if stat, err := process.Stat(); err != nil || stat.PPID != w.node.Process.Pid || stat.Comm != "workerd" {
			continue
		}
		threads, err := procfs.AllThreads(process.PID)
		require.NoError(tb, err)
		for _, thread := range threads {
			// The process's own count moves in steps of 10 ms.
			times, err := thread.Schedstat()
			require.NoError(tb, err)
			usage.All += time.Duration(times.RunningNanoseconds)
			if thread.PID == process.PID {
				usage.Requests += time.Duration(times.RunningNanoseconds)
			}
		}
	}
	require.Positive(tb, usage.All, "workerd is not running")
	return usage
}

// CPUAtRest is CPU, once workerd has finished what it compiles in the background.
func (w *Worker) CPUAtRest(tb testing.TB) Usage {
	tb.Helper()
	for before := w.CPU(tb); ; {
		time.Sleep(200 * time.Millisecond)
		now := w.CPU(tb)
		if now.All-before.All < 200*time.Microsecond {
			return now
		}
		before = now
	}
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
	var id, contextID int
	call := func(method string, params map[string]any) inspectorResult {
		id++
		require.NoError(tb, wsjson.Write(tb.Context(), conn, map[string]any{"id": id, "method": method, "params": params}))
		var reply struct {
			ID     int
			Error  any
			Result inspectorResult
			Params struct{ Context struct{ ID int } }
		}
		for reply.ID != id {
			require.NoError(tb, wsjson.Read(tb.Context(), conn, &reply))
			contextID = max(contextID, reply.Params.Context.ID)
		}
		require.Nil(tb, reply.Error, method)
		return reply.Result
	}
	// Taking a snapshot runs a full collection.
	call("HeapProfiler.takeHeapSnapshot", map[string]any{})
	heap := call("Runtime.getHeapUsage", map[string]any{})

	// V8 leaves wasm memories out of those sizes. Releasing the group lets the listed ones be collected.
	call("Runtime.enable", map[string]any{}) // it announces the Worker's context
	prototype := call("Runtime.evaluate", map[string]any{"expression": "WebAssembly.Memory.prototype", "contextId": contextID, "objectGroup": "weighing"})
	memories := call("Runtime.queryObjects", map[string]any{"prototypeObjectId": prototype.Result.ObjectID, "objectGroup": "weighing"})
	wasm := call("Runtime.callFunctionOn", map[string]any{
		"objectId":            memories.Objects.ObjectID,
		"functionDeclaration": "function () { return this.reduce((sum, memory) => sum + memory.buffer.byteLength, 0) }",
	}).Result.Value
	call("Runtime.releaseObjectGroup", map[string]any{"objectGroup": "weighing"})
	require.Positive(tb, wasm, "no wasm memory was found")
	return heap.UsedSize + heap.EmbedderHeapUsedSize + heap.BackingStorageSize + wasm
}

// inspectorResult has the fields of every reply that HeapBytes reads.
type inspectorResult struct {
	UsedSize, EmbedderHeapUsedSize, BackingStorageSize int
	Result, Objects                                    struct {
		ObjectID string
		Value    int
	}
}
