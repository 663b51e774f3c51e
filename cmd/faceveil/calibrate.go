package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/eval"
	"github.com/faceveil/faceveil/eval/report"
	"github.com/faceveil/faceveil/server"
)

func newCalibrateCommand() *cobra.Command {
	var (
		input   groupedInput
		options eval.Options
		policy  server.Policy
		fmr     float64
	)
	cmd := &cobra.Command{
		Use:   "calibrate EMBEDDINGS --labels FILE [--groups FILE] --fmr 1e-4 --model NAME",
		Short: "Find the threshold for a false match rate, and print a policy",
		Long: `Find the lowest threshold at which at most the given share of strangers match,
even with the user's key, and print it as a policy for serve --policy.
With --groups, that must also hold within each group that has enough pairs.
With 200 people or more, ten crafted tries must also pass at most 1% of accounts.
Standard error says which limit decided, and how many genuine sign-ins will fail.

Set --enroll to the number of separate photos that your users enrol with:
averaging moves the strangers' scores too.`,
		Example: "  faceveil calibrate faces.npy --labels faces.txt --fmr 1e-4 --model arcface > arcface.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := refuseZero(cmd, "enroll", "keys", "crafted"); err != nil {
				return err
			}
			scheme, err := core.ParseScheme(policy.Scheme)
			if err != nil {
				return err
			}
			data, err := input.dataset(args[0])
			if err != nil {
				return err
			}
			// A server's objection to the model or the scheme should come before the measurement.
			policy.Dim, policy.MinScore = data.Dim(), 1
			profile, _, err := policy.Resolve()
			if err != nil {
				return err
			}
			if !cmd.Flags().Changed("enroll") {
				options.Enroll = min(options.Enroll, data.MostSamples()-1)
			}
			if !cmd.Flags().Changed("crafted") {
				options.MaxCrafted = 0 // the default may go unchecked on few people
			}
			update, finish := report.Progress(cmd.ErrOrStderr(), "calibrating")
			options.Seed, options.Progress = input.seed, update
			calibration, err := eval.Calibrate(cmd.Context(), data, scheme, fmr, options)
			finish()
			if err != nil {
				return err
			}
			policy.Scheme, policy.MinScore, policy.Note = profile.Scheme.String(), calibration.Threshold, calibration.String()
			if _, _, err := policy.Resolve(); err != nil {
				return fmt.Errorf("a server would refuse the threshold for an FMR of %g: %w", fmr, err)
			}
			if err := calibration.WriteText(cmd.ErrOrStderr()); err != nil {
				return err
			}
			warnOfCost(cmd.ErrOrStderr(), calibration)
			return writeJSON(cmd.OutOrStdout(), policy)
		},
	}
	input.addFlags(cmd)
	flags := cmd.Flags()
	flags.Float64Var(&fmr, "fmr", 1e-4, "the false match `RATE` to keep, as a fraction")
	flags.Float64Var(&options.MaxCrafted, "crafted", eval.DefaultMaxCrafted, "the `SHARE` of accounts that ten crafted tries may pass, as a fraction; 1 for no limit")
	flags.StringVar(&policy.Model, "model", "", "the `NAME` of the embedding model, as clients will give it")
	flags.StringVar(&policy.Scheme, "scheme", "sign", schemeUsage)
	flags.IntVar(&options.Enroll, "enroll", 3, "users enrol with the mean of `N` samples; unless set, fewer if nobody has more")
	flags.IntVar(&options.Keys, "keys", 20, "measure under `N` keys")
	cobra.CheckErr(cmd.MarkFlagRequired("model"))
	return cmd
}

// warnOfCost speaks up when crafted tries take rejections past the 5% that suits a sign-in.
func warnOfCost(w io.Writer, c eval.Calibration) {
	if c.DecidedBy == eval.CraftedTries && c.FNMR > 0.05 {
		fmt.Fprintf(w, "\nWarning: %.1f%% of genuine sign-ins will fail under this policy. Use a better model, or accept more guesses with --crafted.\n"+
			"The overall FMR alone rejects %.1f%%, but lets ten crafted tries pass %.1f%% of accounts.\n", 100*c.FNMR, 100*c.FMRAlone.FNMR, 100*c.Crafted.FMRAlone)
	}
}
