package eval

import (
	"encoding/json"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/slow"
)

func TestDSys(t *testing.T) {
	assert.InDelta(t, 0.30, DSys([]int{10, 20, 30, 40}, []int{40, 30, 20, 10}), 1e-12)
	assert.InDelta(t, 1, DSys([]int{0, 5}, []int{9, 0}), 1e-12)
	assert.InDelta(t, 0, DSys([]int{1, 2}, []int{10, 20}), 1e-12)
}

func TestFloorTellsNoiseFromALink(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(mean float64) (scores []int) {
		for range 1000 {
			scores = append(scores, int(mean+1000*random.NormFloat64()))
		}
		return scores
	}
	dsys, floor, floor99 := dsysWithFloor(draw(0), draw(0), random)
	assert.InDelta(t, 0.09, floor, 0.015)
	assert.Less(t, dsys, floor99)

	dsys, _, floor99 = dsysWithFloor(draw(500), draw(0), random)
	assert.Greater(t, dsys, floor99)
}

func TestRunMeasuresEveryScheme(t *testing.T) {
	slow.Skip(t)
	var schemes []core.Scheme
	for _, name := range core.SchemeNames() {
		schemes = append(schemes, schemeOf(t, name))
	}
	var lock sync.Mutex
	furthest := 0.0
	result, err := Run(t.Context(), generated(t, 60, 4), schemes, []Sweep{{"q", []string{"2", "16"}}, {"l", []string{"20", "300"}}},
		Options{Keys: 2, Seed: 1, Progress: func(done float64) {
			lock.Lock()
			defer lock.Unlock()
			furthest = max(furthest, done)
		}})
	require.NoError(t, err)
	assert.InDelta(t, 1, furthest, 1e-9)

	for _, s := range result.Schemes {
		assert.Greater(t, s.Genuine.Mean, s.Impostor.Mean, s.Scheme)
	}
	require.Len(t, result.Sweeps, 3, "q on grp, and l on grp and urp")
	assert.Equal(t, result.Schemes[3].Accuracy, result.Sweeps[0].Points[1].Accuracy)
	assert.Greater(t, result.Sweeps[1].Points[0].EER, result.Sweeps[1].Points[1].EER)

	var page strings.Builder
	require.NoError(t, result.WriteHTML(&page))
	assert.Equal(t, 2+2*3+2*8+2*7, strings.Count(page.String(), "<svg"))
}

func TestJSONShapeAndSeed(t *testing.T) {
	run := func(seed uint64) []byte {
		result, err := Run(t.Context(), generated(t, 40, 4), []core.Scheme{{}}, nil, Options{Seed: seed})
		require.NoError(t, err)
		text, err := json.Marshal(result)
		require.NoError(t, err)
		return text
	}
	text := run(1)
	assert.Equal(t, text, run(1))
	assert.NotEqual(t, text, run(2))

	var shape struct {
		Plain   map[string]any   `json:"plain"`
		Schemes []map[string]any `json:"schemes"`
	}
	require.NoError(t, json.Unmarshal(text, &shape))
	assert.Equal(t, "sign:k=8192,proj=hadamard", shape.Schemes[0]["scheme"])
	assert.Positive(t, shape.Schemes[0]["dsys"])
	for _, matcher := range []map[string]any{shape.Plain, shape.Schemes[0]} {
		assert.Positive(t, matcher["eer"])
		require.Contains(t, matcher["fnmr"], "1e-4")
		fnmr := matcher["fnmr"].(map[string]any)
		assert.Positive(t, fnmr["1e-3"])
		assert.Nil(t, fnmr["1e-4"], "12,480 pairs cannot show it")
	}
}

func TestSmallestDatasetHasAReport(t *testing.T) {
	v := []float32{1, 2}
	result, err := Run(t.Context(), datasetOf(t, [][][]float32{{v, v}, {v}}), []core.Scheme{schemeOf(t, "abh")},
		[]Sweep{{"proj", []string{"gaussian"}}, {"s", []string{"1"}}}, Options{})
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, result.WriteText(&out))
	require.NoError(t, result.WriteHTML(&out))
	assert.NotContains(t, out.String(), "NaN")
	_, err = json.Marshal(result)
	require.NoError(t, err)
}

func TestMemoryGrowsWithRowsNotPairs(t *testing.T) {
	allocated := func(people int) (bytes uint64, pairs int64) {
		data := generated(t, people, 4)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		rates, err := Protected(t.Context(), data, schemeOf(t, "sign:k=512"), Options{})
		require.NoError(t, err)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc, rates.Impostor.Count
	}
	small, _ := allocated(150)
	large, pairs := allocated(1500)
	assert.Greater(t, pairs, int64(17e6))
	assert.Less(t, large, 20*small, "ten times the rows are a hundred times the pairs")
}

func BenchmarkAllPairsOfLFW(b *testing.B) {
	data := realSet(b, "lfw-mobilefacenet-512")
	for b.Loop() {
		_, err := Run(b.Context(), data, []core.Scheme{{}}, nil, Options{})
		require.NoError(b, err)
	}
}
