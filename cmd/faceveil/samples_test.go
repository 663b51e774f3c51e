package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/embedfile"
)

func TestSamplesStopAtALimitWhateverTheFilesSize(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.csv")
	row := strings.Repeat("1,-2,", 255) + "3,4\n"
	require.NoError(t, os.WriteFile(path, []byte(strings.Repeat(row, maxSampleFile/4/512+1)), 0o600))
	_, _, err := readSamples(embedfile.Options{}, path, "")
	require.ErrorContains(t, err, "more than 16 MiB")
}
