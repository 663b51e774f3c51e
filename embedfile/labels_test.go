package embedfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLabels(t *testing.T) {
	for _, text := range []string{
		"ann/1\nann/2\nbo lee/1\n",
		"ann\rann\rbo lee\r",
		"\ufeffLabel\r\nann\r\n\r\n\"ann\"\r\n bo lee ;\r\n",
		`ann\1.jpg` + "\nann/2.jpg\nbo lee/1.jpg",
	} {
		identities, err := readLabels(strings.NewReader(text), 3)
		require.NoError(t, err)
		assert.Equal(t, []string{"ann", "ann", "bo lee"}, identities)
	}
	for _, text := range []string{"0\n1\n1", "id\nbo\nid", "#1\n#2\n#2"} {
		identities, err := readLabels(strings.NewReader(text), 3)
		require.NoError(t, err)
		assert.Equal(t, strings.Fields(text), identities)
	}
	for text, cause := range map[string]string{
		"a\nb\n":                   "2 labels for 3 embeddings",
		"a\nb\nc\nd\n":             "4 labels for 3 embeddings",
		"0\n0\n1\n1\n":             "4 labels for 3 embeddings",
		"label\na\n\nb\n":          "looks like a header, which leaves 2 labels",
		"Ann/1\nbo/1\nann/2":       "labels 1 and 3 differ only in letter case",
		"a\n/1\nb":                 "label 2 has no identity",
		strings.Repeat("a\n", 99):  "more than 6 labels",
		strings.Repeat("a", 1<<17): "label 1 is longer",
		"a\x00":                    "binary",
	} {
		_, err := readLabels(strings.NewReader(text), 3)
		assert.ErrorContains(t, err, cause)
	}
}

func TestLabelsInALegacyCodePageStayApart(t *testing.T) {
	const ivan, oleg = "\xc8\xe2\xe0\xed", "\xce\xeb\xe5\xe3" // Windows-1251
	identities, err := readLabels(strings.NewReader(ivan+"/1\r\n"+oleg+"/1\r\n"+ivan+"/2\r\n"), 3)
	require.NoError(t, err)
	assert.Equal(t, []string{ivan, oleg, ivan}, identities)
}
