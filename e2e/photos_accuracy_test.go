package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/embedfile"
	"github.com/faceveil/faceveil/eval"
)

// photoSet is what faceveil-embed made of an archive of people's folders.
type photoSet struct {
	rows   [][]float32
	people []string
	advice string
}

func embedArchive(t *testing.T, archive, folder string, flags ...string) (set photoSet) {
	dir := t.TempDir()
	webtest.Run(t, dir, "tar", "xf", realdata.Path(t, archive))
	set.advice = webtest.Run(t, dir, "node", append([]string{photoTool(t), folder, "out"}, flags...)...)
	file, err := embedfile.Options{}.ReadLabeled(filepath.Join(dir, "out", "embeddings.jsonl"), filepath.Join(dir, "out", "labels.txt"))
	require.NoError(t, err)
	set.rows, set.people = file.Embeddings, file.Identities
	return set
}

func (s photoSet) dataset(t *testing.T, from, to int) *eval.Dataset {
	data, err := eval.NewDataset(s.rows[from:to], s.people[from:to])
	require.NoError(t, err)
	return data
}

// judge decides as a server does under a built-in policy.
type judge struct {
	t         *testing.T
	protector *core.Protector
	minScore  float64
}

func newJudge(t *testing.T, model string) judge {
	profile, minScore, err := servertest.Builtin(t, model)[0].Resolve()
	require.NoError(t, err)
	protector, err := core.NewProtector(eval.Key(7, 0), profile)
	require.NoError(t, err)
	return judge{t, protector, minScore}
}

func (j judge) template(rows ...[]float32) core.Template {
	template, err := j.protector.Enroll(rows)
	require.NoError(j.t, err)
	return template
}

func (j judge) templates(rows [][]float32) (templates []core.Template) {
	for _, row := range rows {
		templates = append(templates, j.template(row))
	}
	return templates
}

// tally counts sign-ins.
type tally struct{ tried, passed int }

func (j judge) try(count *tally, enrolled, probe core.Template) {
	score, err := core.Match(enrolled, probe)
	if err != nil {
		require.NoError(j.t, err)
	}
	if count.tried++; score >= j.minScore {
		count.passed++
	}
}

func (c tally) share() float64 { return float64(c.passed) / float64(c.tried) }

// everyThree enrols each choice of three of a person's photos, and tries every other photo of the people who count.
// The probes are the same photos, from the same model or from another implementation of it.
func (j judge) everyThree(set photoSet, probes []core.Template, counts func(person string) bool) (owners, strangers tally) {
	for a := range set.rows {
		person := set.people[a]
		own := func(i int) bool { return i < len(set.rows) && set.people[i] == person }
		for b := a + 1; own(b) && counts(person); b++ {
			for c := b + 1; own(c); c++ {
				enrolled := j.template(set.rows[a], set.rows[b], set.rows[c])
				for i, probe := range probes {
					switch {
					case i == a || i == b || i == c:
					case own(i):
						j.try(&owners, enrolled, probe)
					case counts(set.people[i]):
						j.try(&strangers, enrolled, probe)
					}
				}
			}
		}
	}
	return owners, strangers
}

func everyone(string) bool { return true }

func (j judge) assertAdviceKeepsTheProfile(advice string) {
	_, flags, _ := strings.Cut(advice, "--model ")
	words := strings.Fields(flags)
	scheme := "sign"
	if at := slices.Index(words, "--scheme"); at >= 0 {
		scheme = words[at+1]
	}
	same, err := core.ParseProfile(words[0] + "/128/" + scheme)
	require.NoError(j.t, err)
	assert.Equal(j.t, j.protector.Profile(), same, "the command that the tool suggests must keep credentials working")
}

// The limits are the product's. The manual's figures must be those measured.
func TestWidgetRealPhotosOfLFW(t *testing.T) {
	t.Parallel()
	webtest.NeedWeights(t)
	set, j := embedArchive(t, "lfw-photos.tar", "lfw", "--faces", "middle"), newJudge(t, "sface")
	require.Len(t, set.rows, 2000)
	j.assertAdviceKeepsTheProfile(set.advice)
	all, profile := set.dataset(t, 0, 2000), j.protector.Profile()

	rates, err := eval.Protected(t.Context(), all, profile.Scheme, eval.Options{Keys: 10, Seed: 1})
	require.NoError(t, err)
	assert.LessOrEqual(t, rates.At(1e-4).FNMR, 0.02)
	manual.Says(t, "face-model.md", "| **SFace** | 1 KB | **%.1f%%** |", 100*rates.At(1e-4).FNMR)

	probes := j.templates(set.rows)
	fromOpenCV := realdata.Rows(t, "lfw-photos-sface-128")
	for row, probes := range map[string][]core.Template{"| LFW |": probes, "with OpenCV's own vectors |": j.templates(fromOpenCV)} {
		owners, strangers := j.everyThree(set, probes, everyone)
		assert.LessOrEqual(t, 1-owners.share(), 0.015, row)
		assert.LessOrEqual(t, strangers.share(), 1e-4, row)
		saysRates(t, row, owners, strangers)
	}
	groups, err := embedfile.ReadGroups(realdata.Path(t, "lfw.groups.csv"), set.people)
	require.NoError(t, err)
	for row, group := range map[string]string{"among women |": "sex=female", "among men |": "sex=male"} {
		members := map[string]bool{}
		for _, person := range groups[group] {
			members[person] = true
		}
		owners, strangers := j.everyThree(set, probes, func(person string) bool { return members[person] })
		assert.LessOrEqual(t, strangers.share(), 1e-4, row)
		saysRates(t, row, owners, strangers)
	}

	// Each half sets a threshold as the built-in one was set, and the other half is attacked under it.
	halves, passed := []*eval.Dataset{set.dataset(t, 0, 1000), set.dataset(t, 1000, 2000)}, 0.0
	for i, known := range halves {
		options := eval.Options{Enroll: 3, Keys: 8, Seed: 1}
		calibration, err := eval.Calibrate(t.Context(), known, profile.Scheme, 1e-4, options)
		require.NoError(t, err)
		for _, minScore := range []float64{j.minScore, calibration.Threshold} {
			share, err := eval.CraftedShare(t.Context(), known, halves[1-i], profile, minScore, options)
			require.NoError(t, err)
			t.Logf("half %d at %.4f: crafted tries pass %.2f%%", 1-i, minScore, 100*share)
			assert.LessOrEqual(t, share, 0.02)
			passed = max(passed, share)
		}
	}
	manual.Says(t, "face-model.md", "passed at most %.1f%% of", 100*passed)
}

func saysRates(t *testing.T, row string, owners, strangers tally) {
	t.Helper()
	manual.Says(t, "face-model.md", "%s %d of %d | %d of %d |", row, owners.tried-owners.passed, owners.tried, strangers.passed, strangers.tried)
}

// The built-in policies were calibrated on other people (LFW) than these.
func TestWidgetRealPhotosOfORL(t *testing.T) {
	t.Parallel()
	webtest.NeedWeights(t)
	t.Run("sface", func(t *testing.T) {
		set, j := embedArchive(t, "orl-photos.tar.gz", "orl"), newJudge(t, "sface")
		require.Len(t, set.rows, 400)
		owners, strangers := j.everyThree(set, j.templates(set.rows), everyone)
		assert.LessOrEqual(t, 1-owners.share(), 0.015)
		assert.LessOrEqual(t, strangers.share(), 1e-4)
		saysRates(t, "Cambridge) |", owners, strangers)

		lfw := realdata.Rows(t, "lfw-photos-sface-128")
		known := photoSet{rows: lfw}
		for i := range lfw {
			known.people = append(known.people, string(rune('A'+i/4)))
		}
		share, err := eval.CraftedShare(t.Context(), known.dataset(t, 0, len(lfw)), set.dataset(t, 0, 400), j.protector.Profile(), j.minScore,
			eval.Options{Enroll: 3, Keys: 120, Seed: 1})
		require.NoError(t, err)
		assert.LessOrEqual(t, share, 0.02)
		manual.Says(t, "face-model.md", "%.1f%% of ORL's", 100*share)
	})
	t.Run("face-api", func(t *testing.T) {
		set, j := embedArchive(t, "orl-photos.tar.gz", "orl", "--model", "face-api"), newJudge(t, "face-api")
		require.GreaterOrEqual(t, len(set.rows), 395)
		j.assertAdviceKeepsTheProfile(set.advice)
		templates, pairs := j.templates(set.rows), map[bool]*tally{true: {}, false: {}}
		for a := range templates {
			for b := range a {
				j.try(pairs[set.people[a] == set.people[b]], templates[a], templates[b])
			}
		}
		assert.LessOrEqual(t, pairs[false].share(), 1e-4)
		assert.GreaterOrEqual(t, pairs[true].share(), 0.9)
		saysRates(t, "one photo against one |", *pairs[true], *pairs[false])
	})
}
