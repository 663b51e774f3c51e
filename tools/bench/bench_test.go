package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sampleOutput = `cpu: Some CPU
BenchmarkLoad/sqlite-1000
BenchmarkLoad/sqlite-1000-2   10   2000 ns/op   900 sign-ins/s   60.5 p99-ms   3 most-MB
BenchmarkLoad/sqlite-1000-2   10   1500 ns/op   800 sign-ins/s   70.0 p99-ms   4 most-MB
BenchmarkLoad/memory-2        10   3000 ns/op  2000 sign-ins/s
    --- SKIP: BenchmarkLoad/postgres
`

func TestCells(t *testing.T) {
	measured := newResults()
	measured.read(load, []byte(sampleOutput))
	assert.Equal(t, "Some CPU", measured.config["cpu"])
	of := func(unit string) row { return measure("HTTP", load.metric(unit, "Load", "sqlite-1000"), "x") }
	for want, r := range map[string]row{
		"1.5 µs,peer,3 µs,2x,2x,yes":      of("ns/op").versus("peer", load.time("Load", "memory"), 2),
		"900/s,peer,2000/s,0.45x,0.5x,NO": of("sign-ins/s").versus("peer", load.metric("sign-ins/s", "Load", "memory"), 0.5),
		"900/s,peer,2000/s,0.45x,-,-":     of("sign-ins/s").versus("peer", load.metric("sign-ins/s", "Load", "memory"), 0),
		"60.5 ms,limit,50 ms,0.83x,1x,NO": of("p99-ms").atMost(50 * millisecond),
		"4.19 MB,limit,5 MB,1.19x,1x,yes": of("most-MB").atMost(5 * megabyte),
		"1.5 µs,-,-,-,-,-":                of("ns/op"),
		"-,-,-,-,-,skipped":               of("ns/op").versus("peer", load.time("Load", "postgres", 10), 2),
		"-,-,-,-,-,failed":                of("ns/op").versus("peer", load.time("Load", "postgresql"), 2),
	} {
		assert.Equal(t, want, strings.Join(r.cells(measured)[2:], ","))
	}
}

func TestWritingChangesOnlyTheLinesOfRowsThatRan(t *testing.T) {
	const start, end = "Text\n\n| Through | What |\n|---|\n", "\n| Other |\n"
	measured := map[row][]string{}
	for what, result := range map[string]string{"a b": holds, "c": failed, "new": misses, "not shown": misses} {
		measured[row{path: "Go", what: what}] = []string{"Go", what, result}
	}
	page, err := withTable(start+"| Go | new |\n| Go | a | old |\n| Go | a b | old |\n| Go | c | old |\n"+end, measured)
	require.NoError(t, err)
	assert.Equal(t, start+"| Go | new | NO |\n| Go | a | old |\n| Go | a b | yes |\n| Go | c | old |\n"+end, page)

	_, err = withTable("No table", nil)
	require.ErrorContains(t, err, "has no table")
}

// Times differ from run to run, so this compares all else: the rows, their peers, limits and targets.
func TestThePageIsNotStale(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "..", pagePath))
	require.NoError(t, err)
	assert.Regexp(t, hardwareLine, string(page))
	const advice = "make bench ARGS=-write brings it up to date"
	rows, measured := allRows(), newResults()
	for _, line := range strings.Split(strings.TrimSpace(tableLines.FindString(string(page))), "\n")[2:] {
		at := slices.IndexFunc(rows, func(r row) bool { return r.isOn(line) })
		require.GreaterOrEqual(t, at, 0, "no row gives the line %s", line)
		r := rows[at]
		for _, f := range r.figures() {
			measured.best[f] = 1
		}
		want, got := r.cells(measured), strings.Split(strings.Trim(line, "| "), " | ")
		require.Len(t, got, len(header), "%s; %s", r.label(), advice)
		assert.Equal(t, []string{want[3], want[6]}, []string{got[3], got[6]}, "%s; %s", r.label(), advice)
		assert.True(t, r.limit == 0 || want[4] == got[4], "the limit of %s; %s", r.label(), advice)
	}
}

func TestSchemesThatReproduceAPaperHaveFiguresAndNoTargets(t *testing.T) {
	for _, name := range []string{"biohash", "abh", "urp", "proj=gaussian"} {
		rows, err := choose(allRows(), []string{name})
		require.NoError(t, err)
		for _, r := range rows {
			assert.Zero(t, r.target, r.label())
		}
	}
}

func TestFilters(t *testing.T) {
	rows, err := choose(allRows(), []string{"^go match", "SIGN/512"})
	require.NoError(t, err)
	suites, names := plan(rows)
	assert.Equal(t, []suite{library, peers}, suites)
	assert.Equal(t, []string{"Match/sign/512"}, names[library])
	_, err = choose(allRows(), []string{"nothing of the kind"})
	require.ErrorContains(t, err, "no row matches")
}

func TestRowsAreDistinctAndTheirBenchmarksExist(t *testing.T) {
	labels, sources := map[string]bool{}, map[string]string{}
	for _, r := range allRows() {
		assert.False(t, labels[r.label()], r.label())
		labels[r.label()] = true
		pkg := r.ours.suite.pkg
		if sources[pkg] == "" {
			files, err := filepath.Glob(filepath.Join("..", "..", pkg, "*_test.go"))
			require.NoError(t, err)
			for _, file := range files {
				text, err := os.ReadFile(file)
				require.NoError(t, err)
				sources[pkg] += string(text)
			}
		}
		function, _, _ := strings.Cut(r.ours.name, "/")
		found := strings.Contains(sources[pkg], "func Benchmark"+function+"(")
		assert.True(t, found, "%s has no Benchmark%s", pkg, function)
	}
}
