package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/core"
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
	asJSON      bool
	reportPath  string
}

func (c *comparison) addFlags(cmd *cobra.Command, usualScheme string) {
	cmd.Flags().StringArrayVar(&c.schemeTexts, "scheme", []string{usualScheme}, schemeUsage+", or all; repeatable")
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "print JSON, with rates as fractions")
	cmd.Flags().StringVar(&c.reportPath, "report", "", "also write a report with plots to `FILE.html`")
}

// prepare returns the schemes, and refuses a report's path before the work is done.
func (c *comparison) prepare() (schemes []core.Scheme, err error) {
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

func (c *comparison) write(w io.Writer, found findings) (err error) {
	if c.asJSON {
		err = writeJSON(w, found)
	} else {
		err = found.WriteText(w)
	}
	if err != nil || c.reportPath == "" {
		return err
	}
	return report.Save(c.reportPath, found.WriteHTML)
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
