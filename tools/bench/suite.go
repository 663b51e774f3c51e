package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// A suite is one process that prints results in Go's benchmark format.
type suite struct {
	pkg       string // empty for the peers
	cores     int
	benchtime string
	runs      int
	plain     bool // built without the vector kernels
}

// A figure is one measurement of a benchmark, which is named without "Benchmark".
type figure struct {
	suite      suite
	name, unit string
}

func (s suite) time(name ...any) figure { return s.metric("ns/op", name...) }

func (s suite) metric(unit string, name ...any) figure {
	path := strings.ReplaceAll(strings.TrimSpace(fmt.Sprintln(name...)), " ", "/")
	return figure{s, path, unit}
}

func (s suite) String() string {
	switch {
	case s == peers:
		return "numpy and faiss"
	case s.plain:
		return s.pkg + ", plain"
	}
	return s.pkg
}

func (s suite) command(names []string) (*exec.Cmd, error) {
	if s == peers {
		python, err := findPython()
		return exec.Command(python, append([]string{"tools/bench/peers.py"}, names...)...), err
	}
	patterns := make([]string, len(names))
	for i, name := range names {
		patterns[i] = "^Benchmark" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
	}
	// The variable, unlike -cpu, also holds for a benchmark's first run and for the commands that it starts.
	cmd := exec.Command("go", "test", s.pkg, "-v", "-vet=off", "-run=^$", "-bench="+strings.Join(patterns, "|"),
		"-benchtime="+s.benchtime, fmt.Sprint("-count=", s.runs), fmt.Sprint("-exec=env GOMAXPROCS=", s.cores))
	if s.plain {
		cmd.Env = append(os.Environ(), "GOEXPERIMENT=")
	}
	return cmd, nil
}

// results holds the best value of each figure.
type results struct {
	best    map[figure]float64
	skipped map[figure]bool // by name alone, with no unit
	config  map[string]string
}

func newResults() *results {
	return &results{map[figure]float64{}, map[figure]bool{}, map[string]string{}}
}

// run keeps what a suite measured even if part of it failed.
func (r *results) run(s suite, names []string) error {
	cmd, err := s.command(names)
	if err != nil {
		return err
	}
	output, err := cmd.CombinedOutput()
	r.read(s, output)
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", s, err, output)
	}
	return nil
}

var skipLine = regexp.MustCompile(`(?m)^\s*--- SKIP: Benchmark(\S+)`)

func (r *results) read(s suite, output []byte) {
	for _, match := range skipLine.FindAllSubmatch(output, -1) {
		r.skipped[figure{s, string(match[1]), ""}] = true
	}
	for reader := benchfmt.NewReader(bytes.NewReader(output), s.pkg); reader.Scan(); {
		result, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			continue
		}
		for _, config := range result.Config {
			r.config[config.Key] = strings.TrimSpace(string(config.Value))
		}
		name := strings.TrimSuffix(result.Name.String(), fmt.Sprint("-", s.cores))
		for _, value := range result.Values {
			if value.OrigUnit != "" {
				value.Value, value.Unit = value.OrigValue, value.OrigUnit
			}
			r.keep(figure{s, name, value.Unit}, value.Value)
		}
	}
}

// keep prefers the best time or rate, which other programs disturbed least, but the worst use of memory.
func (r *results) keep(f figure, value float64) {
	old, seen := r.best[f]
	if kind, _ := kindOf(f.unit); !seen || (value < old) == (kind == duration) {
		r.best[f] = value
	}
}

// wasSkipped reports whether the figure's benchmark, or one around it, skipped itself.
func (r *results) wasSkipped(f figure) bool {
	for skip := range r.skipped {
		if skip.suite == f.suite && strings.HasPrefix(f.name+"/", skip.name+"/") {
			return true
		}
	}
	return false
}
