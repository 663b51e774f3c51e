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

// withTable returns the page with the lines of the rows that have new cells. The other rows keep their lines,
// and so does one that failed.
func withTable(page string, rows []row, measured map[row][]string) (string, error) {
	old := tableLines.FindString(page)
	if old == "" {
		return "", fmt.Errorf("%s has no table that starts with %q", pagePath, markdown(header[0]))
	}
	table := markdown(header...) + "\n|---|---|--:|---|--:|--:|--:|---|\n"
	for _, r := range rows {
		cells, ran := measured[r]
		if !ran || verdict(cells) == failed {
			for line := range strings.Lines(old) {
				if strings.HasPrefix(line, markdown(r.path, r.what)) {
					table += line
				}
			}
		} else if !r.detail || verdict(cells) == misses {
			table += markdown(cells...) + "\n"
		}
	}
	return strings.Replace(page, old, table, 1), nil
}
