package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/internal/settings"
	"github.com/faceveil/faceveil/protocol"
)

func newGrantCommand() *cobra.Command {
	var request protocol.GrantRequest
	cmd := &cobra.Command{
		Use:   "grant --server URL USER",
		Short: "Allow one enrolment of a user",
		Long:  "Print a grant, which allows one enrolment of the user within five minutes. It needs " + settings.AdminToken + ".",
		Args:  cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&request.Origin, "origin", "", "the `URL` of the site to enrol on, if the server has several")
	cmd.Flags().StringVar(&request.Consent, "consent", "", "the `VERSION` of the consent text that the user agreed to")
	return adminCommand(cmd, func(admin *client.Admin, args []string) error {
		request.User = args[0]
		reply, err := admin.Grant(cmd.Context(), request)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), reply.Grant)
		}
		return err
	})
}
