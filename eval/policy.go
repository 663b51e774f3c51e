package eval

import (
	"fmt"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/eval/report"
)

// Policy is a server's policy, as its Resolve method gives it.
type Policy struct {
	Name     string      `json:"name"` // of its file, or of a built-in one
	Model    string      `json:"model"`
	Dim      int         `json:"dim"`
	Scheme   core.Scheme `json:"scheme"`
	MinScore float64     `json:"minScore"`
}

// Check refuses embeddings that cannot be of the policy's model.
func (p *Policy) Check(dim int) error {
	if p.Dim != dim {
		return fmt.Errorf("the policy is for %s, whose embeddings have %d values, and these have %d", p.Model, p.Dim, dim)
	}
	return core.Profile{Dim: dim, Scheme: p.Scheme}.CheckThreshold(p.MinScore)
}

// String is a sentence for a report.
func (p *Policy) String() string {
	return fmt.Sprintf("Policy: %s, for the model %s, with %s and a minScore of %.4f.", report.Printable(p.Name), p.Model, p.Scheme, p.MinScore)
}

// PolicyResult is the errors at a policy's threshold, which serves all keys.
type PolicyResult struct {
	Policy
	Errors
}

func (p *PolicyResult) finding() string {
	return fmt.Sprintf("This policy rejects %s of genuine sign-ins (95%% interval: %s), and has an FMR of %s (%s).",
		report.Percent(p.FNMR.Rate, 2), p.FNMR.Percent(2), scientific(p.FMR.Rate), p.FMR.scientific())
}

// warning spells out an FMR that a reader would otherwise have to find in an exponent.
func (p *PolicyResult) warning() []string {
	if p.FMR.Rate <= 0.01 {
		return nil
	}
	return []string{fmt.Sprintf("Warning: this policy lets in %s of strangers. Check that it is for the model of these embeddings.", report.Percent(p.FMR.Rate, 1))}
}
