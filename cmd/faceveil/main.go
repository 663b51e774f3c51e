// Command faceveil serves, enrols and verifies protected face templates, and measures and attacks the schemes.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

const (
	exitRefused = 1
	exitError   = 2
)

// refusedError marks a "no" from the server, which scripts tell from a failure by the exit status.
type refusedError struct{ error }

func (e refusedError) Unwrap() error { return e.error }

func main() {
	root := &cobra.Command{
		Use:           "faceveil",
		Short:         "Face sign-in in which no face reaches the server",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nhint: see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		newKeygenCommand(), newProtectCommand(), newMatchCommand(), newFingerprintCommand(),
		newEvalCommand(), newCalibrateCommand(), newAttackCommand(),
		newServeCommand(), newSecretCommand(), newGrantCommand(), newEnrollCommand(), newVerifyCommand(),
		newCredentialsCommand(), newRevokeCommand(), newEraseCommand(), newVersionCommand(),
		newSecretsCommand(), newResealCommand(), newExportCommand(), newImportCommand(), newRestoreCommand(),
	)
	if err := root.ExecuteContext(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "faceveil:", err)
		if errors.As(err, new(refusedError)) {
			os.Exit(exitRefused)
		}
		os.Exit(exitError)
	}
}
