//go:build js && wasm

package edge

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"syscall/js"

	"github.com/faceveil/faceveil/internal/jsbridge"
)

var jsJSON = js.Global().Get("JSON")

// d1 is as much of a database/sql driver as package sqlstore needs. Each value that crosses from JavaScript costs
// a finalizer, so a result crosses as one text, and not cell by cell as in the driver of syumai/workers.
type d1 struct{ binding js.Value }

func (d d1) Connect(context.Context) (driver.Conn, error) { return d, nil }
func (d d1) Open(string) (driver.Conn, error)             { return d, nil }
func (d d1) Driver() driver.Driver                        { return d }
func (d1) Prepare(string) (driver.Stmt, error)            { return nil, errors.ErrUnsupported }
func (d1) Begin() (driver.Tx, error)                      { return nil, errors.ErrUnsupported }
func (d1) Close() error                                   { return nil }

func (d d1) QueryContext(_ context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = arg.Value
		if blob, ok := arg.Value.([]byte); ok {
			values[i] = jsbridge.ToJS(blob)
		}
	}
	result, err := jsbridge.Await(d.binding.Call("prepare", query).Call("bind", values...).Call("raw"))
	if err != nil {
		return nil, err
	}
	var rows d1Rows
	if result.Length() > 0 {
		err = json.Unmarshal([]byte(jsJSON.Call("stringify", result).String()), &rows)
	}
	return &rows, err
}

// d1Rows are those not yet read.
type d1Rows [][]any

// Columns has no names, since sqlstore scans by position.
func (r *d1Rows) Columns() []string {
	if len(*r) == 0 {
		return nil
	}
	return make([]string, len((*r)[0]))
}

func (*d1Rows) Close() error { return nil }

func (r *d1Rows) Next(into []driver.Value) error {
	if len(*r) == 0 {
		return io.EOF
	}
	for i, cell := range (*r)[0] {
		switch cell := cell.(type) {
		case nil, string:
			into[i] = cell
		case float64: // sqlstore selects only integers, and a BLOB as text
			into[i] = int64(cell)
		default:
			return fmt.Errorf("D1 gave a value of type %T", cell)
		}
	}
	*r = (*r)[1:]
	return nil
}
