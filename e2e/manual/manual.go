// Package manual holds tests to the figures in docs/, so that neither can drift from the other.
package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/webtest"
)

// Path returns the path of a page, such as "widget.md".
func Path(tb testing.TB, page string) string { return filepath.Join(webtest.Root(tb), "docs", page) }

// Read returns the text of a page.
func Read(tb testing.TB, page string) string {
	tb.Helper()
	text, err := os.ReadFile(Path(tb, page))
	require.NoError(tb, err)
	return string(text)
}

// Says fails unless the page has these words with the measured figures. Line breaks and commas do not count.
func Says(tb testing.TB, page, format string, figures ...any) {
	tb.Helper()
	words := func(text string) string { return strings.Join(strings.Fields(strings.ReplaceAll(text, ",", "")), " ") }
	measured := fmt.Sprintf(format, figures...)
	found := strings.Contains(words(Read(tb, page)), words(measured))
	assert.True(tb, found, "docs/%s does not say what was measured: %s", page, measured)
}
