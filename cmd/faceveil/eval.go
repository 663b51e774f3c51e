package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/eval"
	"github.com/faceveil/faceveil/eval/report"
)

func newEvalCommand() *cobra.Command {
	var (
		input      groupedInput
		options    eval.Options
		sweepTexts []string
		compared   comparison
	)
	cmd := &cobra.Command{
		Use:   "eval EMBEDDINGS --labels FILE [--groups FILE] [--policy FILE] [--scheme S]... [--json] [--report FILE.html]",
		Short: "Measure what each scheme costs in accuracy",
		Long: `Measure each scheme on your embeddings, beside plain cosine and Euclidean matching:
the equal error rate (EER), the share of genuine pairs rejected (FNMR) at fixed
false match rates, and whether templates under different keys can be linked (D_sys).
Rates come with 95% confidence intervals. With --groups, also give each group's rates.

With --policy, first give the rates at that policy's threshold. --enroll and --keys
then default to what calibrate uses.`,
		Example: `  faceveil eval faces.npy --labels faces.txt --scheme all --report report.html
  faceveil eval faces.npy --labels faces.txt --policy sface
  faceveil eval faces.npy --labels faces.txt --enroll 3 --sweep k=2048,8192,32768`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := refuseZero(cmd, "enroll", "keys"); err != nil {
				return err
			}
			schemes, err := compared.prepare(cmd)
			if err != nil {
				return err
			}
			if options.Policy, err = compared.policy(args[0], input.labels, input.groups); err != nil {
				return err
			}
			if options.Policy != nil {
				input.expect(options.Policy.Dim)
			}
			sweeps := make([]eval.Sweep, len(sweepTexts))
			for i, text := range sweepTexts {
				if sweeps[i], err = eval.ParseSweep(text); err != nil {
					return err
				}
			}
			data, err := input.dataset(args[0])
			if err := cmp.Or(err, checkModel(options.Policy, input.model)); err != nil {
				return err
			}
			if options.Policy != nil {
				useCalibrationDefaults(cmd, &options, data)
			}
			update, finish := report.Progress(cmd.ErrOrStderr(), "measuring")
			options.Seed, options.Progress, options.Input = input.seed, update, inputNames(args[0], input.labels, input.groups)
			result, err := eval.Run(cmd.Context(), data, schemes, sweeps, options)
			finish()
			if err != nil {
				return err
			}
			return compared.write(cmd.OutOrStdout(), result)
		},
	}
	input.addFlags(cmd)
	compared.addFlags(cmd, "sign")
	flags := cmd.Flags()
	flags.StringArrayVar(&sweepTexts, "sweep", nil, "`NAME=VALUES` of a parameter to try on each scheme that has it, as in k=1000,4000; repeatable")
	flags.StringVar((*string)(&options.Protocol), "protocol", string(eval.AllPairs), "which `PAIRS` to compare: all-pairs, or fvc for only first samples as impostors")
	flags.StringVar((*string)(&options.Token), "token", string(eval.StolenToken), "the `SETTING`: stolen (impostors have the user's key) or per-user")
	flags.IntVar(&options.Enroll, "enroll", 1, "average each person's first `N` samples into the reference")
	flags.IntVar(&options.Keys, "keys", 1, "repeat with `N` keys and give the means")
	return cmd
}
