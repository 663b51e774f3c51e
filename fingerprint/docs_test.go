package fingerprint

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/eval"
)

var updateDocs = flag.Bool("update-docs", false, "rewrite the tables in docs/fingerprint.md")

func TestDocsTables(t *testing.T) {
	const page, pooled = "fingerprint.md", "All eight as one"
	sets := readFVC(t, ".iso")
	names := slices.Sorted(maps.Keys(sets))
	var apart []printSet
	for i, name := range names {
		apart = append(apart, sets[name])
		for _, s := range sets[name] {
			sets[pooled] = append(sets[pooled], sample{1000*i + s.finger, s.impression, s.print})
		}
	}
	tables := map[string]func(name string) []float64{
		"fvc":       func(name string) []float64 { return papersTable(t, sets[name], eval.FVC) },
		"all-pairs": func(name string) []float64 { return papersTable(t, sets[name], eval.AllPairs) },
		"kiosk":     func(name string) []float64 { return kioskRates(t, sets[name]) },
		"small": func(size string) []float64 {
			minutiae, err := strconv.Atoi(size)
			require.NoError(t, err)
			return smallPrintRates(t, minutiae, apart...)
		},
		"untrained": func(name string) []float64 {
			var others []*Print
			for _, other := range names {
				if other != name {
					others = append(others, sets[other].training().prints()...)
				}
			}
			return untrainedRates(t, sets[name], others)
		},
	}
	text := manual.Read(t, page)
	for table, measure := range tables {
		rows := names
		switch table {
		case "kiosk":
			rows = append(slices.Clone(names), pooled)
		case "small":
			rows = []string{"6", "8", "12", "16", "24", "30"}
		}
		var body strings.Builder
		for _, name := range rows {
			body.WriteString("| " + name + " |")
			for _, rate := range measure(name) {
				fmt.Fprintf(&body, " %.2f |", 100*rate)
			}
			body.WriteString("\n")
		}
		// A table keeps its marker and its two lines of heading.
		place := regexp.MustCompile(`(<!-- measured: ` + table + ` -->\n\n.*\n.*\n)(\|.*\n)*`)
		require.Regexp(t, place, text)
		text = place.ReplaceAllString(text, "${1}"+body.String())
	}
	if *updateDocs {
		require.NoError(t, os.WriteFile(manual.Path(t, page), []byte(text), 0o644))
	}
	require.Equal(t, text, manual.Read(t, page), "the tables are stale; -update-docs rewrites them")
}

func papersTable(t *testing.T, set printSet, protocol eval.Protocol) []float64 {
	test := set.test()
	isFirst := func(i int) bool { return i == 0 || test[i-1].finger != test[i].finger }
	var genuine, impostor []float64
	for i, a := range test {
		for j, b := range test[:i] {
			if a.finger == b.finger {
				genuine = append(genuine, Similarity(a.print, b.print))
			} else if protocol == eval.AllPairs || isFirst(i) && isFirst(j) {
				impostor = append(impostor, Similarity(a.print, b.print))
			}
		}
	}
	training := set.training().prints()
	return slices.Concat(
		[]float64{eval.FromScores(genuine, impostor).EER},
		equalErrorRates(t, test.dataset(t, papersEmbedder(t, training)), protocol),
		equalErrorRates(t, test.dataset(t, mustTrain(t, training).Embed), protocol, "grp", "urp", "sign"))
}

func untrainedRates(t *testing.T, set printSet, training []*Print) []float64 {
	data := set.test().dataset(t, mustTrain(t, training).Embed)
	plain, err := eval.Plain(t.Context(), data, eval.Options{})
	require.NoError(t, err)
	atThreshold := plain.AtThreshold(kioskCosine)
	return slices.Concat(
		equalErrorRates(t, set.test().dataset(t, papersEmbedder(t, training)), eval.AllPairs),
		equalErrorRates(t, data, eval.AllPairs, "grp", "urp", "sign"),
		[]float64{atThreshold.FNMR, atThreshold.FMR})
}

func kioskRates(t *testing.T, set printSet) []float64 {
	var scores attempts
	scores.add(t, set, func(int) bool { return true })
	return []float64{
		1 - passed(scores.own), passed(scores.otherUsers), passed(scores.strangers), passed(scores.strangersWithoutBallast),
	}
}
