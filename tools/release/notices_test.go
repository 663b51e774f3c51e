package main

import (
	"bytes"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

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
