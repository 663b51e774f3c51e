package templatefile

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
)

func TestLinesAreTheTextForm(t *testing.T) {
	rows, file := fixture(t, 3)
	key, schemes := core.GenerateKey(), core.SchemeNames()
	for size := 1; size <= 200; size++ { // every remainder of the encoder's vectors
		schemes = append(schemes, fmt.Sprint("sign:k=", 8*size))
	}
	for _, name := range schemes {
		scheme, err := core.ParseScheme(name)
		require.NoError(t, err)
		profile := core.Profile{Model: "lab/model", Dim: dim, Scheme: scheme}
		protector, err := core.NewProtector(key, profile)
		require.NoError(t, err)
		var want, got bytes.Buffer
		for _, row := range rows {
			template, err := protector.Protect(row[:])
			require.NoError(t, err)
			text, err := template.MarshalText()
			require.NoError(t, err)
			want.Write(append(text, '\n'))
		}
		require.NoError(t, Protect(&got, bytes.NewReader(file), key, profile))
		require.Equal(t, want.String(), got.String(), name)
	}
}
