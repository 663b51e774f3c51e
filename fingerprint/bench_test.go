package fingerprint

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/synthetic"
)

var benchmarkSizes = []int{300, 3000}

// untrained has the size and cost of a trained model, without the wait.
func untrained(tb testing.TB, size int) *Model {
	return newModel(cylinderCodes(trainingPrints(tb, size)), make([]int16, size*(size-1)))
}

// BenchmarkPrint goes from the text of a print to its vector, with no model, at a usual count of minutiae and the most.
func BenchmarkPrint(b *testing.B) {
	for _, count := range []int{50, MaxMinutiae} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var files [16][]byte
			for i := range files {
				for _, m := range scattered(uint64(i), count, 280, 360) {
					files[i] = fmt.Appendln(files[i], m.X, m.Y, m.Degrees)
				}
			}
			for i := 0; b.Loop(); i++ {
				_, err := Embed(mustRead(b, files[i%len(files)])[0])
				require.NoError(b, err)
			}
		})
	}
}

// BenchmarkEmbed does the same with a model.
func BenchmarkEmbed(b *testing.B) {
	for _, size := range benchmarkSizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			model := untrained(b, size)
			var texts []string
			for finger := range 16 {
				texts = append(texts, synthetic.Touch(finger, 4).Text())
			}
			for i := 0; b.Loop(); i++ {
				prints, err := Read(strings.NewReader(texts[i%len(texts)]))
				require.NoError(b, err)
				_, err = model.Embed(prints[0])
				require.NoError(b, err)
			}
		})
	}
}

func BenchmarkTrain(b *testing.B) {
	for _, size := range benchmarkSizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			prints := trainingPrints(b, size)
			for b.Loop() {
				mustTrain(b, prints)
			}
		})
	}
}

func BenchmarkReadModel(b *testing.B) {
	for _, size := range benchmarkSizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			file, err := untrained(b, size).MarshalBinary()
			require.NoError(b, err)
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				_, err := ReadModel(bytes.NewReader(file))
				require.NoError(b, err)
			}
		})
	}
}
