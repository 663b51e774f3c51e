//go:build !js

package fingerprint

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/eval"
)

// sample is one impression, from 1 to 8, of a finger.
type sample struct {
	finger, impression int
	print              *Print
}

func (s sample) minutiae() (minutiae []Minutia) {
	for _, p := range s.print.points() {
		minutiae = append(minutiae, Minutia{float64(p.x), float64(p.y), float64(p.angle) * degreesPerStep})
	}
	return minutiae
}

// printSet is ordered by finger, then impression.
type printSet []sample

func (s printSet) where(keep func(sample) bool) printSet {
	return slices.DeleteFunc(slices.Clone(s), func(s sample) bool { return !keep(s) })
}

func (s printSet) training() printSet {
	return s.where(func(s sample) bool { return s.impression <= 3 })
}
func (s printSet) test() printSet { return s.where(func(s sample) bool { return s.impression > 3 }) }

func (s printSet) prints() (prints []*Print) {
	for _, sample := range s {
		prints = append(prints, sample.print)
	}
	return prints
}

func (s printSet) dataset(t *testing.T, embed func(*Print) []float32) *eval.Dataset {
	var rows [][]float32
	var fingers []string
	for _, sample := range s {
		rows, fingers = append(rows, embed(sample.print)), append(fingers, fmt.Sprint(sample.finger))
	}
	data, err := eval.NewDataset(rows, fingers)
	require.NoError(t, err)
	return data
}

// readFVC returns the files with an extension by set, under names such as "FVC2002 DB1_B".
func readFVC(t *testing.T, extension string) map[string]printSet {
	file, err := os.Open(realdata.Path(t, "fvc-minutiae.tar.gz"))
	require.NoError(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	require.NoError(t, err)
	sets := map[string]printSet{}
	for archive := tar.NewReader(unzipped); ; {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		if path.Ext(entry.Name) != extension {
			continue
		}
		var s sample
		_, err = fmt.Sscanf(path.Base(entry.Name), "%d_%d", &s.finger, &s.impression)
		require.NoError(t, err)
		prints, err := Read(archive)
		require.NoError(t, err, entry.Name)
		s.print = prints[0]
		folder := path.Dir(entry.Name)
		name := strings.ToUpper(path.Base(path.Dir(folder))) + " " + path.Base(folder)
		sets[name] = append(sets[name], s)
	}
	for _, set := range sets {
		slices.SortFunc(set, func(a, b sample) int { return 10*(a.finger-b.finger) + a.impression - b.impression })
	}
	require.Len(t, sets, 8)
	return sets
}

// equalErrorRates gives the EER of the plain vectors, then of each scheme as the mean over five stolen keys.
func equalErrorRates(t *testing.T, data *eval.Dataset, options eval.Options, schemes ...string) []float64 {
	plain, err := eval.Plain(t.Context(), data, options)
	require.NoError(t, err)
	rates := []float64{plain.EER}
	for _, name := range schemes {
		scheme, err := core.ParseScheme(name)
		require.NoError(t, err)
		const keys = 5
		var mean float64
		for options.Seed = range uint64(keys) {
			protected, err := eval.Protected(t.Context(), data, scheme, options)
			require.NoError(t, err)
			mean += protected.EER / keys
		}
		rates = append(rates, mean)
	}
	return rates
}

// generatedSet has eight impressions each of ten fingers.
func generatedSet(t *testing.T, firstFinger int) (set printSet) {
	for i := range 80 {
		finger, impression := firstFinger+i/8, 1+i%8
		set = append(set, sample{finger, impression, mustPrint(t, touch(finger, impression))})
	}
	return set
}

// targetSets are complete sets of ten fingers: a generated one, and two real ones if they are at hand.
func targetSets(t *testing.T) map[string]printSet {
	sets := map[string]printSet{"generated": generatedSet(t, 0)}
	if realdata.AtHand(t) {
		fvc := readFVC(t, ".iso")
		for _, name := range []string{"FVC2002 DB1_B", "FVC2002 DB2_B"} {
			sets[name] = fvc[name]
		}
	}
	return sets
}

func TestAccuracyUnderThePapersProtocol(t *testing.T) {
	slow.Skip(t)
	for name, set := range targetSets(t) {
		model := mustTrain(t, set.training().prints())
		data := set.test().dataset(t, model.EmbedUnchecked)
		papers := set.test().dataset(t, papersEmbedder(t, set.training().prints()))
		for _, protocol := range []eval.Protocol{eval.FVC, eval.AllPairs} {
			assert.LessOrEqual(t, equalErrorRates(t, papers, eval.Options{Protocol: protocol})[0], 0.02, name)
			rates := equalErrorRates(t, data, eval.Options{Protocol: protocol}, "grp")
			t.Logf("%s, %s: EER %.2f%% plain, %.2f%% with grp", name, protocol, 100*rates[0], 100*rates[1])
			assert.LessOrEqual(t, rates[0], 0.02, name)
			assert.InDelta(t, rates[0], rates[1], 0.01, name)
		}
	}
}

func TestRealRecordsAndTheirTextsAgree(t *testing.T) {
	texts := readFVC(t, ".txt")
	for name, set := range readFVC(t, ".iso") {
		require.Len(t, texts[name], len(set))
		for i, s := range set {
			if !slices.Equal(s.print.points(), texts[name][i].print.points()) {
				t.Errorf("%s %d_%d differs", name, s.finger, s.impression)
			}
		}
	}
}
