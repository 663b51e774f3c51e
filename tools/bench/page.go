package main

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/faceveil/faceveil/core"
)

const pagePath = "docs/benchmarks.md"

var (
	hardwareLine = regexp.MustCompile(`(?m)^Hardware: .*$`)
	tableLines   = regexp.MustCompile(`(?m)^\| Through \|.*\n(\|.*\n)*`)
)

func hardware(config map[string]string) string {
	parts := []string{
		config["cpu"], fmt.Sprint(runtime.NumCPU(), " cores"), runtime.GOOS + "/" + runtime.GOARCH, runtime.Version(),
		"kernel " + core.Kernel(), config["peers"], config["browser"],
	}
	return "Hardware: " + strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ") + "."
}

func markdown(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

// withTable returns the page with new cells in the lines of the rows that ran. The table itself says which rows the
// page shows, and in what order: a line needs only its first two cells to be filled in. A row that failed keeps its line.
func withTable(page string, measured map[row][]string) (string, error) {
	old := tableLines.FindString(page)
	if old == "" {
		return "", fmt.Errorf("%s has no table that starts with %q", pagePath, markdown(header[0]))
	}
	var table strings.Builder
	for line := range strings.Lines(old) {
		for r, cells := range measured {
			if r.isOn(line) && verdict(cells) != failed {
				line = markdown(cells...) + "\n"
			}
		}
		table.WriteString(line)
	}
	return strings.Replace(page, old, table.String(), 1), nil
}

func (r row) isOn(line string) bool { return strings.HasPrefix(line, markdown(r.path, r.what)) }
