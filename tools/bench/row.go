package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/faceveil/faceveil/eval/report"
)

// A row sets one of our figures against a peer's figure or a fixed limit, or stands alone.
type row struct {
	path, what string
	ours       figure
	against    string
	peer       figure
	limit      float64 // in the base of the figure's kind
	target     float64 // the least ratio that holds; zero for none
}

func measure(path string, ours figure, format string, args ...any) row {
	return row{path: path, what: fmt.Sprintf(format, args...), ours: ours}
}

func (r row) versus(name string, peer figure, target float64) row {
	r.against, r.peer, r.target = name, peer, target
	return r
}

func (r row) atMost(limit float64) row {
	r.against, r.limit, r.target = "limit", limit, 1
	return r
}

// of says which scheme the row measures. One that exists only to reproduce a paper keeps its figure and its peer,
// and has no target.
func (r row) of(scheme string) row {
	if !reproducesAPaper(scheme) {
		return r
	}
	if r.limit != 0 {
		r.against, r.limit = "", 0
	}
	r.target = 0
	return r
}

func reproducesAPaper(scheme string) bool {
	return slices.Contains([]string{"biohash", "abh", "urp"}, scheme) || strings.Contains(scheme, "proj=gaussian")
}

// label is what a filter matches.
func (r row) label() string { return r.path + " " + r.what }

func (r row) figures() []figure {
	if r.peer == (figure{}) {
		return []figure{r.ours}
	}
	return []figure{r.ours, r.peer}
}

var header = []string{"Through", "What", "Ours", "Against", "That", "Ratio", "Target", "Holds"}

// The verdicts, in the last column.
const (
	holds   = "yes"
	misses  = "NO"
	skipped = "skipped"
	failed  = "failed"
)

// cells spells the row. A ratio above 1 always means that ours is the better.
func (r row) cells(measured *results) []string {
	const absent = report.Absent
	cells := []string{r.path, r.what, absent, absent, absent, absent, absent, absent}
	values := []float64{0, r.limit}
	for i, f := range r.figures() {
		value, ok := measured.best[f]
		if !ok {
			if cells[7] = failed; measured.wasSkipped(f) {
				cells[7] = skipped
			}
			return cells
		}
		_, scale := kindOf(f.unit)
		values[i] = value * scale
	}
	kind, _ := kindOf(r.ours.unit)
	if cells[2] = kind.format(values[0]); r.against == "" {
		return cells
	}
	ratio := values[1] / values[0]
	if kind == rate {
		ratio = 1 / ratio
	}
	cells[3], cells[4], cells[5] = r.against, kind.format(values[1]), threeDigits(ratio)+"x"
	if r.target != 0 {
		if cells[6], cells[7] = threeDigits(r.target)+"x", misses; ratio >= r.target {
			cells[7] = holds
		}
	}
	return cells
}

func verdict(cells []string) string { return cells[len(cells)-1] }
