package server

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/faceveil/faceveil/core"
)

// Policy is a profile that the server accepts, with the threshold that a sign-in must reach. The threshold is
// stored nowhere, so changing it affects existing credentials at once.
type Policy struct {
	Model string `json:"model"`
	Dim   int    `json:"dim"`
	// Scheme is in the form of core.ParseScheme. Empty means the default.
	Scheme string `json:"scheme,omitempty"`
	// MinCosine is the model's threshold on plain embeddings, and MinScore one on templates. Set exactly one.
	MinCosine float64 `json:"minCosine,omitempty"`
	MinScore  float64 `json:"minScore,omitempty"`
	// LinkCosine is the least cosine at which a device takes two samples for one person's when it enrols.
	// Zero means the one that follows from the threshold, and -1 lets any samples enrol together.
	LinkCosine float64 `json:"linkCosine,omitempty"`
	// SignInOnly keeps existing credentials working, and refuses new enrolments.
	SignInOnly bool `json:"signInOnly,omitempty"`
	// RenewTo names the model that replaces this one. While a policy for it is open to enrolment, a sign-in
	// offers to renew the credential under that.
	RenewTo string `json:"renewTo,omitempty"`
	// Note is free text, such as how the threshold was measured.
	Note string `json:"note,omitempty"`
}

// ParsePolicy reads and checks a policy in JSON.
func ParsePolicy(data []byte) (Policy, error) {
	var policy Policy
	if err := decodeJSON(data, &policy); err != nil {
		return Policy{}, err
	}
	if _, _, err := policy.Resolve(); err != nil {
		return Policy{}, err
	}
	return policy, nil
}

// Resolve checks the policy, and returns its profile and the least score that passes.
func (p Policy) Resolve() (profile core.Profile, minScore float64, err error) {
	if p.Model == "" {
		return core.Profile{}, 0, errors.New("a policy needs a model: the name of what makes the embeddings")
	}
	profile = core.Profile{Model: p.Model, Dim: p.Dim}
	if p.Scheme != "" {
		if profile.Scheme, err = core.ParseScheme(p.Scheme); err != nil {
			return core.Profile{}, 0, err
		}
	}
	if profile.Scheme.Baseline() {
		return core.Profile{}, 0, fmt.Errorf("scheme %s is a baseline for measurements, and unsafe to serve", profile.Scheme.Name())
	}
	if profile, err = profile.Resolve(); err != nil {
		return core.Profile{}, 0, err
	}
	if (p.MinCosine == 0) == (p.MinScore == 0) {
		return core.Profile{}, 0, errors.New("a policy needs exactly one of minCosine and minScore, above zero")
	}
	if !(p.LinkCosine >= -1 && p.LinkCosine < 1) {
		return core.Profile{}, 0, errors.New("linkCosine must be at least -1 and below 1")
	}
	minScore = p.MinScore
	if p.MinCosine != 0 {
		if minScore, err = profile.ScoreForCosine(p.MinCosine); err != nil {
			return core.Profile{}, 0, err
		}
	}
	if err := cmp.Or(profile.CheckThreshold(minScore), checkKnownModel(profile, minScore)); err != nil {
		return core.Profile{}, 0, err
	}
	return profile, minScore, nil
}
