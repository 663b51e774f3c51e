//go:build !js

package fingerprint

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/eval"
)

const page = "evaluation.md"

var updateDocs = flag.Bool("update-docs", false, "rewrite the tables in docs/evaluation.md")

// tuningSets decided the parameters of Embed, but for its ballast, and of its policy. Keep the other four for reporting.
var tuningSets = []string{"FVC2002 DB1_B", "FVC2002 DB3_B", "FVC2004 DB2_B", "FVC2004 DB4_B"}

func TestDocsTables(t *testing.T) {
	sets := readFVC(t, ".iso")
	text := manual.Read(t, page)
	for table, body := range map[string]string{"accuracy": accuracyTable(t, sets), "policy": policyTable(t, sets)} {
		// A table keeps its marker and its two lines of heading.
		place := regexp.MustCompile(`(<!-- measured: ` + table + ` -->\n\n.*\n.*\n)(\|.*\n)*`)
		require.Regexp(t, place, text)
		text = place.ReplaceAllString(text, "${1}"+body)
	}
	if *updateDocs {
		require.NoError(t, os.WriteFile(manual.Path(t, page), []byte(text), 0o644))
	}
	require.Equal(t, text, manual.Read(t, page), "the tables are stale; -update-docs rewrites them")
}

func accuracyTable(t *testing.T, sets map[string]printSet) string {
	var table strings.Builder
	row := func(name string, rates []float64) {
		table.WriteString("| " + name + " |")
		for _, rate := range rates {
			fmt.Fprintf(&table, " %.2f |", 100*rate)
		}
		table.WriteString("\n")
	}
	scheme := builtinPolicy(t).Scheme
	var means []float64
	var withPreset float64
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		ofDefault := equalErrorRates(t, sets[name].dataset(t, anySize), eval.Options{Enroll: 3}, scheme, "sign")
		rates := slices.Concat(ofDefault[:2], papersTable(t, sets[name]))
		withPreset += ofDefault[2] / float64(len(sets))
		if slices.Contains(tuningSets, name) {
			name += " (tuning)"
		}
		row(name, rates)
		means = append(means, make([]float64, len(rates)-len(means))...)
		for i, rate := range rates {
			means[i] += rate / float64(len(sets))
		}
	}
	row("Mean", means)
	manual.Says(t, page, "preset of `sign` would give the default %.2f.", 100*withPreset)
	manual.Says(t, "../README.md", "%.1f%% equal error rate protected", 100*means[1])
	assert.LessOrEqual(t, means[0], 0.04)
	assert.LessOrEqual(t, means[1]-means[0], 0.003)
	return table.String()
}

func papersTable(t *testing.T, set printSet) []float64 {
	test := set.test()
	isFirst := func(i int) bool { return i == 0 || test[i-1].finger != test[i].finger }
	var genuine, impostor []float64
	for i, a := range test {
		for j, b := range test[:i] {
			if a.finger == b.finger {
				genuine = append(genuine, Similarity(a.print, b.print))
			} else if isFirst(i) && isFirst(j) {
				impostor = append(impostor, Similarity(a.print, b.print))
			}
		}
	}
	training, options := set.training().prints(), eval.Options{Protocol: eval.FVC}
	return slices.Concat(
		[]float64{eval.FromScores(genuine, impostor).EER},
		equalErrorRates(t, test.dataset(t, papersEmbedder(t, training)), options),
		equalErrorRates(t, test.dataset(t, mustTrain(t, training).EmbedUnchecked), options, "grp", "urp", "sign"))
}

func policyTable(t *testing.T, sets map[string]printSet) string {
	var tuning, others []printSet
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		if slices.Contains(tuningSets, name) {
			tuning = append(tuning, sets[name])
		} else {
			others = append(others, sets[name])
		}
	}
	var table strings.Builder
	j := newJudge(t, builtinPolicy(t))
	for _, trial := range trials {
		table.WriteString("| " + trial.name + " |")
		outcomes := []outcome{j.run(trial, tuning), j.run(trial, others)}
		for _, o := range outcomes {
			fmt.Fprintf(&table, " %.1f%% | %d of %d |", o.ownersRefused.percent(), o.strangersAccepted.count, o.strangersAccepted.of)
			assert.LessOrEqual(t, o.strangersAccepted.percent(), 0.1, trial.name)
		}
		table.WriteString("\n")
		if trial.name == usual.name {
			assert.LessOrEqual(t, max(outcomes[0].strangersAccepted.percent(), outcomes[1].strangersAccepted.percent()), 0.01)
			reported := outcomes[1]
			manual.Says(t, "../README.md", "refuses %.0f%% of owners' tries", reported.ownersRefused.percent())
			assert.Contains(t, builtinPolicy(t).Note, fmt.Sprintf("%.1f%% of owners were refused, %d of %d strangers",
				reported.ownersRefused.percent(), reported.strangersAccepted.count, reported.strangersAccepted.of))
		}
	}
	guessed := func(name string, ofTuning, ofOthers float64) {
		fmt.Fprintf(&table, "| %s | | %.1f%% of accounts | | %.1f%% of accounts |\n", name, ofTuning, ofOthers)
		assert.LessOrEqual(t, max(ofTuning, ofOthers), 100*eval.DefaultMaxCrafted, name)
	}
	fromOthers, fromTuning := flowGuesses(others), flowGuesses(tuning)
	guessed("Ten crafted prints", j.guessedShare(craftedPrints(t, others), tuning), j.guessedShare(craftedPrints(t, tuning), others))
	guessed("Ten crafted vectors", j.craftedShare(others, tuning), j.craftedShare(tuning, others))
	guessed("Ten from 14,000 invented prints", j.guessedShare(fromOthers, tuning), j.guessedShare(fromTuning, others))
	oneOfTuning, threeOfTuning := j.guessedShareOfSmall(fromOthers, tuning)
	oneOfOthers, threeOfOthers := j.guessedShareOfSmall(fromTuning, others)
	guessed("The same, against one small print", oneOfTuning, oneOfOthers)
	guessed("The same, against three small prints", threeOfTuning, threeOfOthers)
	looser := builtinPolicy(t)
	manual.Says(t, page, "a cosine of %v,", looser.MinCosine)
	looser.MinCosine = 0.16
	manual.Says(t, page, "at 0.16, invented prints lead into %.1f%% of the tuning accounts", newJudge(t, looser).guessedShare(fromOthers, tuning))
	return table.String()
}

func TestDocsOnStrangersFromEverySet(t *testing.T) {
	j, all := newJudge(t, builtinPolicy(t)), pooled(slices.Collect(maps.Values(readFVC(t, ".iso"))))
	vectors := all.vectors(whole, 0)
	accounts := j.accounts(all, usual.enrolled, vectors)
	var accepted share
	likeness := map[[2]int]float64{} // by pair of fingers
	for i, s := range all {
		probe := j.template(vectors[i])
		for _, a := range accounts {
			if probe == nil || a.template == nil || a.finger == s.finger {
				continue
			}
			passes := j.passes(a.template, probe)
			if accepted.add(passes); passes {
				pair := [2]int{min(a.finger, s.finger), max(a.finger, s.finger)}
				likeness[pair] = max(likeness[pair], Similarity(s.print, all[a.samples[0]].print))
			}
		}
	}
	t.Log(likeness)
	require.Len(t, likeness, 1)
	for _, score := range likeness {
		assert.Greater(t, score, 2.0*leastResemblance/scoreUnit)
	}
	manual.Says(t, page, "%d of %d strangers' tries pass, all between two fingers that MCC also matches", accepted.count, accepted.of)
}

func TestDocsOnWhichEnrolmentsAreRefused(t *testing.T) {
	policy := builtinPolicy(t)
	link := policy.LinkCosine
	policy.LinkCosine = -1
	unchecked := newJudge(t, policy)
	var small, unlike, mixesTaken, refusedLater share
	var sizes, ampleSizes []int
	isRefused := func(vector []float32) bool { return vector == nil }
	for _, set := range readFVC(t, ".iso") {
		vectors, rng := set.vectors(whole, 0), rand.New(rand.NewPCG(1, 0))
		for i, s := range set {
			run := pick(vectors, set.run(i, usual.enrolled))
			tooSmall := slices.ContainsFunc(run, isRefused)
			small.add(tooSmall)
			tooUnlike := !tooSmall && core.CheckOnePerson(run, link) != nil
			unlike.add(tooUnlike)
			if tooUnlike {
				account := unchecked.template(run...)
				for k, later := range set {
					if later.finger == s.finger && !slices.Contains(set.run(i, usual.enrolled), k) {
						refusedLater.add(!unchecked.passes(account, unchecked.template(vectors[k])))
					}
				}
			}
			if tooSmall || core.CheckOnePerson(run[:2], link) != nil {
				continue
			}
			for k, other := range set {
				if other.finger != s.finger && other.impression == s.impression && vectors[k] != nil {
					mixesTaken.add(core.CheckOnePerson([][]float32{run[0], run[1], vectors[k]}, link) == nil)
				}
			}
			if s.impression == 1 {
				sizes = append(sizes, len(smallest(s.minutiae(), rng)))
				ampleSizes = append(ampleSizes, len(patchOf(amplePairs)(s.minutiae(), rng)))
			}
		}
	}
	slices.Sort(sizes)
	manual.Says(t, "fingerprint.md", "fewer than about %d minutiae", sizes[len(sizes)/2])
	slices.Sort(ampleSizes)
	manual.Says(t, "spec.md", "under about %d minutiae", ampleSizes[len(ampleSizes)/2])
	manual.Says(t, page, "%.0f%% were refused as too small and %.0f%% as too unlike", small.percent(), unlike.percent())
	manual.Says(t, "../README.md", "asks %.0f%% of enrolments to scan again", small.percent()+unlike.percent())
	manual.Says(t, page, "would refuse %.0f%% of their owners' tries", refusedLater.percent())
	manual.Says(t, page, "another finger in a run %.1f%% of the time", mixesTaken.percent())
}

func TestDocsOnWhomAModelRefuses(t *testing.T) {
	sets := readFVC(t, ".iso")
	var ownersLost, strangersTaken share
	for name, set := range sets {
		var trained []*cylinderCode
		for other := range sets {
			if other != name {
				trained = append(trained, cylinderCodes(sets[other].training().prints())...)
			}
		}
		own, others := mustTrain(t, set.training().prints()), newModel(trained, nil)
		for _, probe := range set.test() {
			code := probe.print.cylinderCode()
			strangersTaken.add(others.knows(code, others.scores(code)))
			if _, err := own.Embed(probe.print); err == nil {
				ownersLost.add(false)
				continue
			}
			enrolled := set.training().where(func(s sample) bool { return s.finger == probe.finger })
			account, err := core.Average(embedAll(own, enrolled.prints()))
			require.NoError(t, err)
			ownersLost.add(cosine(account, own.EmbedUnchecked(probe.print)) >= kioskCosine)
		}
	}
	t.Logf("%+v owners lost, %+v strangers taken", ownersLost, strangersTaken)
	assert.LessOrEqual(t, ownersLost.percent(), 1.0, "prints that would have signed in")
	manual.Says(t, "fingerprint.md", "a model of 210 prints took %.0f%% of strangers' prints", strangersTaken.percent())
}
