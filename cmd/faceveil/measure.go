package main

import (
	"errors"
	"math/rand/v2"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/embedfile"
	"github.com/faceveil/faceveil/eval"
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

func (in *labeledInput) read(embeddingsPath string) (embeddings [][]float32, identities []string, err error) {
	return embedfile.ReadLabeled(embeddingsPath, in.labels)
}

// groupedInput adds the flag of the commands that give rates by group.
type groupedInput struct {
	labeledInput
	groups string
}

func (in *groupedInput) addFlags(cmd *cobra.Command) {
	in.labeledInput.addFlags(cmd)
	cmd.Flags().StringVar(&in.groups, "groups", "", "a CSV `FILE` with a header and one line a person: the identity, then attributes such as sex")
}

func (in *groupedInput) dataset(embeddingsPath string) (*eval.Dataset, error) {
	if in.groups == "-" && (embeddingsPath == "-" || in.labels == "-") {
		return nil, errors.New("only one file can come from standard input")
	}
	embeddings, identities, err := in.read(embeddingsPath)
	if err != nil {
		return nil, err
	}
	data, err := eval.NewDataset(embeddings, identities)
	if err != nil || in.groups == "" {
		return data, err
	}
	members, err := embedfile.ReadGroups(in.groups, identities)
	if err != nil {
		return nil, err
	}
	return data.WithGroups(members)
}
