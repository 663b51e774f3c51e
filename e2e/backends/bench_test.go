//go:build unix

package backends_test

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"codeberg.org/sbinet/npyio"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/synthetic"
)

// writeNPY saves the same rows several times over, as repeated calls of numpy.save on one file do.
func (s *site) writeNPY(name string, rows [][]float32, repeats int) {
	// npyio takes the shape from the type.
	matrix := reflect.MakeSlice(reflect.SliceOf(reflect.ArrayOf(len(rows[0]), reflect.TypeFor[float32]())), len(rows), len(rows))
	for i, row := range rows {
		reflect.Copy(matrix.Index(i), reflect.ValueOf(row))
	}
	var part bytes.Buffer
	require.NoError(s, npyio.Write(&part, matrix.Interface()))
	file, err := os.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(s, err)
	defer file.Close()
	for range repeats {
		_, err := file.Write(part.Bytes())
		require.NoError(s, err)
	}
	require.NoError(s, file.Sync()) // or the disk would be busy while the clock runs
}

// timeCommand times whole runs of the binary, which prints into a file, and reports their peak memory.
// Linux starts a child's peak at its parent's, so these benchmarks hold little data themselves.
func timeCommand(b *testing.B, s *site, args ...string) {
	var peak int64
	for b.Loop() {
		output, err := os.Create(s.path("output"))
		require.NoError(b, err)
		var stderr strings.Builder
		cmd := s.command(args...)
		cmd.Stdout, cmd.Stderr, cmd.Env = output, &stderr, append(cmd.Env, fmt.Sprint("GOMAXPROCS=", runtime.GOMAXPROCS(0)))
		require.NoError(b, cmd.Run(), &stderr)
		require.NoError(b, output.Close())
		peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	b.ReportMetric(float64(peak), "peak-bytes")
}

func benchmarkProtect(b *testing.B, distinct, repeats int) {
	for _, scheme := range core.SchemeNames() {
		for _, dim := range []int{128, 299, 512, 1024, 4096} {
			b.Run(fmt.Sprint(scheme, "/", dim), func(b *testing.B) {
				s := newSite(b)
				s.run("keygen", "-o", "key")
				s.writeNPY("rows.npy", synthetic.New(1, dim).People(1, distinct, 0.5)[0], repeats)
				timeCommand(b, s, "protect", "--key=key", "--scheme", scheme, "rows.npy")
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*distinct*repeats), "ns/row")
			})
		}
	}
}

func BenchmarkProtectOne(b *testing.B)  { benchmarkProtect(b, 1, 1) }
func BenchmarkProtectMany(b *testing.B) { benchmarkProtect(b, 100, 1000) }

func BenchmarkCommand(b *testing.B) {
	s, rows := newSite(b), synthetic.New(1, 512).People(1, 3, 0.8)[0]
	n := s.serve("faceveil.db")
	s.run(s.enrollArgs(n, "ann", rows)...)
	verify := s.verifyArgs("ann", rows[0])
	s.run("keygen", "-o", "key")
	require.NoError(b, os.WriteFile(s.path("template"), []byte(s.run("protect", "--key=key", "row.json")), 0o600))

	b.Run("match", func(b *testing.B) { timeCommand(b, s, "match", "template", "template") })
	b.Run("verify", func(b *testing.B) { timeCommand(b, s, verify...) })
	b.Run("enroll", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			enroll := s.enrollArgs(n, fmt.Sprint("user-", users.Add(1)), rows)
			b.StartTimer()
			s.run(enroll...)
		}
	})
}

// lfwOrLike returns the files of LFW or, without FACEVEIL_DATA, of as many generated rows.
func (s *site) lfwOrLike() (embeddings, labels string) {
	if realdata.Available() {
		return realdata.Path(s, "lfw-mobilefacenet-512.npy"), realdata.Path(s, "lfw.labels.txt")
	}
	const parts, people, samples = 11, 401, 3 // 13,233 rows
	var names strings.Builder
	source := synthetic.New(1, 512)
	for part := range parts {
		var rows [][]float32
		for person, own := range source.People(people, samples, 0.6) {
			rows = append(rows, own...)
			names.WriteString(strings.Repeat(fmt.Sprintf("p%d-%d\n", part, person), samples))
		}
		s.writeNPY("rows.npy", rows, 1)
	}
	require.NoError(s, os.WriteFile(s.path("labels.txt"), []byte(names.String()), 0o600))
	return "rows.npy", "labels.txt"
}

// BenchmarkAllPairs compares 87.5 million pairs, plain and under one key.
func BenchmarkAllPairs(b *testing.B) {
	s := newSite(b)
	embeddings, labels := s.lfwOrLike()
	for _, args := range [][]string{{"eval"}, {"calibrate", "--fmr=1e-4", "--model=test", "--enroll=1"}} {
		b.Run(args[0], func(b *testing.B) {
			timeCommand(b, s, append(args, embeddings, "--labels", labels, "--keys=1", "--seed=1")...)
		})
	}
}
