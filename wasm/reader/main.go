//go:build js && wasm

// Command reader gives the demo page the command line's reader of embedding files, so that a file is read
// in the same way without leaving the device. It is not part of the npm package.
package main

import (
	"bytes"
	"strings"
	"syscall/js"

	"github.com/faceveil/faceveil/embedfile"
)

func main() {
	js.Global().Set("readEmbeddings", js.FuncOf(readEmbeddings))
	select {}
}

// readEmbeddings takes a Uint8Array and the length that the model wants, and returns an array of rows, or an error's message.
func readEmbeddings(_ js.Value, args []js.Value) any {
	content := make([]byte, args[0].Length())
	js.CopyBytesToGo(content, args[0])
	var rows []any
	err := embedfile.Options{Expected: args[1].Int()}.Scan(bytes.NewReader(content), func(row []float32) error {
		values := make([]any, len(row))
		for i, value := range row {
			values[i] = value
		}
		rows = append(rows, values)
		return nil
	})
	if err != nil {
		return strings.ReplaceAll(err.Error(), "\nhint: ", ". On the command line, ")
	}
	return rows
}
