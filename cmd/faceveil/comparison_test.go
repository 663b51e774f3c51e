package main

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAReportIsSavedBeforeOutputCanBeCutOff(t *testing.T) {
	page := func(w io.Writer) error {
		_, err := io.WriteString(w, "page")
		return err
	}
	path := filepath.Join(t.TempDir(), "report.html")
	require.ErrorIs(t, saveAndPrint(path, page, func() error {
		assert.FileExists(t, path)
		return io.ErrClosedPipe
	}), io.ErrClosedPipe)

	printed := false
	require.ErrorIs(t, saveAndPrint(filepath.Join(t.TempDir(), "gone", "report.html"), page, func() error {
		printed = true
		return nil
	}), os.ErrNotExist)
	assert.True(t, printed, "the measurement outlives a report that cannot be saved")
}
