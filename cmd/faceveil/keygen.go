package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/cmd/faceveil/internal/secretfile"
	"github.com/faceveil/faceveil/core"
)

func newKeygenCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "keygen -o FILE",
		Short: "Make a key for protect",
		Long: `Make a key for protect. An existing file is never overwritten. Only you can read the new one,
except on Windows, where it takes its folder's permissions.

Use one key for one person at one service, and keep it apart from the templates:
a key and a template together give the embedding away.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			line := core.GenerateKey().Text() + "\n"
			if output == "-" {
				_, err := fmt.Fprint(cmd.OutOrStdout(), line)
				return err
			}
			return secretfile.Create(output, []byte(line))
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the key `FILE` to create, or - to print the key")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}
