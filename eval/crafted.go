package eval

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/eval/internal/craft"
	"github.com/faceveil/faceveil/protocol"
)

const (
	// craftedTries is what a server allows before it disables a credential.
	craftedTries = protocol.MaxFailuresInARow
	// maxKnown and maxKnownSamples bound what a guesser studies.
	maxKnown, maxKnownSamples = 3000, 10
)

// CraftedShare returns the share of the victims' accounts that ten crafted tries pass at minScore. The guesser has
// each victim's key and the faces of the known people, who should be others.
//
// Victims are those with at least options.Enroll samples. Each of options.Keys rounds has another key and enrols the
// next run of samples, so four rounds cover every choice of three among four.
func CraftedShare(ctx context.Context, known, victims *Dataset, profile core.Profile, minScore float64, options Options) (float64, error) {
	options, err := options.resolve()
	switch {
	case err != nil:
		return 0, err
	case known.Dim() != profile.Dim || victims.Dim() != profile.Dim:
		return 0, fmt.Errorf("the profile is for %d values, but the known people have %d and the victims %d", profile.Dim, known.Dim(), victims.Dim())
	case canEnrol(victims.people, options.Enroll) == 0:
		return 0, fmt.Errorf("no victim has %d samples to enrol", options.Enroll)
	}
	g := &guessing{profile: profile, options: options}
	ids := make([]int, len(victims.people))
	for person := range ids {
		ids[person] = person
	}
	for round := range options.Keys {
		g.raids = append(g.raids, raid{known: known.people, victims: victims.people, ids: ids, round: round})
	}
	accounts, err := g.bestScores(ctx, minScore)
	if err != nil {
		return 0, err
	}
	return passedFrom(accounts, minScore).Rate, nil
}

// guessing is crafted tries on many accounts.
type guessing struct {
	profile core.Profile
	options Options
	raids   []raid
}

// raid is one guesser against some victims, under one key.
type raid struct {
	known, victims [][][]float32
	ids            []int // of the victims
	round          int   // which samples the victims enrol

	// The rest is learnt on first use.
	guesser *craft.Guesser
	length  float32 // of a typical sample, which matters with norm=false
	// cosines and scores are of the same pairs, each sorted, and so convert a threshold to a cosine for any scheme.
	cosines, scores []float64
}

// crossGuessing deals the people into folds, and attacks each fold with what the others teach. Small sets are dealt
// many times, so that the result depends little on the seed.
func crossGuessing(data *Dataset, profile core.Profile, options Options) *guessing {
	const mostRounds, facesToStudy = 12, 24_000
	folds := 5
	if len(data.people) > maxKnown {
		folds = 2
	}
	g := &guessing{profile: profile, options: options}
	for round := range max(1, min(mostRounds, facesToStudy/(len(data.people)*(folds-1)))) {
		raids := make([]raid, folds)
		for place, person := range rand.New(rand.NewPCG(options.Seed, uint64(round))).Perm(len(data.people)) {
			for fold := range raids {
				r := &raids[fold]
				if r.round = round; fold == place%folds {
					r.victims, r.ids = append(r.victims, data.people[person]), append(r.ids, person)
				} else {
					r.known = append(r.known, data.people[person])
				}
			}
		}
		g.raids = append(g.raids, raids...)
	}
	return g
}

// account is the best score of the tries on one person in one round.
type account struct {
	person int
	keyScore
}

// bestScores attacks every account with tries that are crafted for minScore.
func (g *guessing) bestScores(ctx context.Context, minScore float64) ([]account, error) {
	scores := make([][]account, len(g.raids))
	err := parallel(ctx, len(g.raids), func(_, index int) error {
		r := &g.raids[index]
		protector, err := core.NewProtector(Key(g.options.Seed, index), g.profile)
		if err == nil && r.guesser == nil {
			err = r.learn(protector, rand.New(rand.NewPCG(^g.options.Seed, uint64(index))))
		}
		if err == nil {
			scores[index], err = r.attack(protector, minScore, g.options.Enroll)
		}
		return err
	})
	return slices.Concat(scores...), err
}

func (r *raid) learn(protector *core.Protector, rng *rand.Rand) error {
	known := r.known[:min(len(r.known), maxKnown)]
	faces, mean := make([][]float32, len(known)), make([]float32, protector.Profile().Dim)
	for i, samples := range known {
		var err error
		if faces[i], err = core.Average(samples[:min(len(samples), maxKnownSamples)]); err != nil {
			return err
		}
		addScaled(mean, 1/float32(len(known)), faces[i])
		r.length += float32(length(samples[0]) / float64(len(known)))
	}
	r.guesser = craft.Learn(faces, mean, 1-length(mean)*length(mean), rng)

	// Blends of two faces cover every likeness from a stranger's up.
	const blends = 256
	for n := range blends {
		face, blend, share := faces[n%len(faces)], make([]float32, len(mean)), float32(n)/blends
		addScaled(blend, share, face)
		addScaled(blend, 1-share, faces[(n+1)%len(faces)])
		pair := r.protect(protector, face, blend)
		if len(pair) == 2 {
			score, _ := core.Match(pair[0], pair[1]) // one protector made both
			cosine := blas32.Implementation().Dsdot(len(face), face, 1, blend, 1) / (length(face) * length(blend))
			r.cosines, r.scores = append(r.cosines, cosine), append(r.scores, score)
		}
	}
	if len(r.scores) == 0 {
		return errors.New("the scheme cannot protect vectors of the known people's length")
	}
	slices.Sort(r.cosines)
	slices.Sort(r.scores)
	return nil
}

// protect scales vectors to the length of a sample. It leaves out those that a device could not send, such as zeros.
func (r *raid) protect(protector *core.Protector, vectors ...[]float32) (templates []core.Template) {
	for _, v := range vectors {
		scaled := make([]float32, len(v))
		addScaled(scaled, r.length/float32(length(v)), v)
		if template, err := protector.Protect(scaled); err == nil {
			templates = append(templates, template)
		}
	}
	return templates
}

func (r *raid) attack(protector *core.Protector, minScore float64, enroll int) (scores []account, err error) {
	rank, _ := slices.BinarySearch(r.scores, minScore)
	probes := r.protect(protector, r.guesser.Probes(r.cosines[min(rank, len(r.cosines)-1)], craftedTries)...)
	chosen := make([][]float32, enroll)
	for victim, samples := range r.victims {
		if len(samples) < enroll {
			continue
		}
		for i := range chosen {
			chosen[i] = samples[(r.round+i)%len(samples)]
		}
		enrolled, err := protector.Enroll(chosen)
		if err != nil {
			return nil, err
		}
		best := 0.0
		for _, probe := range probes {
			score, _ := core.Match(enrolled, probe) // one protector made both
			best = max(best, score)
		}
		scores = append(scores, account{r.ids[victim], keyScore{r.round, best}})
	}
	return scores, nil
}

func addScaled(sum []float32, weight float32, v []float32) {
	blas32.Implementation().Saxpy(len(v), weight, v, 1, sum, 1)
}

// passedFrom returns the share of accounts whose score reaches a threshold. Every round attacks the same people,
// under other keys.
func passedFrom(accounts []account, threshold float64) *Estimate {
	var people, rounds int
	for _, a := range accounts {
		people, rounds = max(people, a.person+1), max(rounds, a.round+1)
	}
	attacked := exposure{pairs: make([]float64, people), sides: 1, units: float64(len(accounts) / rounds)}
	passes, byRound := make([]int64, people), make([]float64, rounds)
	for _, a := range accounts {
		if attacked.pairs[a.person] = 1; a.score >= threshold {
			passes[a.person]++
			byRound[a.round]++
		}
	}
	share := attacked.estimate(func(person int) int64 { return passes[person] }, column(byRound, func(n float64) float64 { return n / attacked.units }))
	share.Rate = floats.Sum(byRound) / float64(len(accounts)) // exactly, since it is held to a limit
	return share
}
