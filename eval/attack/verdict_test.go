package attack

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/eval"
)

// outcome is the result of an attack that passes so many victims, with a resemblance of p.
func outcome(attack Attack, passes, victims int, p float64, change ...func(*Result)) Result {
	r := Result{Scheme: "s", Attack: attack.Name, Knows: attack.Knows, Victims: victims, PValue: p, Leaks: p <= Significance}
	if attack.Name == craftedProbes.Name {
		r.Tries = 10
	}
	for _, change := range change {
		change(&r)
	}
	r.score(slices.Concat(slices.Repeat([]bool{true}, passes), make([]bool, victims-passes)))
	return r
}

func TestFindingsFollowTheHarm(t *testing.T) {
	nearer := func(r *Result) { r.BeatsBaseline = true }
	asTheMean := func(r *Result) { r.BaselineSuccessRate = r.SuccessRate + 0.2 }
	for name, c := range map[string]struct {
		result Result
		want   Finding
	}{
		"everyone passes":                   {outcome(iterative, 32, 32, 1e-5, nearer), MostPass},
		"too few victims for the t-test":    {outcome(similarity, 4, 4, 2e-4), MostPass},
		"everyone passes, by any guess":     {outcome(statistics, 32, 32, 0.5, func(r *Result) { r.BaselineSuccessRate = 1 }), MostPass},
		"one probe passes a quarter":        {outcome(craftedProbes, 5, 20, 0.1, asTheMean), SomePass},
		"the mean passes":                   {outcome(baseline, 3, 20, 1), SomePass},
		"within the limit":                  {outcome(craftedProbes, 2, 1000, 0.3), FewPass},
		"passes as the mean does":           {outcome(templateAlone, 3, 20, 0.3, asTheMean), LuckyPasses},
		"one of four, by chance":            {outcome(sealedRecord, 1, 4, 0.6, asTheMean), LuckyPasses},
		"all of four, by any guess":         {outcome(sealedRecord, 4, 4, 0.6, asTheMean), MostPass},
		"passes far more than the mean":     {outcome(templateAlone, 10, 32, 0.3), SomePass},
		"nearer, and passes nobody":         {outcome(leastSquares, 0, 32, 1e-5, nearer), PartOfFace},
		"a resemblance, and passes nobody":  {outcome(bruteForce, 0, 32, 1e-5), TraceOnly},
		"a doubtful resemblance, no passes": {outcome(statistics, 0, 32, 0.005), Unclear},
		"nothing":                           {outcome(templateAlone, 0, 32, 0.4), None},
	} {
		assert.Equal(t, c.want, c.result.Finding, name)
	}
	link := func(low, rate float64) Finding {
		return Link{Victims: 200, SuccessRate: rate, SuccessInterval: eval.Interval{Low: low}, PValue: 1e-5, Leaks: true}.finding()
	}
	assert.Equal(t, []Finding{LinksMost, LinksSome, TraceOnly}, []Finding{link(0.9, 1), link(0.1, 0.2), link(0, 0)})
}

func TestTheVerdictFollowsTheWorstThatShouldNotHappen(t *testing.T) {
	quiet := outcome(templateAlone, 0, 32, 0.4)
	leak := func(attack Attack, knows []string) Link {
		return Link{Scheme: "s", Attack: attack.Name, Knows: knows, Leaks: true, Victims: 32}
	}
	for name, c := range map[string]struct {
		passes, victims int
		keyless         Result
		link            Link
		want            Level
		says            string
	}{
		"within the limit":     {2, 2000, quiet, leak(linkByScore, keyAndTemplate), NoFault, "within the limit of 1%"},
		"few victims":          {0, 20, quiet, Link{}, TooFewPeople, "20 victims cannot show"},
		"just enough victims":  {0, 100, quiet, Link{}, NoFault, "100 victims cannot show"},
		"a plain guess passes": {0, 200, outcome(statistics, 10, 32, 0.3), Link{}, Guessable, "one guess of statistics passes 31.2%"},
		"two of four by luck":  {5, 10, outcome(sealedRecord, 2, 4, 0.4), Link{}, Guessable, "do so as guesses"},
		"perhaps too many":     {1, 20, quiet, Link{}, MaybeGuessable, "pass 5.0% of accounts"},
		"too many":             {5, 20, quiet, Link{}, Guessable, "faceveil calibrate"},
		"a keyless leak":       {5, 20, outcome(keyedProjections, 0, 32, 1e-5), Link{}, Exposed, "sign-ins learns about the face"},
		"a record leaks":       {0, 20, outcome(sealedRecord, 8, 8, 1e-5), Link{}, Exposed, "8 of 8 victims"},
		"keyless passes":       {0, 20, outcome(sealedRecord, 4, 4, 2e-4), Link{}, Exposed, "4 of 4 victims"},
		"a doubtful leak":      {0, 200, outcome(statistics, 0, 32, 0.005), Link{}, NoFault, "statistics is unclear: try more --victims"},
		"a keyless link":       {0, 20, quiet, leak(linkByFlips, traffic), Exposed, "link-by-flips tells"},
		"what any must show":   {0, 200, quiet, leak(linkBySpread, traffic), NoFault, "How much a person's samples vary"},
	} {
		text := leadOf(Report{Links: []Link{c.link}}, outcome(craftedProbes, c.passes, c.victims, 0.5), c.keyless)
		assert.True(t, strings.HasPrefix(text, "Verdict: "+string(c.want)+"."), "%s: %s", name, text)
		assert.Contains(t, text, c.says, name)
		assert.Contains(t, text, "passes for 32 of 32 victims", name)
		assert.Equal(t, c.want != Exposed, strings.Contains(text, "No attack here"), name)
	}
}

func leadOf(r Report, results ...Result) string {
	r.Results = append(results, outcome(iterative, 32, 32, 1e-5))
	r.Verdicts = []Verdict{r.verdict("s")}
	return strings.Join(r.lead(), "\n")
}

func TestTheMeanFaceCountsWhereCraftedTriesMiss(t *testing.T) {
	text := leadOf(Report{}, outcome(baseline, 2, 10, 1), outcome(craftedProbes, 0, 10, 1), outcome(templateAlone, 0, 10, 0.6))
	assert.Contains(t, text, "Verdict: too easy to guess.\nWith a device's key, the one guess of baseline passes 20.0% of accounts")
}

func TestMoreVictimsAreNotAdvisedWhereThereAreNone(t *testing.T) {
	assert.Contains(t, leadOf(Report{VictimPeople: 10}, outcome(craftedProbes, 0, 10, 1), outcome(templateAlone, 0, 10, 0.006)), "unclear: add people")
}

func TestThePositionsIncludeEveryTryOfALifetime(t *testing.T) {
	r := Report{Results: []Result{outcome(craftedProbes, 0, 200, 1), outcome(craftedProbes, 60, 200, 1, func(r *Result) { r.Tries = 100 })}}
	rows := r.positionTable("s").Rows
	require.Len(t, rows, 2)
	assert.Equal(t, []string{"a device's key, and 100 tries over time", "some pass", "30.0%"}, rows[0][:3])
}

func TestAPolicySetsTheThresholdThatIsAttacked(t *testing.T) {
	slow.Skip(t)
	embeddings, identities := generated(32, 200, 4)
	attack := func(minScore float64) *Report {
		policy := &eval.Policy{Dim: 32, Scheme: schemes(t, "sign:k=512")[0], MinScore: minScore}
		r, err := Run(t.Context(), embeddings, identities, nil, Options{Victims: MinVictims, Policy: policy})
		require.NoError(t, err)
		assert.Equal(t, map[string]float64{"sign:k=512,proj=hadamard": minScore}, r.MinScores)
		return r
	}
	loose, strict := attack(0.67), attack(0.9)
	assert.Equal(t, Guessable, loose.Verdicts[0].Level)
	assert.Equal(t, SomePass, loose.result(t, "crafted-probes ×10").Finding)
	assert.InDelta(t, 0.51, loose.MinCosine, 0.05, "cos(0.33π)")
	assert.Equal(t, RejectsOwners, strict.Verdicts[0].Level)
	assert.Contains(t, strict.lead(), "This threshold rejects the owner's own next sample for 10 of 10 victims.")
	assert.NotContains(t, strings.Join(loose.lead(), " "), "owner")
	assert.Equal(t, NoFault, attack(0.76).Verdicts[0].Level)
	assert.InDelta(t, 0.95, strict.MinCosine, 0.02, "cos(0.1π), although no pair of strangers comes near")

	_, err := Run(t.Context(), embeddings, identities, schemes(t, "grp"), Options{Policy: loose.Policy})
	require.ErrorContains(t, err, "names its own scheme")
}
