package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/cmd/faceveil/internal/service"
	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/eval"
	"github.com/faceveil/faceveil/eval/report"
)

// refuseZero checks numeric flags whose 0 the packages' options would take for "use the default".
func refuseZero(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Lookup(name).Value.String() == "0" {
			return fmt.Errorf("--%s must be above 0", name)
		}
	}
	return nil
}

// comparison is the flags of a command that sets schemes side by side: which ones, and how to present the findings.
type comparison struct {
	schemeTexts []string
	policyNames []string
	asJSON      bool
	reportPath  string
}

func (c *comparison) addFlags(cmd *cobra.Command, usualScheme string) {
	cmd.Flags().StringArrayVar(&c.schemeTexts, "scheme", []string{usualScheme}, schemeUsage+", or all; repeatable")
	cmd.Flags().StringArrayVar(&c.policyNames, "policy", nil, "use the scheme and threshold of a policy: a `FILE`, or the name of a built-in one")
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "print JSON, with rates as fractions")
	addReportFlag(cmd, &c.reportPath)
}

func addReportFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "report", "", "also write a report with plots to `FILE.html`")
}

// policy returns nil without the flag. Paths are those of the command's other files.
func (c *comparison) policy(paths ...string) (*eval.Policy, error) {
	switch {
	case len(c.policyNames) == 0:
		return nil, nil
	case len(c.policyNames) > 1:
		return nil, errors.New("--policy takes one policy; run the command for each")
	case c.policyNames[0] == "-" && slices.Contains(paths, "-"):
		return nil, errors.New("only one file can come from standard input")
	}
	policies, err := service.LoadPolicies(c.policyNames)
	if err != nil {
		return nil, err
	}
	profile, minScore, err := policies[0].Resolve()
	if err != nil {
		return nil, err
	}
	return &eval.Policy{Name: reportName(c.policyNames[0]), Model: profile.Model, Dim: profile.Dim, Scheme: profile.Scheme, MinScore: minScore}, nil
}

// checkModel refuses a policy for another model than the one that the embeddings' file names. Two models can have one length.
func checkModel(policy *eval.Policy, named string) error {
	if policy != nil && named != "" && named != policy.Model {
		return fmt.Errorf("the embeddings are from the model %.40q, and the policy is for %q", named, policy.Model)
	}
	return nil
}

// prepare returns the schemes, of which a policy replaces the usual one, and refuses a report's path before the work is done.
func (c *comparison) prepare(cmd *cobra.Command) (schemes []core.Scheme, err error) {
	if len(c.policyNames) > 0 && !cmd.Flags().Changed("scheme") {
		c.schemeTexts = nil
	}
	for _, text := range c.schemeTexts {
		names := []string{text}
		if text == "all" {
			names = core.SchemeNames()
		}
		for _, name := range names {
			scheme, err := core.ParseScheme(name)
			if err != nil {
				return nil, err
			}
			schemes = append(schemes, scheme)
		}
	}
	return schemes, report.CheckPath(c.reportPath)
}

type findings interface {
	WriteText(io.Writer) error
	WriteHTML(io.Writer) error
}

func (c *comparison) write(w io.Writer, found findings) error {
	return saveAndPrint(c.reportPath, found.WriteHTML, func() error {
		if c.asJSON {
			return writeJSON(w, found)
		}
		return found.WriteText(w)
	})
}

// saveAndPrint saves the report, if any, first: a pipe that closes early, as into head, ends the process.
func saveAndPrint(reportPath string, writeHTML func(io.Writer) error, printFindings func() error) (err error) {
	if reportPath != "" {
		err = report.Save(reportPath, writeHTML)
	}
	return errors.Join(err, printFindings())
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
