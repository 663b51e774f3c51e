//go:build js && wasm

package edge

import (
	"log/slog"
	"strings"
	"syscall/js"
)

// Log writes lines of JSON to the Worker's log, audit records among them.
var Log = slog.New(slog.NewJSONHandler(jobLog{js.Global()}, nil))

// jobLog calls the loader, which knows the job in hand.
type jobLog struct{ js.Value }

func (l jobLog) Write(line []byte) (int, error) {
	l.Call("log", strings.TrimSuffix(string(line), "\n"))
	return len(line), nil
}
