package textfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/internal/textfile"
)

func parse(t *testing.T, content string) (string, error) {
	path := filepath.Join(t.TempDir(), "saved.txt")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return textfile.Parse(path, 3, func(text []byte) (string, error) { return string(text), nil })
}

func TestByteOrderMarksAreSkipped(t *testing.T) {
	for _, content := range []string{"aé", "\ufeffaé", "\xff\xfea\x00\xe9\x00", "\xfe\xff\x00a\x00\xe9"} {
		text, err := parse(t, content)
		require.NoError(t, err)
		assert.Equal(t, "aé", text)
	}
}

func TestALongFileIsRefusedAndNotCutShort(t *testing.T) {
	_, err := parse(t, "abcd")
	require.ErrorContains(t, err, "saved.txt: a file of this kind has at most 3 bytes")
}
