package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func packed(t *testing.T, write archiver, mode fs.FileMode, changed time.Time) []byte {
	dir, out := filepath.Join(t.TempDir(), "faceveil-1"), filepath.Join(t.TempDir(), "archive")
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{"faceveil.exe": {Data: []byte("program"), Mode: mode}}))
	require.NoError(t, os.Chtimes(filepath.Join(dir, "faceveil.exe"), changed, changed))
	require.NoError(t, pack(dir, out, write))
	archive, err := os.ReadFile(out)
	require.NoError(t, err)
	return archive
}

func TestEqualFilesGiveEqualArchives(t *testing.T) {
	for _, write := range []archiver{writeTarball, writeZip} {
		assert.Equal(t, packed(t, write, 0o600, time.Now()), packed(t, write, 0o777, time.Unix(1e9, 0)))
	}
}

func TestZipUnpacksToOneFolder(t *testing.T) {
	archive := packed(t, writeZip, 0o600, time.Now())
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	require.NoError(t, err)
	content, err := fs.ReadFile(files, "faceveil-1/faceveil.exe")
	require.NoError(t, err)
	assert.Equal(t, "program", string(content))
}

func TestNoticesCoverOnlyWhatIsLinked(t *testing.T) {
	files := fstest.MapFS{
		"LICENSE.md": {Data: []byte("root terms")}, "THIRD_PARTY_LICENSES/fork": {Data: []byte("fork terms")},
		"used/COPYING": {Data: []byte("used terms")}, "unused/LICENSE": {Data: []byte("unused terms")},
		"license.go": {Data: []byte("package x")}, "bare/x.go": {},
	}
	var notices bytes.Buffer
	require.NoError(t, module{files, []string{".", "used", "."}}.writeNotices(&notices, "x"))
	assert.Equal(t, `
======== x: LICENSE.md

root terms

======== x: THIRD_PARTY_LICENSES/fork

fork terms

======== x: used/COPYING

used terms
`, notices.String())
	require.ErrorContains(t, module{files, []string{"bare"}}.writeNotices(&notices, "x"), "x has no licence file")
}
