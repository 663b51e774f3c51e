package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/faceveil/faceveil/e2e/synthetic"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"faceveil": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"people": writePeople,
		"fails":  expectError,
	}})
}

// writePeople is the script command "people EMBEDDINGS LABELS": 60 generated people with five samples each.
// A third argument names a copy of the embeddings with each row's number before it.
func writePeople(ts *testscript.TestScript, _ bool, args []string) {
	var rows [][]float32
	var labels strings.Builder
	for person, samples := range synthetic.New(1, 64).People(60, 5, 0.6) {
		for n, sample := range samples {
			rows = append(rows, sample)
			fmt.Fprintf(&labels, "p%d/%d\n", person, n)
		}
	}
	text, err := json.Marshal(rows)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), text, 0o600))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(labels.String()), 0o600))
	if len(args) > 2 {
		var numbered strings.Builder
		for i, row := range rows {
			fmt.Fprintln(&numbered, i, strings.Trim(fmt.Sprint(row), "[]"))
		}
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(numbered.String()), 0o600))
	}
}

// expectError is the script command "fails ARGS": faceveil must print nothing, and exit with the status of an error.
func expectError(ts *testscript.TestScript, _ bool, args []string) {
	var exit *exec.ExitError
	if err := ts.Exec("faceveil", args...); !errors.As(err, &exit) || exit.ExitCode() != exitError {
		ts.Fatalf("want exit status %d, got %v", exitError, err)
	}
	if stderr := ts.ReadFile("stderr"); ts.ReadFile("stdout") != "" || !strings.HasPrefix(stderr, "faceveil: ") {
		ts.Fatalf("want only an error message")
	}
}
