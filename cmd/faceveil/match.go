package main

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/cmd/faceveil/internal/templatefile"
)

func newMatchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "match A B",
		Short: "Print the score of two templates",
		Long: `Print the score of two template files: the share of equal symbols, from 0 to 1.

Files with several templates give one score a line: line against line, or a
single template against each of the others. Templates under different keys
score at chance, which is 0.5 for the default scheme.`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "-" && args[1] == "-" {
				return errors.New("only one of the files can be standard input")
			}
			scores, err := templatefile.Match(args[0], args[1])
			if err != nil {
				return err
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			for _, score := range scores {
				fmt.Fprintf(out, "%.6f\n", score)
			}
			return out.Flush()
		},
	}
}
