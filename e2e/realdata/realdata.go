// Package realdata finds the public research sets that tests use when FACEVEIL_DATA names their folder.
// They are real people's biometric data, so the repository holds none of them.
package realdata

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Available reports whether FACEVEIL_DATA is set. Without it, tests run on generated data.
func Available() bool { return os.Getenv("FACEVEIL_DATA") != "" }

// Path returns the path of a file in the data folder, and skips the test if none is named.
// A relative folder starts at the module's root, since each package's tests run in their own folder.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	if !Available() {
		tb.Skip("FACEVEIL_DATA is not set")
	}
	path := filepath.Join(os.Getenv("FACEVEIL_DATA"), name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(moduleRoot(tb), path)
	}
	require.FileExists(tb, path)
	return path
}

func moduleRoot(tb testing.TB) string {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	require.NoError(tb, err)
	return filepath.Dir(string(goMod))
}
