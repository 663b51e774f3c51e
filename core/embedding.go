package core

import (
	"errors"
	"math"
	"strconv"

	"github.com/faceveil/faceveil/internal/pipeline"
)

// MaxEnrollment is the largest number of embeddings that can be averaged.
const MaxEnrollment = 1000

// CheckEmbedding says why no profile could protect an embedding, or returns nil.
func CheckEmbedding(embedding []float32) error {
	if len(embedding) < pipeline.MinDim || len(embedding) > MaxDim {
		return errors.New("the embedding has " + strconv.Itoa(len(embedding)) + " values; it must have from 2 to " + strconv.Itoa(MaxDim))
	}
	if _, err := pipeline.Peak(embedding); err != nil {
		return err
	}
	return checkNotBytes(embedding)
}

// Average scales each embedding to unit length, and returns their mean.
func Average(embeddings [][]float32) ([]float32, error) { return average(embeddings, true) }

func average(embeddings [][]float32, normalise bool) ([]float32, error) {
	if len(embeddings) == 0 || len(embeddings) > MaxEnrollment {
		return nil, errors.New("there are " + strconv.Itoa(len(embeddings)) + " embeddings; give from 1 to " + strconv.Itoa(MaxEnrollment))
	}
	for n, embedding := range embeddings {
		err := pipeline.CheckLength(embedding, len(embeddings[0]))
		if err == nil {
			err = CheckEmbedding(embedding)
		}
		if err != nil {
			return nil, errors.New("embedding " + strconv.Itoa(n+1) + " of " + strconv.Itoa(len(embeddings)) + ": " + err.Error())
		}
	}
	sums := make([]float64, len(embeddings[0]))
	for _, embedding := range embeddings {
		divisor := 1.0
		if normalise {
			divisor = length(embedding)
		}
		for i, value := range embedding {
			sums[i] += float64(value) / divisor
		}
	}
	mean := make([]float32, len(sums))
	for i, sum := range sums {
		mean[i] = float32(sum / float64(len(embeddings)))
	}
	if CheckEmbedding(mean) != nil {
		return nil, errors.New("the embeddings cancel each other out")
	}
	return mean, nil
}

func length(embedding []float32) float64 { return math.Sqrt(dot(embedding, embedding)) }

// dot is the same on every platform: each product is exact in a float64, so fusing it changes nothing.
func dot(a, b []float32) (sum float64) {
	for i, value := range a {
		sum += float64(value) * float64(b[i])
	}
	return sum
}
