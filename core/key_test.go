package core_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
)

const storedKey = "faceveil-key-1:AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8"

func TestKeyText(t *testing.T) {
	key, err := core.ParseKey(" " + storedKey + "\r\n")
	require.NoError(t, err)
	for i, b := range key.Bytes() {
		assert.EqualValues(t, i, b)
	}
	assert.Equal(t, storedKey, key.Text())
	assert.Len(t, core.GenerateKey().Bytes(), core.KeySize)
	first, second := core.GenerateKey(), core.GenerateKey()
	assert.NotEqual(t, first.Text(), second.Text())

	for text, cause := range map[string]string{
		"":                           "must start with",
		storedKey[15:]:               "must start with",
		storedKey[:len(storedKey)-3]: "30 bytes",
		storedKey + "!":              "base64url",
	} {
		_, err := core.ParseKey(text)
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "AAECAwQF")
	}
}

func TestKeyKeepsItsOwnCopy(t *testing.T) {
	raw := bytes.Repeat([]byte{7}, core.KeySize)
	key, err := core.NewKey(raw)
	require.NoError(t, err)
	clear(raw)
	clear(key.Bytes())
	assert.Equal(t, bytes.Repeat([]byte{7}, core.KeySize), key.Bytes())
}

func TestZeroKeyIsRefused(t *testing.T) {
	_, err := core.NewProtector(core.Key{}, core.Profile{Dim: 128})
	require.ErrorContains(t, err, "key is empty")
	assert.Empty(t, core.Key{}.Text())
}

func TestSecretsDoNotPrint(t *testing.T) {
	key, p := keyNumber(t, 0x4d4d), protectorOf(t, 1, "sign", 2)
	template := protect(t, p, []float32{1, 2})
	// Unexported fields are printed by reflection, which passes over String.
	hidden := struct {
		key       core.Key
		protector *core.Protector
		template  core.Template
	}{key, p, template}
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
		for _, value := range []any{key, &key, p, *p, template, &template, hidden} {
			printed := fmt.Sprintf(verb, value)
			assert.NotRegexp(t, `MMMM|77 77|4d, 0x4d|\d{17}|0x[0-9a-f]{15}`, printed)
			assert.Less(t, len(printed), 1500, printed)
		}
	}
	var logged bytes.Buffer
	for _, handler := range []slog.Handler{slog.NewTextHandler(&logged, nil), slog.NewJSONHandler(&logged, nil)} {
		slog.New(handler).Info("", "key", key, "template", template, "pointer", &template, "protector", p,
			"struct", struct{ Template core.Template }{template}, "list", []*core.Template{&template}, "map", map[string]any{"t": template})
	}
	assert.NotRegexp(t, `fvt1|faceveil-key`, logged.String())

	for _, value := range []any{key, template} {
		_, err := json.Marshal(value)
		require.ErrorContains(t, err, "redacted")
	}
}

func FuzzParseKey(f *testing.F) {
	f.Add(storedKey)
	f.Add("faceveil-key-1:")
	f.Fuzz(func(t *testing.T, text string) {
		if key, err := core.ParseKey(text); err == nil {
			again, err := core.ParseKey(key.Text())
			require.NoError(t, err)
			require.Equal(t, key.Bytes(), again.Bytes())
		}
	})
}
