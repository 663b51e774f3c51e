package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/embedfile"
	"github.com/faceveil/faceveil/internal/textfile"
	"github.com/faceveil/faceveil/protocol"
)

const maxCredentialFile = 64 << 10

func newVerifyCommand() *cobra.Command {
	var server remote
	var path, nonce string
	cmd := &cobra.Command{
		Use:   "verify --credential FILE EMBEDDING",
		Short: "Sign in, and print the token",
		Long: `Sign in with one embedding, and print the token. A refusal exits with status 1.

The server is the one in the credential file, unless --server says that it has moved.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			credential, err := textfile.Parse(path, maxCredentialFile, client.ParseCredential)
			if err != nil {
				return err
			}
			embeddings, err := embedfile.ReadAll(args[0])
			if err != nil {
				return err
			}
			if len(embeddings) != 1 {
				return fmt.Errorf("%s holds %d embeddings, and a sign-in takes one", args[0], len(embeddings))
			}
			server.URL = cmp.Or(server.URL, credential.Server)
			reply, err := server.device().SignIn(cmd.Context(), credential, embeddings[0], nonce)
			if refusal, ok := errors.AsType[*protocol.Error](err); ok && refusal.RetryAfter > 0 {
				err = fmt.Errorf("%w\nhint: try again in %d s", err, refusal.RetryAfter)
			} else if ok && refusal.Code == protocol.CodeWrongOrigin {
				err = fmt.Errorf("%w\nhint: the server needs --origin %s, where this credential was enrolled", err, credential.Origin)
			}
			if err != nil {
				return markRefusal(err)
			}
			if reply.Reenroll {
				cmd.PrintErrln("faceveil: this credential has had many failures and will soon be disabled; enrol again")
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), reply.Token)
			return err
		},
	}
	server.addFlags(cmd, false)
	cmd.Flags().StringVar(&path, "credential", "", "the `FILE` that faceveil enroll made")
	cmd.Flags().StringVar(&nonce, "nonce", "", "the application's `NONCE`, which comes back in the token")
	cobra.CheckErr(cmd.MarkFlagRequired("credential"))
	return cmd
}
