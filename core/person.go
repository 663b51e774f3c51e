package core

import (
	"errors"
	"math"
	"strconv"
)

// LinkCosine returns the cosine for [CheckOnePerson] that suits a threshold, or 0 if the cosine does not decide
// the scheme's scores. It lies three quarters of the way from strangers' mean cosine to the threshold's.
// A policy does not know that mean, so it is taken to be at twice the threshold's angle, and at most a right angle.
func (p Profile) LinkCosine(minScore float64) float64 {
	p, err := p.Resolve()
	if err != nil {
		return 0
	}
	if _, known := p.Scheme.spec.MeanScore(0.5); !known {
		return 0
	}
	near, far := 0.0, math.Pi/2
	for range 16 {
		if angle := (near + far) / 2; p.Scheme.meanScore(angle) >= minScore {
			near = angle
		} else {
			far = angle
		}
	}
	threshold, strangers := math.Cos(far), max(0, math.Cos(2*far))
	return math.Floor(1000*(strangers+0.75*(threshold-strangers))) / 1000
}

// CheckOnePerson refuses embeddings that do not form one group, since the mean of two people lets both sign in.
// Two are in one group if their cosine is at least link, or if a chain of such pairs joins them.
// With a link of 0 they need only have an [Average].
func CheckOnePerson(embeddings [][]float32, link float64) error {
	if _, err := Average(embeddings); err != nil || link == 0 {
		return err
	}
	lengths := make([]float64, len(embeddings))
	for i, embedding := range embeddings {
		lengths[i] = length(embedding)
	}
	joined, group := make([]bool, len(embeddings)), make([]int, len(embeddings))
	joined[0] = true
	size := 1
	for at := 0; at < size; at++ {
		member := group[at]
		for i, other := range embeddings {
			if !joined[i] && dot(embeddings[member], other) >= link*lengths[member]*lengths[i] {
				joined[i], group[size] = true, i
				size++
			}
		}
	}
	if size == len(embeddings) {
		return nil
	}
	return errors.New("the embeddings are not all of one person: " + rows(joined, true) + " and " + rows(joined, false) + " are too unlike")
}

// rows names the first few positions that hold the value, counting from 1.
func rows(joined []bool, value bool) string {
	const most = 10
	list, count := "", 0
	for i := range joined {
		if joined[i] != value {
			continue
		}
		if count++; count > most {
			list += ", ..."
			break
		}
		list += ", " + strconv.Itoa(i+1)
	}
	if count == 1 {
		return "row" + list[1:]
	}
	return "rows" + list[1:]
}
