package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/eval"
	"github.com/faceveil/faceveil/eval/report"
	"github.com/faceveil/faceveil/server"
)

const calibrationEnroll, calibrationKeys = 3, 20

func newCalibrateCommand() *cobra.Command {
	var (
		input      groupedInput
		options    eval.Options
		policy     server.Policy
		fmr        float64
		reportPath string
	)
	cmd := &cobra.Command{
		Use:   "calibrate EMBEDDINGS --labels FILE [--groups FILE] --fmr 1e-4 --model NAME [--report FILE.html]",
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
			if err := report.CheckPath(reportPath); err != nil {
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
			useCalibrationDefaults(cmd, &options, data)
			if !cmd.Flags().Changed("crafted") {
				options.MaxCrafted = 0 // the default may go unchecked on few people
			}
			update, finish := report.Progress(cmd.ErrOrStderr(), "calibrating")
			options.Seed, options.Progress, options.Input = input.seed, update, inputNames(args[0], input.labels, input.groups)
			calibration, err := eval.Calibrate(cmd.Context(), data, scheme, fmr, options)
			finish()
			if short, found := errors.AsType[eval.EnrollmentError](err); found && !cmd.Flags().Changed("enroll") {
				return fmt.Errorf("%w\nhint: %s", err, blameDefault(options.Enroll, short.Enough))
			} else if err != nil {
				return err
			}
			policy.Scheme, policy.MinScore, policy.Note = profile.Scheme.String(), calibration.Threshold, calibration.String()
			if _, _, err := policy.Resolve(); err != nil {
				return fmt.Errorf("a server would refuse the threshold for an FMR of %g: %w", fmr, err)
			}
			var text strings.Builder
			if err := writeJSON(&text, policy); err != nil {
				return err
			}
			return saveAndPrint(reportPath, func(w io.Writer) error { return calibration.WriteHTML(w, text.String()) }, func() error {
				if err := calibration.WriteText(cmd.ErrOrStderr()); err != nil {
					return err
				}
				if costs := calibration.CostOfEnrolling; len(costs) > 0 && !cmd.Flags().Changed("enroll") {
					cmd.PrintErrf("\nThe default of --enroll %d leaves %s. Lower it only if your users enrol with fewer photos; otherwise add samples.\n",
						options.Enroll, strings.Join(costs, ", and "))
				}
				_, err := io.WriteString(cmd.OutOrStdout(), text.String())
				return err
			})
		},
	}
	input.addFlags(cmd)
	addReportFlag(cmd, &reportPath)
	flags := cmd.Flags()
	flags.Float64Var(&fmr, "fmr", 1e-4, "the false match `RATE` to keep, as a fraction")
	flags.Float64Var(&options.MaxCrafted, "crafted", eval.DefaultMaxCrafted, "the `SHARE` of accounts that ten crafted tries may pass, as a fraction; 1 for no limit")
	flags.StringVar(&policy.Model, "model", "", "the `NAME` of the embedding model, as clients will give it")
	flags.StringVar(&policy.Scheme, "scheme", "sign", schemeUsage)
	flags.IntVar(&options.Enroll, "enroll", calibrationEnroll, "users enrol with the mean of `N` samples; unless set, fewer if nobody has more")
	flags.IntVar(&options.Keys, "keys", calibrationKeys, "measure under `N` keys")
	cobra.CheckErr(cmd.MarkFlagRequired("model"))
	return cmd
}

// useCalibrationDefaults fills in the flags that were not given. It enrols fewer samples if nobody has one to spare.
func useCalibrationDefaults(cmd *cobra.Command, options *eval.Options, data *eval.Dataset) {
	if !cmd.Flags().Changed("enroll") {
		options.Enroll = min(calibrationEnroll, data.MostSamples()-1)
	}
	if !cmd.Flags().Changed("keys") {
		options.Keys = calibrationKeys
	}
}

// blameDefault explains a shortage that comes of a flag which the user never saw.
func blameDefault(enroll, enough int) string {
	cause := fmt.Sprintf("the default of --enroll %d averages that many samples into one reference a person, which leaves fewer pairs", enroll)
	if enough == 0 {
		return cause + "; but --enroll 1 would leave too few as well"
	}
	return fmt.Sprintf("%s; --enroll %d leaves enough, and is right if your users enrol with that many photos", cause, enough)
}
