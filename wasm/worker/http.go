//go:build js && wasm

package main

import (
	"bytes"
	"context"
	"io"
	"math"
	"net/http"
	"strings"
	"syscall/js"

	"github.com/faceveil/faceveil/internal/jsbridge"
	"github.com/faceveil/faceveil/protocol"
)

// serve answers the request in a job. It takes the place of workers.Serve, which works once in an instance and
// moves bodies through streams. The headers that the server reads cross as one text, a line for each name and
// each value.
func serve(ctx context.Context, handler http.Handler, job js.Value) error {
	request, err := http.NewRequestWithContext(ctx, job.Get("method").String(), job.Get("url").String(), nil)
	if err != nil {
		// Go refuses some URLs that the platform lets through, such as "/%zz". None of them is a route.
		if request, err = http.NewRequestWithContext(ctx, http.MethodGet, "/", nil); err != nil {
			return err
		}
	}
	for lines := job.Get("headers").String(); lines != ""; {
		var name, value string
		name, lines, _ = strings.Cut(lines, "\n")
		value, lines, _ = strings.Cut(lines, "\n")
		request.Header.Add(name, value)
	}
	// No stranger may keep an instance waiting. The loader has read any body of ordinary size, and the handler
	// reads an import only after it has checked the admin token.
	patient := request.URL.Path == protocol.PathImport
	request.Body, request.ContentLength = io.NopCloser(&body{job: job, patient: patient}), -1
	if length := job.Get("length").Float(); length > protocol.MaxImportBody || (length > protocol.MaxBody && !patient) {
		request.ContentLength = math.MaxInt64 // too long for the handler to read, even just to drop it
	}

	reply := &response{header: http.Header{}, status: http.StatusOK}
	handler.ServeHTTP(reply, request)

	var headers strings.Builder
	for name, values := range reply.header {
		headers.WriteString(name + "\n" + strings.Join(values, ", ") + "\n")
	}
	job.Call("done", reply.status, headers.String(), jsbridge.ToJS(reply.Bytes()))
	return nil
}

// body fetches a chunk only when the handler asks for it, so a refused request is never buffered.
type body struct {
	job js.Value
	// patient waits for what the loader has not read yet. Otherwise the body ends there.
	patient bool
	unread  []byte
}

func (b *body) Read(p []byte) (int, error) {
	for len(b.unread) == 0 {
		chunk := b.job.Call("buffered")
		if chunk.IsUndefined() && b.patient {
			var err error
			if chunk, err = jsbridge.Await(b.job.Call("more")); err != nil {
				return 0, err
			}
		}
		if chunk.IsUndefined() {
			return 0, io.EOF
		}
		b.unread = jsbridge.FromJS(chunk)
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

type response struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *response) Header() http.Header { return r.header }

func (r *response) WriteHeader(status int) { r.status = status }
