package eval

import (
	"flag"
	"math"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/e2e/synthetic"
)

var withLFW = flag.Bool("lfw", false, "also compare every scheme and threshold on all pairs of LFW, which takes minutes")

// wholeSet is realSet for a test that tries every scheme.
func wholeSet(t *testing.T, name string) *Dataset {
	if name[:3] == "lfw" && !*withLFW {
		t.Skip("needs -lfw")
	}
	return realSet(t, name)
}

// onEachSet runs a check on generated people and on the real sets. Small sets get more keys,
// since a key moves their few errors more.
func onEachSet(t *testing.T, check func(t *testing.T, data *Dataset, options Options)) {
	slow.Skip(t)
	t.Run("generated", func(t *testing.T) {
		check(t, datasetOf(t, synthetic.New(1, 128).People(100, 5, 0.35)), Options{Keys: 4, Seed: 1})
	})
	for _, name := range []string{"orl-mobilefacenet-512", "orl-dlib-128", "lfw-mobilefacenet-512", "lfw-dlib-128"} {
		keys := map[string]int{"orl": 20, "lfw": 5}[name[:3]]
		t.Run(name, func(t *testing.T) { check(t, wholeSet(t, name), Options{Keys: keys, Seed: 1}) })
	}
}

func TestSignCostsLittleOnLFW(t *testing.T) {
	data := realSet(t, "lfw-mobilefacenet-512")
	result, err := Run(t.Context(), data, []core.Scheme{{}, schemeOf(t, "cosine:proj=gaussian")}, nil, Options{Keys: 5, Seed: 1})
	require.NoError(t, err)
	assert.EqualValues(t, 242257, result.Plain.Genuine.Count)
	assert.EqualValues(t, 87307271, result.Plain.Impostor.Count)
	// From an independent computation in NumPy.
	assert.InDelta(t, 0.00400, result.Plain.EER, 0.00001)
	assert.InDelta(t, 0.0214, *result.Plain.FNMR["1e-4"], 0.00005)
	assert.InDelta(t, 0.422, *result.Plain.Threshold["1e-4"], 0.0005)

	added := func(scheme int) float64 { return *result.Schemes[scheme].FNMR["1e-4"] - *result.Plain.FNMR["1e-4"] }
	t.Logf("points of FNMR added at FMR 1e-4: sign %.3f, cosine on a Gaussian matrix %.3f", 100*added(0), 100*added(1))
	percent := func(a Accuracy) float64 { return 100 * *a.FNMR["1e-4"] }
	manual.Says(t, "evaluation.md", "| plain cosine | %.2f |", percent(result.Plain))
	manual.Says(t, "schemes.md", "| `sign` | 1,024 | %.2f |", percent(result.Schemes[0].Accuracy))
	manual.Says(t, "evaluation.md", "| `cosine` | 2.50 (%.2f) |", percent(result.Schemes[1].Accuracy))
	assert.LessOrEqual(t, added(0), 0.0015)
	assert.LessOrEqual(t, added(0), added(1)/2)
}

func TestHadamardIsAsAccurateAsGaussian(t *testing.T) {
	onEachSet(t, func(t *testing.T, data *Dataset, options Options) {
		options, plan, err := prepare(data, options)
		require.NoError(t, err)
		eer := func(scheme string) float64 {
			m, err := newMatcher(data, schemeOf(t, scheme))
			require.NoError(t, err)
			accuracy, err := plan.protectedAccuracy(t.Context(), m, options)
			require.NoError(t, err)
			return accuracy.EER
		}
		for _, name := range core.SchemeNames() {
			// The baselines take many minutes on the large sets.
			if _, err := core.ParseScheme(name + ":proj=gaussian"); err == nil && (data.rows < 1000 || !schemeOf(t, name).Baseline()) {
				hadamard, gaussian := eer(name), eer(name+":proj=gaussian")
				t.Logf("%s: EER %.3f%% on Hadamard, %.3f%% on Gaussian", name, 100*hadamard, 100*gaussian)
				assert.LessOrEqual(t, hadamard, 1.05*gaussian, name)
			}
		}
	})
}

// The settings are the presets that may use minCosine, and in each family the noisiest that may.
func TestMinCosineKeepsTheFMR(t *testing.T) {
	const mostAtTheLimit = 1.93
	mostAtPreset := map[string]float64{"sign": 1.05, "cosine": 1.06, "euclidean": 1.31}
	manual.Says(t, "schemes.md", "| 0.75 to %.2f |", mostAtPreset["sign"])
	manual.Says(t, "schemes.md", "| 0.84 to %.2f |", mostAtPreset["cosine"])
	manual.Says(t, "schemes.md", "| 0.85 to %.2f |", mostAtPreset["euclidean"])
	manual.Says(t, "schemes.md", "| 0.61 to %.2f |", mostAtTheLimit)
	onEachSet(t, func(t *testing.T, data *Dataset, options Options) {
		plain, err := Plain(t.Context(), data, options)
		require.NoError(t, err)
		for _, name := range []string{
			"sign", "sign:k=4000", "sign:k=4000,proj=gaussian", "cosine", "cosine:k=4700", "cosine:d=5,m=17,k=5300",
			"euclidean", "euclidean:k=4100", "euclidean:c=2,k=3200", "euclidean:c=8,k=14100", "grp:l=1350", "grp:l=1050,q=64",
		} {
			profile := core.Profile{Dim: data.Dim(), Scheme: schemeOf(t, name)}
			protected, err := Protected(t.Context(), data, profile.Scheme, options)
			require.NoError(t, err)
			for _, fmr := range []float64{1e-3, 1e-4} {
				want := plain.At(fmr)
				score, err := profile.ScoreForCosine(want.Threshold)
				if err != nil && want.Threshold < 0.42 {
					continue // the setting is too noisy for so low a cosine
				}
				require.NoError(t, err)
				ratio := protected.AtThreshold(score).FMR / want.FMR
				t.Logf("%s at FMR %g: %.2f times the plain matcher's", name, fmr, ratio)
				most, isPreset := mostAtPreset[name]
				if !isPreset || path.Base(t.Name()) == "generated" { // the presets' figures are of the real sets
					most = mostAtTheLimit
				}
				assert.LessOrEqual(t, math.Round(100*ratio)/100, most, name)
			}
		}
	})
}

// TestTheTablesOfSchemesAreNotStale holds the real sets to Floor99 itself.
func TestTemplatesAreUnlinkable(t *testing.T) {
	onEachSet(t, func(t *testing.T, data *Dataset, options Options) {
		options, err := options.resolve()
		require.NoError(t, err)
		for _, name := range core.SchemeNames() {
			m, err := newMatcher(data, schemeOf(t, name))
			require.NoError(t, err)
			l, err := studyLinkability(t.Context(), data, m, options)
			require.NoError(t, err)
			// One in a hundred exceeds Floor99 by chance, and this test makes dozens of draws.
			assert.LessOrEqual(t, l.DSys, 1.2*l.Floor99, name)
			assert.InDelta(t, l.NonMated.Mean, l.PseudoImpostor.Mean, 0.005, name)
		}
	})
}
