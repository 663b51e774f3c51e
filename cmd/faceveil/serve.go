package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/cmd/faceveil/internal/service"
	"github.com/faceveil/faceveil/internal/settings"
)

// dbVariable keeps a PostgreSQL password out of the process list.
const dbVariable = "FACEVEIL_DB"

// defaultDB has a folder of its own, so that a backup of that folder holds no secret.
var defaultDB = filepath.Join("faceveil-data", "faceveil.db")

func newServeCommand() *cobra.Command {
	var options service.Options
	var policies []string
	var expireDays uint16
	var demo demoFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Run the server. It reads from the environment:

  ` + settings.AdminToken + `  the tokens that open the admin routes, separated by commas
  ` + settings.Secret + `       the secrets, separated by commas: the first writes, and all read.
                        A new SQLite file gets one in your config folder if this is unset.
  ` + dbVariable + `           the default of --db`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			options.Stdout, options.Stderr = cmd.OutOrStdout(), cmd.ErrOrStderr()
			options.Secrets, options.AdminTokens = os.Getenv(settings.Secret), adminTokens()
			options.ExpireAfter = time.Duration(expireDays) * 24 * time.Hour
			if options.Policies, err = service.LoadPolicies(policies); err != nil {
				return err
			}
			if err := demo.prepare(&options, len(policies) == 0); err != nil {
				return err
			}
			options.DB = cmp.Or(options.DB, os.Getenv(dbVariable), defaultDB)
			// Go would end the process once the reader of its standard output or error has gone.
			signal.Ignore(syscall.SIGPIPE)
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			running, err := service.Open(ctx, options)
			if err != nil {
				return err
			}
			if len(options.AdminTokens) == 0 {
				cmd.PrintErrln("faceveil: " + settings.AdminToken + " is not set, so this node gives no grants; `faceveil secret` prints a good token")
			}
			fmt.Fprintln(options.Stderr, "faceveil: listening on", running.URL)
			demo.mount(running, options)
			return errors.Join(running.Run(ctx), running.Close())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Addr, "addr", "localhost:8080", "`HOST:PORT` to listen on")
	flags.StringVar(&options.DB, "db", "", "the `PATH` of a SQLite file, or a postgres:// URL (default "+defaultDB+")")
	flags.StringArrayVar(&policies, "policy", nil, "a policy `FILE`, or the model of a built-in one; repeatable (default: sface, and face-api for sign-in only)")
	flags.StringArrayVar(&options.Origins, "origin", nil, "the `URL` of a site that may enrol and sign in; repeatable (default: the server's own)")
	flags.StringVar(&options.Issuer, "issuer", "", "the `NAME` in the iss claim of tokens (default faceveil)")
	flags.StringVar(&options.AdminAddr, "admin-addr", "", "serve the admin routes and /metrics on this `HOST:PORT` only")
	flags.StringVar(&options.TLSCert, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `FILE`")
	flags.StringVar(&options.TLSKey, "tls-key", "", "the PEM `FILE` with the certificate's key")
	flags.Float64Var(&options.RateLimit, "rate-limit", 100, "`REQUESTS` a second from one address without an admin token; 0 for no limit on requests or connections")
	flags.StringSliceVar(&options.TrustedProxies, "trusted-proxy", nil, "the address or `CIDR` range of a proxy whose X-Forwarded-For is believed; repeatable")
	flags.StringVar(&options.AuditLog, "audit-log", "", "append audit events to this `FILE` (default: standard output)")
	flags.Uint16Var(&expireDays, "expire-days", 0, "destroy credentials that go unused for this many `DAYS` (default: never)")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	demo.addFlags(cmd)
	return cmd
}
