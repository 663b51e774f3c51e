//go:build unix

package server_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/perf/benchfmt"

	"github.com/faceveil/faceveil/e2e/webtest"
)

// BenchmarkFirstRelease is BenchmarkLoad's peer: that release's own load under its default policy, with templates
// that it did not encrypt. Run it with -benchtime 1x.
func BenchmarkFirstRelease(b *testing.B) {
	output := webtest.Run(b, webtest.FirstReleaseSource(b),
		"go", "test", "./server", "-run=^$", "-bench=Load/face-api/sqlite-10000$", "-benchtime=10000x")
	results := benchfmt.NewReader(strings.NewReader(output), "the first release")
	require.True(b, results.Scan(), output)
	result, ok := results.Result().(*benchfmt.Result)
	require.True(b, ok, output)
	rate, ok := result.Value("sign-ins/s")
	require.True(b, ok, output)
	b.ReportMetric(rate, "sign-ins/s")
	b.ReportMetric(0, "ns/op")
}
