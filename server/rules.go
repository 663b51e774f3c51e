package server

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/protocol"
)

// rule is a policy that has been checked and resolved.
type rule struct {
	profile  core.Profile
	minScore float64
	renewTo  string
	offer    protocol.OfferedProfile
	// better are the open profiles to which a sign-in may move a credential of this one, the best first.
	better []protocol.OfferedProfile
}

type policySet struct {
	// open and signInOnly are in order of preference.
	open, signInOnly []protocol.OfferedProfile
	// rules is keyed by the profile's text form.
	rules map[string]*rule
}

func newPolicySet(policies []Policy) (policySet, error) {
	if len(policies) == 0 {
		return policySet{}, errors.New("no policy is configured: `faceveil calibrate` measures one on your embeddings, " +
			`or write {"model": NAME, "dim": LENGTH, "minCosine": THRESHOLD} with your model's own threshold`)
	}
	set := policySet{open: []protocol.OfferedProfile{}, rules: map[string]*rule{}}
	for i, policy := range policies {
		profile, minScore, err := policy.Resolve()
		if err != nil {
			return policySet{}, fmt.Errorf("policy %d: %w", i+1, err)
		}
		name := profile.String()
		if _, repeated := set.rules[name]; repeated {
			return policySet{}, fmt.Errorf("policy %d repeats the profile %s", i+1, name)
		}
		if renewsInACircle(policies, policy) {
			return policySet{}, fmt.Errorf("policy %d: renewTo leads back to the model %s", i+1, policy.Model)
		}
		offer := protocol.OfferedProfile{
			Profile: name, Model: profile.Model, Dim: profile.Dim, SignInOnly: policy.SignInOnly,
			LinkCosine: cmp.Or(policy.LinkCosine, profile.LinkCosine(minScore)),
		}
		set.rules[name] = &rule{profile: profile, minScore: minScore, renewTo: policy.RenewTo, offer: offer}
		if policy.SignInOnly {
			set.signInOnly = append(set.signInOnly, offer)
		} else {
			set.open = append(set.open, offer)
		}
	}
	for _, r := range set.rules {
		r.better = set.betterThan(r)
	}
	return set, nil
}

// renewsInACircle finds what would renew a credential at every sign-in, and so lift the cap on its lifetime failures.
func renewsInACircle(policies []Policy, start Policy) bool {
	reached := map[string]bool{start.RenewTo: true}
	for range policies {
		for _, policy := range policies {
			if reached[policy.Model] {
				reached[policy.RenewTo] = true
			}
		}
	}
	return reached[start.Model]
}

func (set policySet) betterThan(r *rule) []protocol.OfferedProfile {
	var otherModel, sameModel []protocol.OfferedProfile
	passed := false
	for _, offer := range set.open {
		passed = passed || offer == r.offer
		switch {
		case r.profile.CheckRenewal(set.rules[offer.Profile].profile, offer.Model) != nil: // no device would take it
		case offer.Model == r.renewTo:
			otherModel = append(otherModel, offer)
		case !passed && offer.Model == r.profile.Model && offer.Dim == r.profile.Dim:
			sameModel = append(sameModel, offer)
		}
	}
	return slices.Concat(otherModel, sameModel)
}

// parseTemplate reads a binary template that must have the rule's profile.
func (r *rule) parseTemplate(data []byte) (template core.Template, _ error) {
	if err := template.UnmarshalBinary(data); err != nil {
		return core.Template{}, refuse(protocol.CodeBadTemplate, err.Error())
	}
	if template.Profile() != r.profile {
		return core.Template{}, refuse(protocol.CodeBadTemplate, "the template does not have the profile "+r.profile.String())
	}
	return template, nil
}
