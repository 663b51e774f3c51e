//go:build !js

package fingerprint

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/slow"
)

// kioskCosine is the threshold that the docs start from.
const kioskCosine = 0.5

// attempts holds the cosines of sign-ins at kiosks, by who tried.
type attempts struct{ own, strangers []float64 }

// add makes users of half the fingers and strangers of the rest, and then swaps them.
// Every test impression tries each account that counts.
func (a *attempts) add(t *testing.T, set printSet, counts func(finger int) bool) {
	for half := range 2 {
		isUser := func(s sample) bool { return (s.finger+9)%10/5 == half }
		training := set.where(isUser).training()
		model := mustTrain(t, training.prints())
		samples := map[int][][]float32{}
		for _, s := range training {
			if counts(s.finger) {
				samples[s.finger] = append(samples[s.finger], model.EmbedUnchecked(s.print))
			}
		}
		probes := embedAll(model, set.test().prints())
		for finger, vectors := range samples {
			enrolled, err := core.Average(vectors)
			require.NoError(t, err)
			for i, probe := range set.test() {
				if score := cosine(enrolled, probes[i]); probe.finger == finger {
					a.own = append(a.own, score)
				} else if !isUser(probe) {
					a.strangers = append(a.strangers, score)
				}
			}
		}
	}
}

func embedAll(model *Model, prints []*Print) (vectors [][]float32) {
	for _, p := range prints {
		vectors = append(vectors, model.EmbedUnchecked(p))
	}
	return vectors
}

func passed(cosines []float64) float64 {
	count := 0
	for _, c := range cosines {
		if c >= kioskCosine {
			count++
		}
	}
	return float64(count) / float64(len(cosines))
}

// cut leaves each print only the minutiae nearest to a random one, and drops it if it is then refused.
func (s printSet) cut(size int) (small printSet) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, uncut := range s {
		minutiae := aroundOne(uncut.minutiae(), rng)
		if p, err := NewPrint(minutiae[:min(size, len(minutiae))]); err == nil {
			small = append(small, sample{uncut.finger, uncut.impression, p})
		}
	}
	return small
}

// smallPrintRates returns the shares of owners refused and of strangers accepted with small prints,
// and of strangers accepted with whole prints by an account that was trained on small ones.
func smallPrintRates(t *testing.T, size int, sets ...printSet) []float64 {
	isOdd := func(finger int) bool { return finger%2 == 1 }
	var smallProbes, smallAccounts attempts
	for _, set := range sets {
		smallProbes.add(t, slices.Concat(set.training(), set.test().cut(size)), func(int) bool { return true })
		odd := set.training().where(func(s sample) bool { return isOdd(s.finger) })
		even := set.training().where(func(s sample) bool { return !isOdd(s.finger) })
		smallAccounts.add(t, slices.Concat(odd.cut(size), even, set.test()), isOdd)
	}
	return []float64{1 - passed(smallProbes.own), passed(smallProbes.strangers), passed(smallAccounts.strangers)}
}

func TestSmallPrintsKeepStrangersOut(t *testing.T) {
	slow.Skip(t)
	sets := slices.Collect(maps.Values(targetSets(t)))
	for _, size := range []int{MinMinutiae, 10, 16} {
		rates := smallPrintRates(t, size, sets...)
		assert.LessOrEqual(t, rates[1], 0.005, "probes of %d minutiae", size)
		assert.LessOrEqual(t, rates[2], 0.005, "accounts of %d minutiae", size)
	}
}
