package main

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/cmd/faceveil/internal/secretfile"
	"github.com/faceveil/faceveil/eval/report"
	"github.com/faceveil/faceveil/fingerprint"
	"github.com/faceveil/faceveil/internal/textfile"
)

func newFingerprintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fingerprint",
		Short: "Turn fingerprint minutiae into embeddings",
		Long: `Turn fingerprint minutiae into embeddings, which the other commands take like a face's.

MINUTIAE are ISO 19794-2:2005 records, or texts with one "x y degrees [type]" a line: pixels at 500 dpi,
y down, counter-clockwise. "-" is standard input.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newFingerprintTrainCommand(), newFingerprintEmbedCommand())
	return cmd
}

func newFingerprintTrainCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "train -o MODEL MINUTIAE...",
		Short: "Make a model from about three prints of every finger that will sign in",
		Long: `Make a model from about three prints of every finger that will sign in. No other finger can.
A model tells fingers apart, so it needs two or more.

The model holds descriptors of these prints, so it is biometric data. Credentials work only with the model
that they were enrolled with.`,
		Example: "  faceveil fingerprint train -o kiosk.model prints/*.iso",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			// Reading and training can take minutes, so what will fail is refused first.
			if len(paths) > fingerprint.MaxTraining {
				return fmt.Errorf("a model takes at most %d training prints, and there are %d files", fingerprint.MaxTraining, len(paths))
			}
			if _, err := os.Lstat(output); err == nil {
				return fmt.Errorf("%s: %w, and a model is never overwritten", output, fs.ErrExist)
			}
			if _, err := os.Stat(filepath.Dir(output)); err != nil {
				return err
			}
			prints, err := readPrints(paths)
			if err != nil {
				return err
			}
			progress, finish := report.Progress(cmd.ErrOrStderr(), "training")
			model, err := fingerprint.Train(cmd.Context(), prints, progress)
			finish()
			if err != nil {
				return err
			}
			file, err := model.MarshalBinary()
			if err != nil {
				return err
			}
			if err := secretfile.Create(output, file); err != nil {
				return err
			}
			cmd.PrintErrf("%s: %d prints, vectors of %d values. It is biometric data: keep it on the device.\n",
				output, len(prints), model.Dim())
			return nil
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the model `FILE` to create")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}

func newFingerprintEmbedCommand() *cobra.Command {
	var modelPath string
	cmd := &cobra.Command{
		Use:     "embed --model MODEL MINUTIAE...",
		Short:   "Print the embedding of each print, one JSON array a line",
		Example: "  faceveil fingerprint embed --model kiosk.model scan.iso | faceveil verify --credential ada.credential -",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var model *fingerprint.Model
			err := textfile.With(modelPath, func(r io.Reader) (err error) {
				model, err = fingerprint.ReadModel(r)
				return err
			})
			if err != nil {
				return err
			}
			prints, err := readPrints(paths)
			if err != nil {
				return err
			}
			encoder := json.NewEncoder(cmd.OutOrStdout())
			for vector := range model.EmbedAll(prints) {
				if err := encoder.Encode(vector); err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&modelPath, "model", "", "the model `FILE` that train made")
	cobra.CheckErr(cmd.MarkFlagRequired("model"))
	return cmd
}

// readPrints reads every file before anything is printed, so that a pipe never gets half of the rows.
func readPrints(paths []string) (all []*fingerprint.Print, err error) {
	for _, path := range paths {
		err := textfile.With(path, func(r io.Reader) error {
			prints, err := fingerprint.Read(r)
			all = append(all, prints...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}
