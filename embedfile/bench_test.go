package embedfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/synthetic"
)

// BenchmarkScan reads 2,000 rows of 512 values in each form.
func BenchmarkScan(b *testing.B) {
	const rows = 2000
	row := synthetic.New(1, 512).Stranger()
	wide := make([]float64, len(row)) // Python writes the 17 digits of a float64
	for i, value := range row {
		wide[i] = float64(value)
	}
	list, err := json.Marshal(wide)
	require.NoError(b, err)
	lines := func(parts ...[]byte) []byte { return bytes.Repeat(append(slices.Concat(parts...), '\n'), rows) }
	for name, file := range map[string][]byte{
		"npy32": npyFile("<f4", "False", "2000, 512", slices.Repeat(row, rows)),
		"npy64": npyFile("<f8", "False", "2000, 512", slices.Repeat(wide, rows)),
		"jsonl": lines([]byte(`{"id":"a","embedding":`), list, []byte("}")),
		"csv":   lines(list[1 : len(list)-1]),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				require.NoError(b, Options{}.Scan(bytes.NewReader(file), func([]float32) error { return nil }))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
