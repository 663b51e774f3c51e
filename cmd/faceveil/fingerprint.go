package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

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

MINUTIAE are ISO 19794-2 or ANSI 378 records (binary or base64), NBIS .xyt files, or texts with one
"x y degrees [type]" a line: pixels at 500 dpi, y down, counter-clockwise. "-" is standard input.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newFingerprintEmbedCommand(), newFingerprintTrainCommand())
	return cmd
}

func newFingerprintTrainCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "train -o MODEL MINUTIAE...",
		Short: "Make a model of a closed set of fingers, by the method of Jin et al.",
		Long: `Make a model by the method of Jin et al., from about three prints each of two or more fingers.
It works for no other finger. "embed" needs no model, and without one takes any finger.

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
			var prints []*fingerprint.Print
			err := eachPrint(paths, func(p *fingerprint.Print) error {
				prints = append(prints, p)
				return nil
			})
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
	var keepUnknown bool
	cmd := &cobra.Command{
		Use:   "embed MINUTIAE...",
		Short: "Print the embedding of each print, one JSON array a line",
		Long: `Print the embedding of each print, one JSON array a line, for a server with "--policy fingerprint".
Enrol three scans of a finger, and use the same minutiae extractor at every sign-in.

If any print is too small, or with --model resembles no trained finger, it is named and nothing is printed.`,
		Example: "  faceveil fingerprint embed scan.iso | faceveil verify --credential ada.credential -",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var vectors iter.Seq[[]float32]
			var err error
			switch {
			case cmd.Flags().Changed("model"):
				vectors, err = embedWithModel(paths, modelPath, keepUnknown)
			case keepUnknown:
				err = errors.New("--keep-unknown needs --model: without one, every finger is known")
			default:
				vectors, err = embedPrints(paths)
			}
			if err != nil {
				return err
			}
			encoder := json.NewEncoder(cmd.OutOrStdout())
			for vector := range vectors {
				if err := encoder.Encode(vector); err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&modelPath, "model", "", "use the model `FILE` that train made")
	cmd.Flags().BoolVar(&keepUnknown, "keep-unknown", false, "with --model, also embed fingers that were not in training: for measurements, never to enrol")
	return cmd
}

func embedPrints(paths []string) (iter.Seq[[]float32], error) {
	var vectors [][]float32
	err := eachPrint(paths, func(p *fingerprint.Print) error {
		vector, err := fingerprint.Embed(p)
		vectors = append(vectors, vector)
		return err
	})
	return slices.Values(vectors), err
}

func embedWithModel(paths []string, modelPath string, keepUnknown bool) (iter.Seq[[]float32], error) {
	var model *fingerprint.Model
	err := textfile.With(modelPath, func(r io.Reader) (err error) {
		model, err = fingerprint.ReadModel(r)
		return err
	})
	if err != nil {
		return nil, err
	}
	var prints []*fingerprint.Print
	err = eachPrint(paths, func(p *fingerprint.Print) error {
		if prints = append(prints, p); keepUnknown {
			return nil
		}
		return model.Check(p)
	})
	if errors.Is(err, fingerprint.ErrUnknownFinger) {
		err = fmt.Errorf("%w\nhint: scan the finger again; without --model, any finger can enrol", err)
	}
	return model.EmbedAll(prints), err
}

// eachPrint goes through every file before anything is printed, so that a pipe never gets half of the rows.
// It names the first few that are refused.
func eachPrint(paths []string, use func(*fingerprint.Print) error) error {
	const mostNamed = 20
	var refusals []error
	for _, path := range paths {
		err := textfile.With(path, func(r io.Reader) error {
			prints, err := fingerprint.Read(r)
			for i, p := range prints {
				if err := use(p); err != nil && len(prints) > 1 {
					return fmt.Errorf("finger view %d: %w", i+1, err)
				} else if err != nil {
					return err
				}
			}
			return err
		})
		if err != nil {
			if refusals = append(refusals, err); len(refusals) == mostNamed {
				break
			}
		}
	}
	return errors.Join(refusals...)
}
