package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/protocol"
)

func newCredentialsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "credentials --server URL USER", Short: "List a user's credentials as JSON", Args: cobra.ExactArgs(1)}
	return adminCommand(cmd, func(admin *client.Admin, args []string) error {
		list, err := admin.Credentials(cmd.Context(), protocol.UserRequest{User: args[0]})
		if err != nil {
			return err
		}
		return writeJSON(cmd.OutOrStdout(), list)
	})
}

func newRevokeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "revoke --server URL USER ID", Short: "Destroy one credential of a user", Args: cobra.ExactArgs(2)}
	return adminCommand(cmd, func(admin *client.Admin, args []string) error {
		reply, err := admin.Revoke(cmd.Context(), protocol.RevokeRequest{User: args[0], Credential: args[1]})
		return printDestroyed(cmd, reply, err)
	})
}

func newEraseCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "erase --server URL USER", Short: "Destroy all credentials of a user", Args: cobra.ExactArgs(1)}
	return adminCommand(cmd, func(admin *client.Admin, args []string) error {
		reply, err := admin.Erase(cmd.Context(), protocol.UserRequest{User: args[0]})
		return printDestroyed(cmd, reply, err)
	})
}

func printDestroyed(cmd *cobra.Command, reply protocol.Destroyed, err error) error {
	if err == nil {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), "destroyed", reply.Destroyed)
	}
	return err
}
