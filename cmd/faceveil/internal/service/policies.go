package service

import (
	"github.com/faceveil/faceveil/internal/textfile"
	"github.com/faceveil/faceveil/server"
)

const maxPolicyFile = 1 << 20

// LoadPolicies reads policy files. The model of a built-in policy stands for that policy, and no name for all of them.
func LoadPolicies(names []string) ([]server.Policy, error) {
	return server.SelectPolicies(names, func(path string) (server.Policy, error) {
		return textfile.Parse(path, maxPolicyFile, server.ParsePolicy)
	})
}
