package server

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/faceveil/faceveil/core"
)

// knownModel describes the embeddings of a model whose strangers have been measured.
type knownModel struct {
	// loosest is a cosine that a few strangers in a hundred reach.
	loosest float64
	// length is the usual one, as the model gives it.
	length float64
}

// knownModels is keyed by names without case or punctuation. Face-api runs dlib's network.
var knownModels = map[string]knownModel{"sface": {0.25, 12}, "faceapi": {0.9, 1.4}, "faceapijs": {0.9, 1.4}, "dlib": {0.9, 1.4}}

// checkKnownModel catches a distance that was taken for a cosine, and another model's threshold.
func checkKnownModel(profile core.Profile, minScore float64) error {
	model, known := knownModels[strings.NewReplacer("-", "", "_", "", ".", "").Replace(strings.ToLower(profile.Model))]
	if !known {
		return nil
	}
	loosest, err := profile.ScoreForCosine(model.loosest)
	if err != nil {
		if loosest, err = model.measureLoosest(profile); err != nil {
			return err
		}
	}
	if minScore < loosest {
		return fmt.Errorf("the threshold is below a cosine of %g, where %s lets many strangers in: "+
			"is it a distance, or was it meant for another model?", model.loosest, profile.Model)
	}
	return nil
}

// measureLoosest is for schemes whose score has no formula. It matches made-up pairs, the same at each start.
func (m knownModel) measureLoosest(profile core.Profile) (mean float64, _ error) {
	const pairs = 16
	source := rand.NewChaCha8([32]byte{})
	raw := make([]byte, core.KeySize)
	_, _ = source.Read(raw) // documented never to fail
	key, err := core.NewKey(raw)
	if err != nil {
		return 0, err
	}
	protector, err := core.NewProtector(key, profile)
	if err != nil {
		return 0, err
	}
	for range pairs {
		var templates [2]core.Template
		for i, embedding := range m.loosestPair(rand.New(source), profile.Dim) {
			if templates[i], err = protector.Protect(embedding); err != nil {
				return 0, fmt.Errorf("the scheme does not suit the embeddings of %s: %w", profile.Model, err)
			}
		}
		score, err := core.Match(templates[0], templates[1])
		if err != nil {
			return 0, err
		}
		mean += score / pairs
	}
	return mean, nil
}

// loosestPair returns embeddings that have about the model's length and its loosest cosine.
func (m knownModel) loosestPair(random *rand.Rand, dim int) (pair [2][]float32) {
	scale, apart := m.length/math.Sqrt(float64(dim)), math.Sqrt(1-m.loosest*m.loosest)
	for range dim {
		value := random.NormFloat64()
		pair[0] = append(pair[0], float32(scale*value))
		pair[1] = append(pair[1], float32(scale*(m.loosest*value+apart*random.NormFloat64())))
	}
	return pair
}
