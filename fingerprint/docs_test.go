//go:build !js

package fingerprint

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/eval"
)

const page = "fingerprint.md"

var updateDocs = flag.Bool("update-docs", false, "rewrite the tables in docs/fingerprint.md")

// tuningSets decided every parameter of Embed and of its policy. Keep the other four for reporting.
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
	scheme := servertest.Builtin(t, "fingerprint")[0].Scheme
	var means []float64
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		rates := slices.Concat(equalErrorRates(t, sets[name].dataset(t, anySize), eval.Options{Enroll: 3}, scheme), papersTable(t, sets[name]))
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
		equalErrorRates(t, test.dataset(t, mustTrain(t, training).Embed), options, "grp", "urp", "sign"))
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
	j := newJudge(t)
	for _, trial := range trials {
		table.WriteString("| " + trial.name + " |")
		outcomes := []outcome{j.run(trial, tuning), j.run(trial, others)}
		for _, o := range outcomes {
			fmt.Fprintf(&table, " %.1f%% | %d of %d |", o.ownersRefused.percent(), o.strangersAccepted.count, o.strangersAccepted.of)
			assert.LessOrEqual(t, o.strangersAccepted.percent(), 0.1, trial.name)
		}
		table.WriteString("\n")
		if trial.name == trials[0].name {
			assert.LessOrEqual(t, max(outcomes[0].strangersAccepted.percent(), outcomes[1].strangersAccepted.percent()), 0.01)
			refused := share{outcomes[0].enrolmentsRefused.count + outcomes[1].enrolmentsRefused.count,
				outcomes[0].enrolmentsRefused.of + outcomes[1].enrolmentsRefused.of}
			manual.Says(t, page, "%.0f%% of runs of three were refused", refused.percent())
		}
	}
	tuningByPrints, tuningByVectors := j.craftedShares(others, tuning)
	othersByPrints, othersByVectors := j.craftedShares(tuning, others)
	assert.LessOrEqual(t, max(tuningByPrints, tuningByVectors, othersByPrints, othersByVectors), 100*eval.DefaultMaxCrafted)
	fmt.Fprintf(&table, "| Ten crafted prints | | %.1f%% of accounts | | %.1f%% of accounts |\n", tuningByPrints, othersByPrints)
	fmt.Fprintf(&table, "| Ten crafted vectors | | %.1f%% of accounts | | %.1f%% of accounts |\n", tuningByVectors, othersByVectors)
	return table.String()
}

func TestDocsOnWhomAModelRefuses(t *testing.T) {
	sets := readFVC(t, ".iso")
	var ownersLost, strangersTaken share
	for name, set := range sets {
		own, others := mustTrain(t, set.training().prints()), &Model{}
		for other := range sets {
			if other != name {
				others.prints = append(others.prints, cylinderCodes(sets[other].training().prints())...)
			}
		}
		for _, probe := range set.test() {
			strangersTaken.add(others.Check(probe.print) == nil)
			if own.Check(probe.print) == nil {
				ownersLost.add(false)
				continue
			}
			enrolled := set.training().where(func(s sample) bool { return s.finger == probe.finger })
			account, err := core.Average(slices.Collect(own.EmbedAll(enrolled.prints())))
			require.NoError(t, err)
			ownersLost.add(cosine(account, own.Embed(probe.print)) >= kioskCosine)
		}
	}
	t.Logf("%+v owners lost, %+v strangers taken", ownersLost, strangersTaken)
	assert.LessOrEqual(t, ownersLost.percent(), 1.0, "prints that would have signed in")
	manual.Says(t, page, "a model of 210 prints took %.0f%% of strangers' prints", strangersTaken.percent())
}
