package e2e

import (
	"errors"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/embedfile"
	"github.com/faceveil/faceveil/server"
)

func photoTool(t *testing.T) string { return filepath.Join(webtest.Dist(t), "bin", "embed.js") }

// The built-in policy was calibrated on other people (LFW) than these.
func TestWidgetRealPolicy(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	webtest.Run(t, dir, "tar", "xf", realdata.Path(t, "orl-photos.tar.gz"))
	advice := webtest.Run(t, dir, "node", photoTool(t), "orl", "out")
	rows, people, err := embedfile.ReadLabeled(filepath.Join(dir, "out", "embeddings.jsonl"), filepath.Join(dir, "out", "labels.txt"))
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(rows), 395)

	policies, err := server.BuiltinPolicies()
	require.NoError(t, err)
	profile, minScore, err := policies[slices.IndexFunc(policies, func(p server.Policy) bool { return p.Model == "face-api" })].Resolve()
	require.NoError(t, err)
	_, suggested, _ := strings.Cut(advice, "--scheme ")
	same, err := core.ParseProfile("face-api/128/" + strings.Fields(suggested)[0])
	require.NoError(t, err)
	assert.Equal(t, profile, same, "the command that the tool suggests must keep credentials working")
	key, err := core.NewKey(make([]byte, core.KeySize))
	require.NoError(t, err)
	protector, err := core.NewProtector(key, profile)
	require.NoError(t, err)

	pairs, accepted := map[bool]int{}, map[bool]int{}
	templates := make([]core.Template, len(rows))
	for i, row := range rows {
		templates[i], err = protector.Protect(row)
		require.NoError(t, err)
		for j := range i {
			score, err := core.Match(templates[i], templates[j])
			require.NoError(t, err)
			genuine := people[i] == people[j]
			pairs[genuine]++
			if score >= minScore {
				accepted[genuine]++
			}
		}
	}
	manual.Says(t, "widget.md", "one against one | %d of %d | %d of %d |", accepted[true], pairs[true], accepted[false], pairs[false])
	assert.LessOrEqual(t, float64(accepted[false])/float64(pairs[false]), 1e-4)
	assert.GreaterOrEqual(t, float64(accepted[true])/float64(pairs[true]), 0.9)
}

func TestWidgetPhotoToolRefusals(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"blank/ada/1.png", "blank/bo/1.PNG", "blank/.hidden.png", "loose/1.png", "alone/ada/1.png", "taken/labels.txt"} {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		file, err := os.Create(path)
		require.NoError(t, err)
		require.NoError(t, errors.Join(png.Encode(file, image.NewGray(image.Rect(0, 0, 80, 60))), file.Close()))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "blank/bo/broken.jpg"), []byte("not a picture"), 0o644))

	for want, args := range map[string][]string{
		`(?s)ada/1.png: no face found.*bo/1.PNG: no face found.*skipped blank/bo/broken.jpg.*no face was found under blank`: {"blank", "out"},

		"whose photo is loose/1.png": {"loose", "out"},
		"at least two people":        {"alone", "out"},
		"no such file or directory":  {"absent", "out"},
		"will not be overwritten":    {"blank", "taken"},
		"usage: faceveil-embed":      {"blank"},
	} {
		tool := exec.Command("node", append([]string{photoTool(t)}, args...)...)
		tool.Dir = dir
		output, _ := tool.CombinedOutput()
		assert.Equal(t, 2, tool.ProcessState.ExitCode(), args)
		assert.Regexp(t, want, string(output))
	}
	assert.NoFileExists(t, filepath.Join(dir, "out", "embeddings.jsonl"))
}
