package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSamplesKeepTheirModel(t *testing.T) {
	read := func(content, wanted string) (string, error) {
		path := filepath.Join(t.TempDir(), "samples.jsonl")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		_, model, err := readSamples(path, wanted)
		return model, err
	}
	line := func(model string) string {
		return `{"photo":"a.jpg","model":"` + model + `","embedding":[1,2,3]}` + "\n"
	}

	for _, c := range [][3]string{
		{line("sface") + line("sface"), "", "sface"},
		{line("sface"), "sface", "sface"},
		{"[1,2,3]", "mine", "mine"},
		{`{"model":"ArcFace R100","embedding":[1,2,3]}`, "mine", "mine"},
	} {
		model, err := read(c[0], c[1])
		require.NoError(t, err)
		assert.Equal(t, c[2], model)
	}
	_, err := read(line("face-api"), "sface")
	require.ErrorContains(t, err, `from the model "face-api", and "sface" is wanted`)
	_, err = read(line("sface")+line("face-api"), "")
	require.ErrorContains(t, err, "line 2: the embedding is from the model")
}
