// Package slow keeps `make quick` quick.
package slow

import "testing"

// Skip leaves out, under -short, a test that needs a database server or takes many seconds with the race detector.
func Skip(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("too slow for -short")
	}
}
