package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/embedfile"
	"github.com/faceveil/faceveil/protocol"
)

const (
	maxCredentialFile = 64 << 10
	// maxSampleFile leaves room for whatever a face model's output holds besides the embedding.
	maxSampleFile = 16 << 20
)

// checkSampleSize refuses a whole data set before it is read into memory.
func checkSampleSize(path string) error {
	info, err := os.Stat(path)
	if path == "-" {
		info, err = os.Stdin.Stat()
	}
	if err == nil && info.Size() > maxSampleFile {
		return fmt.Errorf("%s is larger than %d MiB, and a sign-in takes one embedding", path, maxSampleFile>>20)
	}
	return nil // reading it will explain any other fault
}

func newVerifyCommand() *cobra.Command {
	var server remote
	var path, nonce string
	var renew bool
	var reading embedfile.Options
	cmd := &cobra.Command{
		Use:   "verify --credential FILE EMBEDDING",
		Short: "Sign in, and print the token",
		Long: `Sign in with one embedding, and print the token. A refusal exits with status 1.

The server is the one in the credential file, unless --server says that it has moved.

With --renew, if the server offers it, the embedding is then enrolled under a new key that replaces the file.
A renewal that fails leaves the sign-in good. Its key may wait in a .pending file beside the credential: keep it.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			credential, err := readCredentialFile(path)
			if err != nil {
				return err
			}
			if renew && !credential.replaceable() {
				return errors.New("--renew needs --credential to name a file that it can replace")
			}
			if err := checkSampleSize(args[0]); err != nil {
				return err
			}
			profile, _ := core.ParseProfile(credential.Profile) // reading the credential has checked it
			reading.Expected = profile.Dim
			embeddings, _, err := readSamples(reading, args[0], credential.Model())
			if err != nil {
				return err
			}
			if len(embeddings) != 1 {
				return fmt.Errorf("%s holds %d embeddings, and a sign-in takes one", args[0], len(embeddings))
			}
			server.URL = cmp.Or(server.URL, credential.Server)
			reply, err := credential.signIn(cmd.Context(), server.device(), embeddings[0], nonce)
			if refusal, ok := errors.AsType[*protocol.Error](err); ok && refusal.RetryAfter > 0 {
				err = fmt.Errorf("%w\nhint: try again in %d s", err, refusal.RetryAfter)
			} else if ok && refusal.Code == protocol.CodeWrongOrigin {
				err = fmt.Errorf("%w\nhint: the server needs --origin %s, where this credential was enrolled", err, credential.Origin)
			}
			if err != nil {
				return markRefusal(err)
			}
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), reply.Token); err != nil {
				return err
			}
			if renew && reply.Renewal != nil && credential.stuck == nil {
				err := credential.renew(cmd.Context(), server.device(), reply.Renewal, embeddings)
				switch {
				case err == nil:
					cmd.PrintErrln("faceveil: renewed; the credential is now", credential.ID())
					reply.Reenroll = false
				case errors.Is(err, client.ErrNoRenewal):
					cmd.PrintErrln("faceveil: not renewed: the server prefers another model or scheme; enrol again to move to it")
				default:
					cmd.PrintErrln("faceveil: signed in, but the renewal did not finish:", err)
				}
			}
			if credential.stuck != nil {
				cmd.PrintErrln("faceveil:", credential.stuck)
			}
			if reply.Reenroll {
				cmd.PrintErrln("faceveil: this credential has had many failures and will soon be disabled; enrol again")
			}
			return nil
		},
	}
	server.addFlags(cmd, false)
	addReadingFlags(cmd, &reading)
	cmd.Flags().StringVar(&path, "credential", "", "the `FILE` that faceveil enroll made")
	cmd.Flags().StringVar(&nonce, "nonce", "", "the application's `NONCE`, which comes back in the token")
	cmd.Flags().BoolVar(&renew, "renew", false, "replace the credential if the server offers to renew it")
	cobra.CheckErr(cmd.MarkFlagRequired("credential"))
	return cmd
}
