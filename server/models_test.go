//go:build !js

package server_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/server"
)

// No formula turns a cosine into these schemes' scores.
var unconvertedSchemes = []string{"sign:k=1024", "grp", "urp", "euclidean:norm=false"}

func TestNoSchemeEscapesAKnownModelsFloor(t *testing.T) {
	for i, scores := range [][2]float64{{0.8, 0.89}, {0.4, 0.65}, {0.25, 0.55}, {0.45, 0.8}} {
		policy := server.Policy{Model: "face-api", Dim: 128, Scheme: unconvertedSchemes[i], MinScore: scores[0]}
		_, _, err := policy.Resolve()
		require.ErrorContains(t, err, "lets many strangers in", policy.Scheme)
		policy.MinScore = scores[1]
		_, _, err = policy.Resolve()
		assert.NoError(t, err, policy.Scheme)
	}
}

func TestTheFloorLiesAmongLFWsStrangers(t *testing.T) {
	rows, identities := realdata.Labeled(t, "lfw-dlib-128")
	for _, scheme := range append(unconvertedSchemes, "sign") {
		policy := server.Policy{Model: "face-api", Dim: 128, Scheme: scheme, MinScore: 1}
		profile, _, err := policy.Resolve()
		require.NoError(t, err)
		var scores []float64
		for first := range 40 {
			key, err := core.NewKey(slices.Repeat([]byte{byte(first + 1)}, core.KeySize))
			require.NoError(t, err)
			protector, err := core.NewProtector(key, profile)
			require.NoError(t, err)
			var templates []core.Template
			for at, last := first, ""; at < len(rows); at += 500 {
				if identities[at] == last {
					continue
				}
				template, err := protector.Protect(rows[at])
				require.NoError(t, err)
				for _, other := range templates {
					score, err := core.Match(template, other)
					require.NoError(t, err)
					scores = append(scores, score)
				}
				templates, last = append(templates, template), identities[at]
			}
		}
		slices.Sort(scores)
		for share, refused := range map[float64]bool{0.2: true, 0.005: false} {
			policy.MinScore = scores[int((1-share)*float64(len(scores)))]
			_, _, err := policy.Resolve()
			assert.Equal(t, refused, err != nil, "%s at %g, which %g of strangers reach", scheme, policy.MinScore, share)
		}
	}
}
