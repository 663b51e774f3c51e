package eval

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/manual"
)

// cell finds a row by its first cell, in the first table after a caption.
func cell(t *testing.T, page, caption, row string, column int) string {
	_, table, _ := strings.Cut(page, caption)
	_, line, found := strings.Cut(table, "\n| "+row+" | ")
	require.True(t, found, "%s: %s", caption, row)
	line, _, _ = strings.Cut(line, " |\n")
	return strings.Split(line, " | ")[column]
}

func TestTheTablesOfSchemesAreNotStale(t *testing.T) {
	page := manual.Read(t, "evaluation.md")
	for column, set := range []string{"lfw-mobilefacenet-512", "lfw-dlib-128", "orl-mobilefacenet-512", "orl-dlib-128"} {
		t.Run(set, func(t *testing.T) {
			data, keys := wholeSet(t, set), map[string]int{"lfw": 5, "orl": 40}[set[:3]]
			for _, name := range core.SchemeNames() {
				schemes := []core.Scheme{schemeOf(t, name)}
				if gaussian, err := schemes[0].With("proj", "gaussian"); err == nil {
					schemes = append(schemes, gaussian)
				}
				result, err := Run(t.Context(), data, schemes, nil, Options{Keys: keys, Seed: 1})
				require.NoError(t, err)
				row, usual := "`"+name+"`", result.Schemes[0]
				eer, fnmr := fmt.Sprintf("%.3f", 100*usual.EER), fmt.Sprintf("%.2f", 100**usual.FNMR["1e-4"])
				for _, gaussian := range result.Schemes[1:] {
					eer, fnmr = fmt.Sprintf("%s (%.3f)", eer, 100*gaussian.EER), fmt.Sprintf("%s (%.2f)", fnmr, 100**gaussian.FNMR["1e-4"])
				}
				assert.Equal(t, eer, cell(t, page, "Equal error rate in percent", row, column), name)
				assert.Equal(t, fnmr, cell(t, page, "FNMR in percent at", row, column), name)
				assert.Equal(t, fmt.Sprintf("%.3f (%.3f)", usual.DSys, usual.Floor), cell(t, page, "### Unlinkability", row, column), name)
				assert.LessOrEqual(t, usual.DSys, usual.Floor99, name)
			}
		})
	}
}
