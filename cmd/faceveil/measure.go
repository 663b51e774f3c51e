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
	labels  string
	reading embedfile.Options
	seed    uint64
	model   string // after read, if the file names one
}

func (in *labeledInput) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&in.labels, "labels", "", "a `FILE` that says whose each row is: text with one line a row, JSON or .npy")
	cmd.Flags().StringVar(&in.reading.Identity, "identity", "", "the name or number of the `COLUMN` that names the person; without --labels, in the embeddings' file")
	cmd.Flags().StringVar(&in.reading.IdentityFolder, "identity-folder", "", "the `NUMBER` of the folder that names the person, where labels are paths: 2 for train/ann/1.jpg")
	addReadingFlags(cmd, &in.reading)
	cmd.Flags().Uint64Var(&in.seed, "seed", 0, "a `NUMBER` that makes the run repeatable (default: random, and printed)")
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		if !cmd.Flags().Changed("seed") {
			in.seed = uint64(rand.Uint32())
		}
	}
}

// expect lets a policy's length settle a doubtful file.
func (in *labeledInput) expect(dim int) { in.reading.Expected = dim }

func (in *labeledInput) read(embeddingsPath string) (embeddings [][]float32, identities []string, err error) {
	if in.labels == "" && in.reading.Identity == "" {
		return nil, nil, errors.New("the labels are missing\nhint: give --labels FILE, or --identity COLUMN if they are in the embeddings' file")
	}
	if embeddingsPath == "-" && in.labels == "-" {
		return nil, nil, errors.New("the embeddings and the labels cannot both come from standard input")
	}
	file, err := in.reading.ReadLabeled(embeddingsPath, in.labels)
	in.model = file.Model
	return file.Embeddings, file.Identities, err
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
