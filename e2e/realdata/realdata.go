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

const missing = "FACEVEIL_DATA is not set"

// Available reports whether FACEVEIL_DATA is set.
func Available() bool { return os.Getenv("FACEVEIL_DATA") != "" }

// AtHand is for a test that can go on with generated data alone. It then reports the real part as skipped.
func AtHand(t *testing.T) bool {
	if !Available() {
		t.Run("real data", func(t *testing.T) { t.Skip(missing) })
	}
	return Available()
}

// Path returns the path of a file in the data folder, and skips the test if none is named.
// A relative folder starts at the module's root, since each package's tests run in their own folder.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	if !Available() {
		tb.Skip(missing)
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
