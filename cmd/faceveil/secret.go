package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/internal/settings"
	"github.com/faceveil/faceveil/server"
)

func newSecretCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "secret",
		Short: "Print a new value for " + settings.Secret + " or " + settings.AdminToken,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), server.GenerateSecret().Text())
			return err
		},
	}
}
