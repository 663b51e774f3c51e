// Package realdata finds the public research sets that tests use when FACEVEIL_DATA names their folder.
// They are real people's biometric data, so the repository holds none of them.
package realdata

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/embedfile"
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
		path = filepath.Join(webtest.Root(tb), path)
	}
	require.FileExists(tb, path)
	return path
}

// Labeled returns the rows of a set such as "lfw-dlib-128", and whose each is.
func Labeled(tb testing.TB, name string) (rows [][]float32, identities []string) {
	tb.Helper()
	set, _, _ := strings.Cut(name, "-")
	file, err := embedfile.Options{}.ReadLabeled(Path(tb, name+".npy"), Path(tb, set+".labels.txt"))
	require.NoError(tb, err)
	return file.Embeddings, file.Identities
}

// Rows returns the rows of a set that has no labels of its own.
func Rows(tb testing.TB, name string) [][]float32 {
	tb.Helper()
	file, err := embedfile.Options{}.Read(Path(tb, name+".npy"), embedfile.MaxValues)
	require.NoError(tb, err)
	return file.Embeddings
}

// FortyPeople returns ten samples of each, of 512 values: ORL's if they are at hand, and generated ones otherwise.
func FortyPeople(t *testing.T) [][][]float32 {
	if !AtHand(t) {
		return synthetic.New(1, 512).People(40, 10, 0.7)
	}
	rows, identities := Labeled(t, "orl-mobilefacenet-512")
	for i, identity := range identities {
		require.Equal(t, identities[i-i%10], identity, "each person's ten rows are together")
	}
	require.Len(t, rows, 400)
	return slices.Collect(slices.Chunk(rows, 10))
}
