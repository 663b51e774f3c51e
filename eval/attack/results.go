package attack

import "github.com/faceveil/faceveil/eval"

// Report is everything that [Run] measured. Rates are fractions.
type Report struct {
	// Verdicts has one for each scheme, in the order in which they were given.
	Verdicts []Verdict    `json:"verdicts"`
	Input    eval.Input   `json:"input"`
	Policy   *eval.Policy `json:"policy,omitempty"`

	Dim int `json:"dim"`
	// KnownPeople are those whose embeddings the attacker has. None of them is among the VictimPeople.
	KnownPeople  int `json:"knownPeople"`
	VictimPeople int `json:"victimPeople"`
	// RealSignIns is, for each number of sign-ins, the share that are real samples. The rest are simulated.
	RealSignIns map[int]float64 `json:"realSignIns"`
	// FMR is the false match rate at the thresholds. It exceeds the one asked for if there are too few pairs.
	// Under a policy it is measured between single samples, and may be 0.
	FMR       float64            `json:"fmr"`
	MinCosine float64            `json:"minCosine"`
	MinScores map[string]float64 `json:"minScores"`
	Seed      uint64             `json:"seed"`
	// OwnersRejected is, for each scheme, the share of victims whose own next sample fails. Pairs counts the victims.
	OwnersRejected map[string]eval.Estimate `json:"ownersRejected"`

	Results   []Result    `json:"results"`
	Links     []Link      `json:"links"`
	Claims    []Claim     `json:"claims"`
	Structure []Structure `json:"structure,omitempty"`
	Distances []Distances `json:"-"`
}

// Result is how well one attack recovers embeddings under one scheme.
type Result struct {
	Scheme  string   `json:"scheme"`
	Attack  string   `json:"attack"`
	Knows   []string `json:"knows"`
	SignIns int      `json:"signIns,omitempty"`
	Tries   int      `json:"tries,omitempty"`
	Victims int      `json:"victims"`
	Finding Finding  `json:"finding"`
	// RecoveredCosine is the mean cosine between the estimate and the enrolled embedding.
	RecoveredCosine float64 `json:"recoveredCosine"`
	// SuccessRate is the share of victims for whom the estimate passes, even after they enrol with a new key.
	SuccessRate     float64       `json:"successRate"`
	SuccessInterval eval.Interval `json:"successInterval"`
	// BaselineCosine and BaselineSuccessRate are the baseline's figures on the same victims.
	BaselineCosine      float64 `json:"baselineCosine"`
	BaselineSuccessRate float64 `json:"baselineSuccessRate"`
	// Margin is half the 95% confidence interval of RecoveredCosine minus BaselineCosine.
	Margin float64 `json:"margin"`
	// BeatsBaseline is the verdict of a one-sided paired t-test on that difference, at [Significance].
	BeatsBaseline bool `json:"beatsBaseline"`
	// PValue is the chance that estimates would resemble their own victims this much if they were dealt out at
	// random. It also detects an estimate that says something about its victim, yet is worse than the baseline.
	PValue float64 `json:"pValue"`
	// Leaks says that PValue is at most [Significance].
	Leaks bool `json:"leaks"`
}

// Link is how well one attack tells which two credentials belong to one person.
type Link struct {
	Scheme  string   `json:"scheme"`
	Attack  string   `json:"attack"`
	Knows   []string `json:"knows"`
	Victims int      `json:"victims"`
	Finding Finding  `json:"finding"`
	// AUC is the chance that the right credential ranks above a wrong one. Guessing gives 0.5.
	AUC float64 `json:"auc"`
	// SuccessRate is the share of victims whose other credential ranks first. Guessing gives 1/Victims.
	SuccessRate     float64       `json:"successRate"`
	SuccessInterval eval.Interval `json:"successInterval"`
	PValue          float64       `json:"pValue"`
	Leaks           bool          `json:"leaks"`
}

// Claim is a paper's estimate of the tries that an attack needs, beside a count.
type Claim struct {
	Scheme   string `json:"scheme"`
	Analysis string `json:"analysis"`
	Formula  string `json:"formula"`
	// ClaimedBits is the base-2 logarithm of the formula's value.
	ClaimedBits float64 `json:"claimedBits"`
	Tried       string  `json:"tried"`
	Count
}

// Count is how many tries were made, and how many of them passed.
type Count struct {
	Tries  int `json:"tries"`
	Passes int `json:"passes"`
}

// Structure is how much of the mask a keyless server learns from the Hadamard structure.
type Structure struct {
	Scheme string `json:"scheme"`
	// OrderKnown marks the control, in which the attacker is told the keyed order of positions.
	OrderKnown bool `json:"orderKnown"`
	SignIns    int  `json:"signIns"`
	Victims    int  `json:"victims"`
	// MaskShare is the share of pairs of mask bits for which it tells whether they are equal. Guessing gives
	// about 0.51, since the better of an answer and its opposite counts.
	MaskShare float64 `json:"maskShare"`
}

// Distances sets plain against protected distance, under one key.
type Distances struct {
	Scheme            string
	Genuine, Impostor Points
}

// Points holds, for some pairs, the Euclidean distance at unit length, and one minus the score.
type Points struct{ Plain, Protected []float64 }
