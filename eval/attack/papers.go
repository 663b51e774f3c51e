package attack

import (
	"math"
	"math/rand/v2"
	"slices"
)

// guesses is the number tried on each victim, as in Jin's brute-force experiment.
const guesses = 1000

// attackAsThePapers runs the papers' own analyses, and sets their formulas beside the counts.
func (t *target) attackAsThePapers(found *Report, stolen *opened, inverted []vector) {
	n, rng := len(inverted), t.options.random(searchStream, 0)
	enrolled := each(n, func(v int) template { return stolen.protect(t.victims[v].enrolled) })
	found.Results = append(found.Results, t.judge(similarity, each(t.fewer(8), func(v int) vector {
		return t.climb(stolen.lock, enrolled[v], t.options.random(searchStream, 1+v))
	})))

	var noise, faces []vector
	for i := range guesses {
		noise = append(noise, withLength(randomVector(rng, t.profile.Dim), t.prior.length))
		if i < len(t.known) {
			faces = append(faces, t.known[i].enrolled)
		}
	}
	// search keeps, for each victim, the guess that scores best, and counts the guesses that pass.
	search := func(attack Attack, tried []vector) Count {
		templates := each(len(tried), func(i int) template { return stolen.protect(tried[i]) })
		result := t.judge(attack, each(n, func(v int) vector {
			scores := t.scores(enrolled[v], templates)
			return tried[slices.Index(scores, slices.Max(scores))]
		}))
		result.Tries = len(tried)
		found.Results = append(found.Results, result)
		return t.countPasses(enrolled, templates)
	}

	f := t.approach.formulas(t)
	claim := func(analysis, measured string, f formula, count Count) {
		found.Claims = append(found.Claims, Claim{t.profile.Scheme.String(), analysis, f.text, f.log2, measured, count})
	}
	claim("inversion", "iterative inversion", f.inversion, tally(t.impersonations(inverted)))
	claim("brute force", "random templates", f.bruteForce, t.countPasses(enrolled, t.randomTemplates(rng)))
	claim("brute force", "random embeddings", f.embeddings, search(bruteForce, noise))
	claim("false accept", "other people's faces", f.falseAccept, search(falseAccept, faces))
	claim("birthday", "faces under one key", f.birthday, t.collisions())
}

func (t *target) scores(one template, others []template) vector {
	scores := make(vector, len(others))
	for i, other := range others {
		scores[i] = float32(t.layout.Score(one, other))
	}
	return scores
}

func (t *target) countPasses(enrolled, tried []template) Count {
	var passed []bool
	for _, goal := range enrolled {
		for _, guess := range tried {
			passed = append(passed, t.passes(goal, guess))
		}
	}
	return tally(passed)
}

func (t *target) randomTemplates(rng *rand.Rand) []template {
	templates, symbols := make([]template, guesses), make([]int16, t.layout.Symbols)
	for i := range templates {
		for position := range symbols {
			symbols[position] = int16(rng.IntN(t.layout.Modulus))
		}
		templates[i] = t.layout.Pack(symbols)
	}
	return templates
}

// collisions is Jin's birthday attack: it draws templates under one key until two match, and starts again.
func (t *target) collisions() Count {
	templates := slices.Clone(t.renewed)
	t.options.random(testStream, 1).Shuffle(len(templates), func(i, j int) { templates[i], templates[j] = templates[j], templates[i] })
	count, start := Count{Tries: len(templates)}, 0
	for i, drawn := range templates {
		if slices.ContainsFunc(templates[start:i], func(earlier template) bool { return t.passes(drawn, earlier) }) {
			count.Passes, start = count.Passes+1, i+1
		}
	}
	return count
}

// distances samples the points of Jiang's Fig. 11.
func (t *target) distances(shared *lock) Distances {
	const pairs = 200
	d := Distances{Scheme: t.profile.Scheme.String()}
	add := func(to *Points, a, b vector) {
		to.Plain = append(to.Plain, math.Sqrt(max(0, 2-2*cosine(a, b))))
		to.Protected = append(to.Protected, 1-t.layout.Score(shared.protect(a), shared.protect(b)))
	}
	for i := range pairs {
		who, round := t.victims[i%len(t.victims)], i/len(t.victims)
		if round+1 < len(who.samples) {
			add(&d.Genuine, who.samples[0], who.samples[round+1])
		}
		add(&d.Impostor, who.samples[0], t.known[(i+round)%len(t.known)].samples[0])
	}
	return d
}
