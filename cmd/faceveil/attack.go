package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/eval/attack"
	"github.com/faceveil/faceveil/eval/report"
	"github.com/faceveil/faceveil/server/database"
	"github.com/faceveil/faceveil/server/sqlstore"
)

func newAttackCommand() *cobra.Command {
	var (
		input    labeledInput
		options  attack.Options
		compared comparison
	)
	cmd := &cobra.Command{
		Use:   "attack EMBEDDINGS --labels FILE [--policy FILE | --scheme S...] [--json] [--report FILE.html]",
		Short: "Measure how much of your embeddings each scheme gives away",
		Long: `Protect half of the people in your file, and try to recover or link their embeddings:
with the key and a template, with a template alone, from many sign-ins, from a sealed
record, and by guessing. The attacker knows the other half of the people.
The report opens with a verdict. With --policy, it is on that policy's own threshold.

Everything runs inside this process, which opens no connection.`,
		Example: `  faceveil attack faces.npy --labels faces.txt --policy arcface.json --report attacks.html
  faceveil attack faces.npy --labels faces.txt --scheme sign --victims 200 --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := refuseZero(cmd, "victims", "fmr"); err != nil {
				return err
			}
			if flags := cmd.Flags(); flags.Changed("policy") && (flags.Changed("scheme") || flags.Changed("fmr")) {
				return errors.New("a policy gives the scheme and the threshold, so --policy cannot go with --scheme or --fmr")
			}
			schemes, err := compared.prepare(cmd)
			if err != nil {
				return err
			}
			if options.Policy, err = compared.policy(args[0], input.labels); err != nil {
				return err
			}
			if options.Policy != nil {
				input.expect(options.Policy.Dim)
			}
			embeddings, identities, err := input.read(args[0])
			if err := cmp.Or(err, checkModel(options.Policy, input.model)); err != nil {
				return err
			}
			store, err := database.Open(cmd.Context(), sqlstore.Memory)
			if err != nil {
				return err
			}
			defer store.Close()
			update, finish := report.Progress(cmd.ErrOrStderr(), "attacking")
			options.Seed, options.Store, options.Progress = input.seed, store, update
			options.Input = inputNames(args[0], input.labels, "")
			found, err := attack.Run(cmd.Context(), embeddings, identities, schemes, options)
			finish()
			if err != nil {
				return err
			}
			return compared.write(cmd.OutOrStdout(), found)
		},
	}
	input.addFlags(cmd)
	compared.addFlags(cmd, "all")
	flags := cmd.Flags()
	flags.IntVar(&options.Victims, "victims", attack.DefaultVictims, "attack `N` people; more detect smaller leaks")
	flags.Float64Var(&options.FMR, "fmr", attack.DefaultFMR, "the false match `RATE` that sets the thresholds")
	return cmd
}
