package core_test

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/synthetic"
)

func sampleTemplates(tb testing.TB) (templates []core.Template) {
	for _, scheme := range append(core.SchemeNames(), "sign:k=1", "sign:k=77", "grp:l=9,q=5") {
		templates = append(templates, protect(tb, protectorOf(tb, 1, scheme, 30), synthetic.New(1, 30).Stranger()))
	}
	return templates
}

func TestTemplatesSurviveBothForms(t *testing.T) {
	largest := protect(t, protectorOf(t, 1, "sign:k=524288", 2), []float32{1, 2})
	for _, template := range append(sampleTemplates(t), largest) {
		data, err := template.MarshalBinary()
		require.NoError(t, err)
		assert.LessOrEqual(t, len(data), core.MaxTemplateSize)
		var fromBinary core.Template
		require.NoError(t, fromBinary.UnmarshalBinary(data))
		fromText, err := core.ParseTemplate(textOf(t, fromBinary) + "\r\n")
		require.NoError(t, err)
		assert.Equal(t, template.Profile(), fromText.Profile())
		assert.InDelta(t, 1, match(t, template, fromText), 0)
	}
}

func TestEachTemplateGetsItsOwnProfileWhateverWasParsedBefore(t *testing.T) {
	var texts []string
	var profiles []core.Profile
	for _, model := range []string{"", "a", "a/2", strings.Repeat("a/", 50)} {
		profile := profileOf(t, "euclidean:k=10000,c=999.999,m=4096,norm=false", 2)
		profile.Model = model
		p, err := core.NewProtector(keyNumber(t, 1), profile)
		require.NoError(t, err)
		texts, profiles = append(texts, textOf(t, protect(t, p, []float32{1, 2}))), append(profiles, p.Profile())
	}
	var readers sync.WaitGroup
	for range 2 {
		readers.Go(func() {
			for n := range 4 * len(texts) {
				i := n / 2 % len(texts)
				template, err := core.ParseTemplate(texts[i])
				assert.Equal(t, profiles[i], template.Profile(), "error: %v", err)
			}
		})
	}
	readers.Wait()
}

func TestAppendWritesNothingPastItsResult(t *testing.T) {
	for _, template := range sampleTemplates(t) {
		buffer := bytes.Repeat([]byte{0xee}, 2048)
		appended, err := template.AppendBinary(buffer[:0])
		require.NoError(t, err)
		assert.Empty(t, bytes.Trim(buffer[len(appended):], "\xee"))
	}
}

func TestDeepEqualTellsTemplatesApart(t *testing.T) {
	p, source := protectorOf(t, 1, "sign", 30), synthetic.New(1, 30)
	embedding := source.Stranger()
	template, again := protect(t, p, embedding), protect(t, p, slices.Clone(embedding))
	assert.Equal(t, template, again)
	assert.NotEqual(t, template, protect(t, p, source.Stranger()))
}

func TestBinaryFormIsPinned(t *testing.T) {
	template, err := core.ParseTemplate("fvt1/m/2/sign:k=12,proj=hadamard/qwU")
	require.NoError(t, err)
	data, err := template.AppendBinary([]byte("before"))
	require.NoError(t, err)
	assert.Equal(t, "beforeFVT\x01\x1bm/2/sign:k=12,proj=hadamard\xab\x05", string(data))
}

func TestDamagedTemplatesNameTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"":                                       "must start with",
		"fvt2/m/2/sign:k=12,proj=hadamard/qwU":   "of this version",
		"fvt1/m/2/sign:k=12/qwU":                 "spelled out",
		"fvt1/m/2/other:k=12/qwU":                "not one that this release knows",
		"fvt1/m/2/sign:k=12,proj=hadamard/qw":    "cut short",
		"fvt1/m/2/sign:k=12,proj=hadamard/qw!":   "base64url",
		"fvt1/m/2/sign:k=12,proj=hadamard/qxU":   "after its last symbol",
		"fvt1/m/2/grp:l=8,q=3,proj=hadamard/AQE": "cannot produce",
		"fvt1/" + strings.Repeat("A", 1<<18):     "too long",
	} {
		_, err := core.ParseTemplate(text)
		require.ErrorContains(t, err, cause)
		require.ErrorContains(t, new(core.Template).UnmarshalText([]byte(text)), cause)
	}
	for data, cause := range map[string]string{"": "not a faceveil", "FVT\x02\x00": "version", "FVT\x01\x09m/2": "cut short"} {
		require.ErrorContains(t, new(core.Template).UnmarshalBinary([]byte(data)), cause)
	}
	_, err := core.Template{}.MarshalBinary()
	require.ErrorContains(t, err, "empty")
}

func FuzzTemplate(f *testing.F) {
	for _, template := range sampleTemplates(f) {
		data, err := template.MarshalBinary()
		require.NoError(f, err)
		f.Add(data)
		f.Add([]byte(textOf(f, template)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var template core.Template
		if template.UnmarshalBinary(data) == nil {
			again, err := template.MarshalBinary()
			require.NoError(t, err)
			require.Equal(t, data, again)
			require.InDelta(t, 1, match(t, template, template), 0)
		}
		if template.UnmarshalText(data) == nil {
			require.Equal(t, string(data), textOf(t, template))
		}
	})
}
