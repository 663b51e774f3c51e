package server

import (
	"embed"
	"fmt"
	"slices"
)

//go:embed policies
var builtinFiles embed.FS

var (
	// faceModels are in order of preference.
	faceModels = []string{"sface", "face-api"}
	// builtinModels adds the vectors of package fingerprint, which a server takes only when told to.
	builtinModels = append(slices.Clone(faceModels), "fingerprint")
)

// BuiltinPolicies returns the calibrated policies of the face models that faceveil ships with, the preferred one
// first. A model that another replaces is for sign-in only.
func BuiltinPolicies() ([]Policy, error) {
	policies, err := SelectPolicies(faceModels, nil)
	for i := range policies {
		policies[i].SignInOnly = policies[i].RenewTo != ""
	}
	return policies, err
}

// SelectPolicies turns the entries of a setting into policies. The model of a built-in policy stands for that
// policy, open to enrolment, and any other entry is given to read. No entry at all stands for BuiltinPolicies.
func SelectPolicies(entries []string, read func(entry string) (Policy, error)) ([]Policy, error) {
	if len(entries) == 0 {
		return BuiltinPolicies()
	}
	policies := make([]Policy, len(entries))
	for i, entry := range entries {
		source := read
		if slices.Contains(builtinModels, entry) {
			source = readBuiltin
		}
		var err error
		if policies[i], err = source(entry); err != nil {
			return nil, fmt.Errorf("policy %d: %w", i+1, err)
		}
	}
	return policies, nil
}

func readBuiltin(model string) (Policy, error) {
	data, err := builtinFiles.ReadFile("policies/" + model + ".json")
	if err != nil {
		return Policy{}, err
	}
	return ParsePolicy(data)
}
