//go:build js && wasm

// Command stock is the benchmark's peer: the same server behind the stock loader of syumai/workers.
package main

import (
	"context"
	"syscall/js"

	"github.com/syumai/workers"

	"github.com/faceveil/faceveil/wasm/worker/internal/edge"
)

func main() {
	// The stock loader has no log of its own.
	js.Global().Set("log", js.Global().Get("console").Get("log"))
	worker, err := edge.Open(context.Background())
	if err != nil {
		panic(err)
	}
	workers.Serve(worker)
}
