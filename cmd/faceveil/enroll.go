package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/cmd/faceveil/internal/secretfile"
	"github.com/faceveil/faceveil/embedfile"
)

func newEnrollCommand() *cobra.Command {
	var server remote
	var enrollment client.Enrollment
	var path string
	var reading embedfile.Options
	cmd := &cobra.Command{
		Use:   "enroll --server URL --grant G --credential FILE EMBEDDINGS",
		Short: "Enrol one person, and print the credential's id",
		Long: `Enrol one person from all the rows of EMBEDDINGS, and print the credential's id.

The credential file holds a new key and nothing of the face. Only you can read it, and an existing one is never overwritten.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if path == "-" {
				return errors.New("--credential must name a file to create")
			}
			reading.Expected, _ = server.device().Dim(cmd.Context(), enrollment.Model) // enrolling will report a server that fails
			if enrollment.Embeddings, enrollment.Model, err = readSamples(reading, args[0], enrollment.Model); err != nil {
				return err
			}
			saved := false
			enrollment.Grant = strings.TrimSpace(enrollment.Grant)
			enrollment.Save = func(credential *client.Credential) error {
				err := secretfile.Create(path, credential.Bytes())
				saved = err == nil
				return err
			}
			credential, err := server.device().Enroll(cmd.Context(), enrollment)
			switch {
			case errors.Is(err, client.ErrUnconfirmed):
				return fmt.Errorf("%w\nhint: %s was kept; `faceveil verify` will tell whether it works", err, path)
			case err != nil && saved:
				return markRefusal(errors.Join(err, os.Remove(path)))
			case err != nil:
				return markRefusal(err)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), credential.ID())
			return err
		},
	}
	server.addFlags(cmd, true)
	addReadingFlags(cmd, &reading)
	flags := cmd.Flags()
	flags.StringVar(&enrollment.Grant, "grant", "", "the `GRANT` that faceveil grant printed")
	flags.StringVar(&path, "credential", "", "the credential `FILE` to create")
	flags.StringVar(&enrollment.Model, "model", "", "the model's `NAME`, if the server knows several of this length, and the file does not name it")
	flags.StringVar(&enrollment.Label, "label", "", "a `NAME` for this device in the user's list")
	flags.StringVar(&enrollment.Replaces, "replaces", "", "the `ID` of the user's earlier credential, to revoke")
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("grant"), cmd.MarkFlagRequired("credential")))
	return cmd
}

// readSamples refuses a file that names another model than the wanted one, if any. Under another model's threshold
// owners are refused, or strangers pass.
func readSamples(reading embedfile.Options, path, wanted string) (embeddings [][]float32, model string, err error) {
	file, err := reading.Read(path, maxSampleFile/4)
	if errors.Is(err, embedfile.ErrTooLarge) {
		return nil, "", fmt.Errorf("the embeddings take more than %d MiB, which is no one person's samples", maxSampleFile>>20)
	}
	if err == nil && file.Model != "" && wanted != "" && file.Model != wanted {
		return nil, "", fmt.Errorf("the embeddings are from the model %.40q, and %q is wanted\nhint: faceveil-embed takes --model", file.Model, wanted)
	}
	return file.Embeddings, cmp.Or(file.Model, wanted), err
}
