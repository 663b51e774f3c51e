package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/faceveil/faceveil/cmd/faceveil/internal/service"
	"github.com/faceveil/faceveil/eval/report"
	"github.com/faceveil/faceveil/internal/settings"
	"github.com/faceveil/faceveil/internal/textfile"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server/maintain"
)

// remoteBatch keeps a batch of large records small enough for a Worker's memory.
const remoteBatch = 40

// maintenanceCommand completes a command that works through a server's admin routes, or on a database itself.
func maintenanceCommand(cmd *cobra.Command, run func(job maintain.Job, args []string) error) *cobra.Command {
	var server remote
	var db string
	var batch int
	server.addFlags(cmd, false)
	cmd.Flags().StringVar(&db, "db", "", "in place of --server, the `PATH` of a SQLite file or a postgres:// URL (default $"+dbVariable+")")
	cmd.Flags().IntVar(&batch, "batch", 0, fmt.Sprintf("`ROWS` in one step (default %d with --server, %d with --db)", remoteBatch, protocol.MaxBatchRows))
	cmd.MarkFlagsMutuallyExclusive("server", "db")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if batch < 0 || batch > protocol.MaxBatchRows {
			return fmt.Errorf("--batch must be from 1 to %d", protocol.MaxBatchRows)
		}
		if server.URL != "" {
			admin, err := server.admin()
			if err != nil {
				return err
			}
			return markRefusal(run(maintain.Job{Records: admin, Batch: cmp.Or(batch, remoteBatch), Progress: rowCounter()}, args))
		}
		if db = cmp.Or(db, os.Getenv(dbVariable)); db == "" {
			return errors.New("name either --server or --db")
		}
		records, store, err := service.OpenRecords(cmd.Context(), db, os.Getenv(settings.Secret), cmd.Name() == "import", cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		err = run(maintain.Job{Records: records, Batch: cmp.Or(batch, protocol.MaxBatchRows), Progress: rowCounter()}, args)
		return errors.Join(err, store.Close())
	}
	return cmd
}

// rowCounter keeps the cursor at the start of its line, so that the result overwrites it.
func rowCounter() func(int) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	return func(rows int) { fmt.Fprintf(os.Stderr, "%d rows\r", rows) }
}

func newSecretsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "secrets (--server URL | --db DB)", Short: "Count the records under each secret", Args: cobra.NoArgs}
	return maintenanceCommand(cmd, func(job maintain.Job, _ []string) error {
		list, err := job.Records.Secrets(cmd.Context())
		if err != nil {
			return err
		}
		table := report.Table{Header: []string{"secret", "records", "use"}}
		for _, secret := range list.Secrets {
			use := "missing"
			if secret.Writes {
				use = "writes"
			} else if secret.Held {
				use = "reads"
			}
			table.Add(secret.ID, strconv.Itoa(secret.Records), use)
		}
		return table.WriteText(cmd.OutOrStdout())
	})
}

func newResealCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reseal (--server URL | --db DB)",
		Short: "Move every record to the first secret",
		Long:  "Move every record to the first secret. Sign-ins go on meanwhile. If it succeeds, the other secrets seal nothing.",
		Args:  cobra.NoArgs,
	}
	return maintenanceCommand(cmd, func(job maintain.Job, _ []string) error {
		resealed, err := job.Reseal(cmd.Context())
		fmt.Fprintln(cmd.OutOrStdout(), "resealed", resealed, "records")
		return err
	})
}

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export (--server URL | --db DB) > FILE",
		Short: "Print every row, still sealed, as JSON lines",
		Args:  cobra.NoArgs,
	}
	return maintenanceCommand(cmd, func(job maintain.Job, _ []string) error {
		rows, err := job.Export(cmd.Context(), cmd.OutOrStdout())
		if err == nil {
			cmd.PrintErrln("exported", rows, "rows")
		}
		return err
	})
}

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import (--server URL | --db DB) FILE",
		Short: "Add the rows of an export",
		Long:  "Add the rows of an export. The target needs the secret that sealed them. Repeating an import is safe.",
		Args:  cobra.ExactArgs(1),
	}
	return maintenanceCommand(cmd, func(job maintain.Job, args []string) error {
		return textfile.With(args[0], func(file io.Reader) error {
			done, err := job.Import(cmd.Context(), textfile.Decode(file))
			fmt.Fprintf(cmd.OutOrStdout(), "read %d rows: added %d, destroyed %d\n", done.Rows, done.Added, done.Destroyed)
			return err
		})
	})
}

func newRestoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore (--server URL | --db DB) AUDIT-LOG...",
		Short: "Replay revocations, erasures and sign-ins on a restored backup",
		Long: `Destroy each credential that the audit logs show as revoked, erased, expired or disabled, and give the others
their last sign-in, so that they do not expire. Run it on a restored backup before serving it.`,
		Args: cobra.MinimumNArgs(1),
	}
	return maintenanceCommand(cmd, func(job maintain.Job, args []string) (err error) {
		replay := job.Replay()
		for _, path := range args {
			err = errors.Join(err, textfile.With(path, func(file io.Reader) error {
				done, err := replay.Read(cmd.Context(), textfile.Decode(file))
				fmt.Fprintf(cmd.OutOrStdout(), "%s: replayed %d events, destroyed %d\n", path, done.Rows, done.Destroyed)
				if done.Torn > 0 {
					cmd.PrintErrf("faceveil: %s: %d records were cut short as they were written; the server's standard error may hold them whole\n", path, done.Torn)
				}
				return err
			}))
		}
		updated, finishErr := replay.Finish(cmd.Context())
		if updated > 0 {
			fmt.Fprintln(cmd.OutOrStdout(), "stored the last sign-in of", updated, "credentials")
		}
		return errors.Join(err, finishErr)
	})
}
