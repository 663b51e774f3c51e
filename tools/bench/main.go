// Command bench runs the project's benchmarks and their peers, and prints one table. `make bench` starts it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/faceveil/faceveil/eval/report"
)

const usage = `usage: make bench ARGS='[-write] [-list] [FILTER...]'

A FILTER is a regular expression for a row's first two columns, in any letter case. A row must match every filter:
  make bench ARGS='^go sign/512'

`

func main() {
	write := flag.Bool("write", false, "rewrite those of these rows that "+pagePath+" shows, and with no filter its hardware line")
	list := flag.Bool("list", false, "name the rows, and run nothing")
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(flag.Args(), *list, *write); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func run(filters []string, list, write bool) error {
	rows, err := choose(allRows(), filters)
	if err != nil {
		return err
	}
	if list {
		for _, r := range rows {
			fmt.Println(r.label())
		}
		return nil
	}
	suites, names := plan(rows)
	if names[peers] != nil {
		if _, err := findPython(); err != nil {
			return err
		}
	}
	measured := newResults()
	var problems []error
	for i, s := range suites {
		fmt.Fprintf(os.Stderr, "[%d/%d] %s: %s and %d more", i+1, len(suites), s, names[s][0], len(names[s])-1)
		start := time.Now()
		problems = append(problems, measured.run(s, names[s]))
		fmt.Fprintf(os.Stderr, " (%.0f s)\n", time.Since(start).Seconds())
	}

	table, cells, tally := report.Table{Header: header}, map[row][]string{}, map[string]int{}
	for _, r := range rows {
		cells[r] = r.cells(measured)
		table.Add(cells[r]...)
		tally[verdict(cells[r])]++
	}
	problems = append(problems, table.WriteText(os.Stdout))
	fmt.Printf("\nTargets held: %d. Missed: %d.\n%s\n", tally[holds], tally[misses], hardware(measured.config))
	if tally[skipped] > 0 {
		fmt.Printf("Rows skipped: %d. %s says what they need.\n", tally[skipped], pagePath)
	}
	if tally[failed] > 0 {
		problems = append(problems, fmt.Errorf("rows with no figure: %d", tally[failed]))
	}
	if write {
		problems = append(problems, writePage(cells, measured, len(filters) == 0))
	}
	return errors.Join(problems...)
}

func choose(rows []row, filters []string) ([]row, error) {
	for _, filter := range filters {
		pattern, err := regexp.Compile("(?i)" + filter)
		if err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(rows, func(r row) bool { return !pattern.MatchString(r.label()) })
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("no row matches %q\nhint: -list names the rows", filters)
	}
	return rows, nil
}

// plan returns the suites that the rows need, in order, and the benchmarks of each.
func plan(rows []row) (suites []suite, names map[suite][]string) {
	names = map[suite][]string{}
	for _, r := range rows {
		for _, f := range r.figures() {
			if names[f.suite] == nil {
				suites = append(suites, f.suite)
			}
			if !slices.Contains(names[f.suite], f.name) {
				names[f.suite] = append(names[f.suite], f.name)
			}
		}
	}
	return suites, names
}

func writePage(cells map[row][]string, measured *results, whole bool) error {
	old, err := os.ReadFile(pagePath)
	if err != nil {
		return err
	}
	page, err := withTable(string(old), cells)
	if err != nil {
		return err
	}
	if whole {
		page = hardwareLine.ReplaceAllLiteralString(page, hardware(measured.config))
	}
	return os.WriteFile(pagePath, []byte(page), 0o644)
}
