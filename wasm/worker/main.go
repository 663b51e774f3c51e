//go:build js && wasm

// Command worker is the server as a Cloudflare Worker on D1. The loader keeps a few instances of it, and gives
// each one job at a time: a Worker may do I/O only for the request it is running, and goroutines that shared a
// lock would wake each other across requests.
package main

import (
	"context"
	"errors"
	"runtime"
	"syscall/js"

	"github.com/faceveil/faceveil/wasm/worker/internal/edge"
)

func main() {
	var worker *edge.Worker
	// One goroutine does every job, so its stack grows only once.
	jobs := make(chan func(), 1)
	// export offers the loader a function of one Job (see loader/instance.ts). Opening the worker is part of the
	// first job, and of each later one until it succeeds, since it needs D1.
	export := func(name string, do func(ctx context.Context, job js.Value) error) {
		run := func(job js.Value) (err error) {
			ctx := context.Background()
			if worker == nil {
				if worker, err = edge.Open(ctx); err != nil {
					return err
				}
			}
			return do(ctx, job)
		}
		js.Global().Get("context").Get("binding").Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any {
			jobs <- func() {
				if err := run(args[0]); err != nil {
					fail(args[0], err)
				}
			}
			return nil
		}))
	}
	export("serve", func(ctx context.Context, job js.Value) error { return serve(ctx, worker, job) })
	export("expire", func(ctx context.Context, job js.Value) error {
		if err := worker.ExpireUnused(ctx); err != nil {
			return err
		}
		job.Call("done")
		return nil
	})
	// The loader ends its rehearsal with this. Collecting now compiles the collector, and leaves the heap empty.
	export("release", func(_ context.Context, job js.Value) error {
		if err := worker.Close(); err != nil {
			return err
		}
		worker = nil
		runtime.GC()
		job.Call("done")
		return nil
	})
	for job := range jobs {
		job()
	}
}

// fail gives the log the whole error, and the caller only what is safe for anyone to read.
func fail(job js.Value, err error) {
	edge.Log.Error("the Worker cannot serve", "error", err)
	message := "the server failed"
	if setup, ok := errors.AsType[*edge.SetupError](err); ok {
		message = setup.Summary
	}
	job.Call("fail", message)
}
