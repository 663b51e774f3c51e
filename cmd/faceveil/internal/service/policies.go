package service

import (
	"io"
	"slices"

	"github.com/faceveil/faceveil/embedfile"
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
		err := embedfile.WithFile(name, func(file io.Reader) error {
			data, err := io.ReadAll(io.LimitReader(embedfile.Text(file), maxPolicyFile))
			if err == nil {
				policies[i], err = server.ParsePolicy(data)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return policies, nil
}
