package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/fingerprint"
)

// TestFingerprintScripts gives its scripts four scans each of three generated fingers, from ada-1.txt to eve-4.txt.
func TestFingerprintScripts(t *testing.T) {
	released, err := filepath.Abs("testdata/fingerprint/released.model")
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/fingerprint",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"fails": expectError},
		Setup: func(env *testscript.Env) error {
			env.Setenv("RELEASED_MODEL", released)
			for finger, name := range []string{"ada", "bob", "eve"} {
				for scan := 1; scan <= 4; scan++ {
					path := filepath.Join(env.WorkDir, fmt.Sprintf("%s-%d.txt", name, scan))
					if err := os.WriteFile(path, []byte(synthetic.Touch(finger, scan).Text()), 0o600); err != nil {
						return err
					}
				}
			}
			return nil
		},
	})
}

func TestTrainCountsItsFilesBeforeItReadsThem(t *testing.T) {
	train := newFingerprintTrainCommand()
	err := train.RunE(train, slices.Repeat([]string{"missing.txt"}, fingerprint.MaxTraining+1))
	require.ErrorContains(t, err, "at most 3800 training prints")
}
