package core_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/synthetic"
)

// eachProfile names its benchmarks scheme/dimension.
func eachProfile(b *testing.B, run func(*testing.B, core.Profile, [][]float32)) {
	for _, scheme := range []string{
		"sign", "cosine", "euclidean", "grp", "urp", "biohash", "abh",
		"euclidean:k=10000", "cosine:proj=gaussian", "euclidean:k=10000,proj=gaussian", "grp:proj=gaussian",
	} {
		for _, dim := range []int{128, 299, 512, 1024, 4096} {
			b.Run(fmt.Sprint(scheme, "/", dim), func(b *testing.B) {
				b.ReportAllocs()
				run(b, profileOf(b, scheme, dim), synthetic.New(1, dim).People(1, 256, 0.5)[0])
			})
		}
	}
}

func BenchmarkProtect(b *testing.B) {
	eachProfile(b, func(b *testing.B, profile core.Profile, rows [][]float32) {
		p, err := core.NewProtector(core.GenerateKey(), profile)
		require.NoError(b, err)
		for i := 0; b.Loop(); i++ {
			_, err = p.Protect(rows[i%256])
		}
		require.NoError(b, err)
	})
}

func BenchmarkKeyToFirstTemplate(b *testing.B) {
	eachProfile(b, func(b *testing.B, profile core.Profile, rows [][]float32) {
		key := core.GenerateKey()
		for b.Loop() {
			p, err := core.NewProtector(key, profile)
			if err == nil {
				_, err = p.Protect(rows[0])
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	eachProfile(b, func(b *testing.B, profile core.Profile, rows [][]float32) {
		p, err := core.NewProtector(core.GenerateKey(), profile)
		require.NoError(b, err)
		var templates [256]core.Template
		for i, row := range rows {
			templates[i] = protect(b, p, row)
		}
		for i := 0; b.Loop(); i++ {
			_, err = core.Match(templates[i/256%256], templates[i%256])
		}
		require.NoError(b, err)
	})
}
