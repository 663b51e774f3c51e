package service

import (
	"slices"

	"github.com/faceveil/faceveil/internal/textfile"
	"github.com/faceveil/faceveil/server"
)

const maxPolicyFile = 1 << 20

// LoadPolicies reads policy files. The model of a built-in policy stands for that policy, and no name for all of them.
func LoadPolicies(names []string) ([]server.Policy, error) {
	builtin, err := server.BuiltinPolicies()
	if err != nil || len(names) == 0 {
		return builtin, err
	}
	policies := make([]server.Policy, len(names))
	for i, name := range names {
		if at := slices.IndexFunc(builtin, func(p server.Policy) bool { return p.Model == name }); at >= 0 {
			policies[i] = builtin[at]
			continue
		}
		if policies[i], err = textfile.Parse(name, maxPolicyFile, server.ParsePolicy); err != nil {
			return nil, err
		}
	}
	return policies, nil
}
