package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/embedfile"
	"github.com/faceveil/faceveil/eval"
	"github.com/faceveil/faceveil/eval/report"
)

// labeledInput is the flags of every command that measures on labelled embeddings.
type labeledInput struct {
	labels string
	seed   uint64
}

func (in *labeledInput) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&in.labels, "labels", "", "a `FILE` with one line a row: the identity, optionally followed by /sample")
	cmd.Flags().Uint64Var(&in.seed, "seed", 0, "a `NUMBER` that makes the run repeatable (default: random, and printed)")
	cobra.CheckErr(cmd.MarkFlagRequired("labels"))
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		if !cmd.Flags().Changed("seed") {
			in.seed = uint64(rand.Uint32())
		}
	}
}

func (in *labeledInput) dataset(embeddingsPath string) (*eval.Dataset, error) {
	embeddings, identities, err := embedfile.ReadLabeled(embeddingsPath, in.labels)
	if err != nil {
		return nil, err
	}
	return eval.NewDataset(embeddings, identities)
}

// refuseZero checks numeric flags whose 0 the packages' options would take for "use the default".
func refuseZero(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Lookup(name).Value.String() == "0" {
			return fmt.Errorf("--%s must be above 0", name)
		}
	}
	return nil
}

// parseSchemes reads repeated --scheme flags, among which "all" stands for every preset.
func parseSchemes(texts []string) (schemes []core.Scheme, err error) {
	for _, text := range texts {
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
	return schemes, nil
}

// findingsOutput is the flags that say how a measurement is presented.
type findingsOutput struct {
	asJSON     bool
	reportPath string
}

type findings interface {
	WriteText(io.Writer) error
	WriteHTML(io.Writer) error
}

func (out *findingsOutput) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&out.asJSON, "json", false, "print JSON, with rates as fractions")
	cmd.Flags().StringVar(&out.reportPath, "report", "", "also write a report with plots to `FILE.html`")
}

func (out *findingsOutput) write(w io.Writer, found findings) (err error) {
	if out.asJSON {
		err = writeJSON(w, found)
	} else {
		err = found.WriteText(w)
	}
	if err != nil || out.reportPath == "" {
		return err
	}
	return report.Save(out.reportPath, found.WriteHTML)
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
