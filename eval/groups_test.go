package eval

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/e2e/synthetic"
)

// inGroups puts the people of each range, from its first index up to its second, in a group.
func inGroups(t *testing.T, people [][][]float32, ranges map[string][2]int) *Dataset {
	members := map[string][]string{}
	for name, r := range ranges {
		for person := r[0]; person < r[1]; person++ {
			members[name] = append(members[name], fmt.Sprint(person))
		}
	}
	data, err := datasetOf(t, people).WithGroups(members)
	require.NoError(t, err)
	return data
}

// drawTogether makes people alike, by adding one direction to all of their samples.
func drawTogether(people [][][]float32, seed uint64, weight float32) {
	shared := synthetic.New(seed, len(people[0][0])).Stranger()
	for _, samples := range people {
		for _, sample := range samples {
			addScaled(sample, weight, shared)
		}
	}
}

func TestAGroupHasTheRatesOfItsPeopleAlone(t *testing.T) {
	people := unevenPeople()
	drawTogether(people[:35], 9, 2)
	ranges := map[string][2]int{"a=early": {0, 35}, "a=late": {35, 55}, "b=middle": {20, 50}}
	scheme := schemeOf(t, "sign:k=512")
	for _, options := range []Options{{Keys: 3}, {Enroll: 3, Keys: 2}, {Protocol: FVC}, {Protocol: FVC, Enroll: 2}} {
		result, err := Run(t.Context(), inGroups(t, people, ranges), []core.Scheme{scheme}, nil, options)
		require.NoError(t, err)
		require.Len(t, result.Plain.ByGroup.Groups, 3)
		assert.Positive(t, result.Plain.ByGroup.Groups[0].FMR.Rate)
		for i, group := range result.Plain.ByGroup.Groups {
			alone := datasetOf(t, people[ranges[group.Name][0]:ranges[group.Name][1]])
			plain, err := Plain(t.Context(), alone, options)
			require.NoError(t, err)
			protected, err := Protected(t.Context(), alone, scheme, options)
			require.NoError(t, err)
			for found, rates := range map[*Breakdown]Rates{result.Plain.ByGroup: plain, result.Schemes[0].ByGroup: protected} {
				got, want := found.Groups[i], rates.AtThreshold(found.Threshold)
				assert.Len(t, alone.people, got.People)
				assert.Equal(t, plain.Impostor.Count, got.FMR.Pairs)
				assert.Equal(t, plain.Genuine.Count, got.FNMR.Pairs)
				assert.InDelta(t, want.FMR, got.FMR.Rate, 1e-12)
				assert.InDelta(t, want.FNMR, got.FNMR.Rate, 1e-12)
			}
		}
	}
}

func TestAGroupsRatesDoNotDependOnTheOtherGroups(t *testing.T) {
	people := unevenPeople()
	drawTogether(people[:35], 9, 2)
	breakdown := func(ranges map[string][2]int) []GroupRates {
		result, err := Run(t.Context(), inGroups(t, people, ranges), nil, nil, Options{})
		require.NoError(t, err)
		return result.Plain.ByGroup.Groups
	}
	ranges := map[string][2]int{"alone": {54, 55}}
	for i := range 130 {
		ranges[fmt.Sprintf("g=%03d", i)] = [2]int{i / 20, 10 + i/5}
	}
	all := breakdown(ranges)
	require.Len(t, all, 130)
	assert.Positive(t, all[129].FMR.Rate)
	for _, i := range []int{0, 63, 64, 127, 128, 129} {
		assert.Equal(t, all[i:i+1], breakdown(map[string][2]int{all[i].Name: ranges[all[i].Name]}))
	}
}

func TestMoreKeysAreNoMoreEvidence(t *testing.T) {
	data := inGroups(t, synthetic.New(1, 64).People(60, 4, 0.45), map[string][2]int{"all": {0, 60}})
	measure := func(keys int) GroupRates {
		result, err := Run(t.Context(), data, []core.Scheme{{}}, nil, Options{Keys: keys})
		require.NoError(t, err)
		return result.Schemes[0].ByGroup.Groups[0]
	}
	one, many := measure(1), measure(16)
	assert.InEpsilon(t, one.FMR.High-one.FMR.Low, many.FMR.High-many.FMR.Low, 0.25)
	assert.InEpsilon(t, one.FNMR.High-one.FNMR.Low, many.FNMR.High-many.FNMR.Low, 0.25)
}

func TestGroupNamesStayText(t *testing.T) {
	const name = "a=<script>\x1b[2J"
	people := unevenPeople()
	people[0], people[1] = people[0][:1], people[1][:1] // too few to enrol
	result, err := Run(t.Context(), inGroups(t, people, map[string][2]int{name: {0, 30}, "b=pairless": {0, 2}, "c=alone": {2, 3}}), []core.Scheme{{}}, nil, Options{Enroll: 2})
	require.NoError(t, err)
	var text, page strings.Builder
	require.NoError(t, result.WriteText(&text))
	require.NoError(t, result.WriteHTML(&page))
	assert.Contains(t, text.String(), "a=<script>\uFFFD[2J")
	assert.Regexp(t, `b=pairless +- +- +2 +0 `, text.String())
	assert.NotContains(t, text.String(), "alone")
	assert.Contains(t, page.String(), "a=&lt;script&gt;")
	assert.NotContains(t, page.String(), "<script")
	encoded, err := json.Marshal(result)
	require.NoError(t, err)
	assert.Contains(t, string(encoded), `{"name":"b=pairless","people":2,"fmr":null,`)
}

func TestAGroupOfStrangersIsRefused(t *testing.T) {
	_, err := generated(t, 3, 2).WithGroups(map[string][]string{"a": {"0", "7"}})
	require.ErrorContains(t, err, `lists "7", who has no embedding`)
}

func TestCalibrateFollowsTheWorstGroupWithEnoughPairs(t *testing.T) {
	slow.Skip(t)
	const fmr = 1e-3
	people := synthetic.New(1, 64).People(170, 4, 0.5)
	drawTogether(people[:60], 8, 0.5)
	drawTogether(people[160:], 9, 0.8)
	options := Options{Enroll: 3, Keys: 3, Seed: 1}
	data := inGroups(t, people, map[string][2]int{"g=alike": {0, 60}, "g=usual": {60, 160}, "g=few": {160, 170}})
	c, err := Calibrate(t.Context(), data, core.Scheme{}, fmr, options)
	require.NoError(t, err)
	assert.Equal(t, GroupFMR, c.DecidedBy)
	assert.Equal(t, []string{"g=few"}, c.SmallGroups)

	alone, err := Protected(t.Context(), datasetOf(t, people[:60]), core.Scheme{}, options)
	require.NoError(t, err)
	assert.LessOrEqual(t, alone.AtThreshold(c.Threshold).FMR, fmr)
	assert.Greater(t, alone.AtThreshold(c.Threshold-1.0/8192).FMR, fmr, "no lower threshold would do")

	ungrouped, err := Calibrate(t.Context(), datasetOf(t, people), core.Scheme{}, fmr, options)
	require.NoError(t, err)
	assert.Equal(t, ungrouped.Point, c.FMRAlone)
	assert.Greater(t, c.FNMR, ungrouped.FNMR)
	assert.Contains(t, c.String(), fmt.Sprintf("within g=alike, which raises rejections from %.2f%% to %.2f%%", 100*ungrouped.FNMR, 100*c.FNMR))
	assert.Contains(t, c.String(), "too few pairs to be held to it: g=few. Of those, clearly above it: g=few.")
	assert.Contains(t, c.String(), "crafted tries was not checked: it needs 200 people who can enrol, and there are 170")
}
