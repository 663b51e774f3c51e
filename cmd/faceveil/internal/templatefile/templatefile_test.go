package templatefile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"codeberg.org/sbinet/npyio"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/embedfile"
)

const dim = 512

// fixture returns embeddings and their .npy file.
func fixture(tb testing.TB, count int) ([][dim]float32, []byte) {
	source, rows := synthetic.New(1, dim), make([][dim]float32, count)
	for i := range rows {
		rows[i] = [dim]float32(source.Stranger())
	}
	var file bytes.Buffer
	require.NoError(tb, npyio.Write(&file, rows))
	return rows, file.Bytes()
}

func TestProtectKeepsOrderAcrossBatches(t *testing.T) {
	key := core.GenerateKey()
	protector, err := core.NewProtector(key, core.Profile{Model: "m", Dim: dim})
	require.NoError(t, err)
	for _, count := range []int{1, 75, 76, 77, 1000} {
		rows, file := fixture(t, count)
		var out bytes.Buffer
		require.NoError(t, Protect(&out, bytes.NewReader(file), embedfile.Options{}, key, core.Profile{Model: "m"}))
		path := filepath.Join(t.TempDir(), "templates")
		require.NoError(t, os.WriteFile(path, out.Bytes(), 0o600))

		var want []byte
		for i := range rows {
			template, err := protector.Protect(rows[i][:])
			require.NoError(t, err)
			text, err := template.MarshalText()
			require.NoError(t, err)
			want = append(append(want, text...), '\n')
		}
		require.NoError(t, os.WriteFile(path+".want", want, 0o600))
		scores, err := Match(path+".want", path)
		require.NoError(t, err)
		assert.Equal(t, slices.Repeat([]float64{1}, count), scores)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestProtectReportsEveryFailure(t *testing.T) {
	key := core.GenerateKey()
	_, file := fixture(t, 2000)
	require.ErrorIs(t, Protect(fullDisk{}, bytes.NewReader(file), embedfile.Options{}, key, core.Profile{}), io.ErrShortWrite)
	require.ErrorContains(t, Protect(io.Discard, bytes.NewReader(file[:len(file)-1]), embedfile.Options{}, key, core.Profile{}), "row 2000")

	unscaled, err := core.ParseScheme("euclidean:norm=false")
	require.NoError(t, err)
	rows := strings.Repeat("[1,2]", 500) + "[1e9,1e9]" + strings.Repeat("[1,2]", 5000)
	require.ErrorContains(t, Protect(io.Discard, strings.NewReader(rows), embedfile.Options{Dim: 2}, key, core.Profile{Scheme: unscaled}), "row 501")
}

// BenchmarkProtect streams 100,000 rows from one file to another, and reports its rate as a share of that of
// the library on one core.
func BenchmarkProtect(b *testing.B) {
	const distinct, repeats = 1000, 100
	rows, part := fixture(b, distinct)
	input, output := filepath.Join(b.TempDir(), "in.npy"), filepath.Join(b.TempDir(), "out")
	require.NoError(b, os.WriteFile(input, bytes.Repeat(part, repeats), 0o600))
	key := core.GenerateKey()
	protector, err := core.NewProtector(key, core.Profile{Dim: dim})
	require.NoError(b, err)

	var library time.Duration
	for b.Loop() {
		b.StopTimer()
		start := time.Now()
		for i := range distinct * repeats {
			if _, err := protector.Protect(rows[i%distinct][:]); err != nil {
				b.Fatal(err)
			}
		}
		library += time.Since(start)
		require.NoError(b, os.RemoveAll(output))
		in, err := os.Open(input)
		require.NoError(b, err)
		out, err := os.Create(output)
		require.NoError(b, err)
		b.StartTimer()
		require.NoError(b, errors.Join(Protect(out, in, embedfile.Options{}, key, core.Profile{}), in.Close(), out.Close()))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*distinct*repeats), "ns/row")
	b.ReportMetric(float64(library)/float64(b.Elapsed()), "of-library")
}
