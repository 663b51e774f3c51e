package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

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
			prints, err := mapPrints(paths, func(p *fingerprint.Print) (*fingerprint.Print, error) { return p, nil })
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
			embed, err := fingerprint.Embed, error(nil)
			if cmd.Flags().Changed("model") {
				embed, err = modelEmbedder(modelPath, keepUnknown)
			} else if keepUnknown {
				err = errors.New("--keep-unknown needs --model: without one, every finger is known")
			}
			if err != nil {
				return err
			}
			// Every print is embedded before one is printed, so that a pipe never gets half of the rows.
			vectors, err := mapPrints(paths, embed)
			if errors.Is(err, fingerprint.ErrUnknownFinger) {
				err = fmt.Errorf("%w\nhint: scan the finger again; without --model, any finger can enrol", err)
			}
			if err != nil {
				return err
			}
			encoder := json.NewEncoder(cmd.OutOrStdout())
			for _, vector := range vectors {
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

func modelEmbedder(path string, keepUnknown bool) (func(*fingerprint.Print) ([]float32, error), error) {
	var model *fingerprint.Model
	err := textfile.With(path, func(r io.Reader) (err error) {
		model, err = fingerprint.ReadModel(r)
		return err
	})
	if keepUnknown {
		return func(p *fingerprint.Print) ([]float32, error) { return model.EmbedUnchecked(p), nil }, err
	}
	return model.Embed, err
}

// mapPrints converts the prints of the files on every core, and keeps their order.
// Its error names the first few files that are refused.
func mapPrints[T any](paths []string, convert func(*fingerprint.Print) (T, error)) ([]T, error) {
	const mostNamed = 20
	if i := slices.Index(paths, "-"); i >= 0 && slices.Contains(paths[i+1:], "-") {
		return nil, errors.New(`"-" is given twice, and standard input can be read only once`)
	}
	results, refusals := make([][]T, len(paths)), make([]error, len(paths))
	var refused atomic.Int64
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(paths) && refused.Load() < mostNamed; i++ {
		group.Go(func() error {
			if results[i], refusals[i] = mapFile(paths[i], convert); refusals[i] != nil {
				refused.Add(1)
			}
			return refusals[i]
		})
	}
	if group.Wait() != nil {
		refusals = slices.DeleteFunc(refusals, func(err error) bool { return err == nil })
		return nil, errors.Join(refusals[:min(len(refusals), mostNamed)]...)
	}
	return slices.Concat(results...), nil
}

func mapFile[T any](path string, convert func(*fingerprint.Print) (T, error)) (results []T, err error) {
	err = textfile.With(path, func(r io.Reader) error {
		prints, err := fingerprint.Read(r)
		if err != nil {
			return err
		}
		for i, p := range prints {
			result, err := convert(p)
			if err != nil && len(prints) > 1 {
				err = fmt.Errorf("finger view %d: %w", i+1, err)
			}
			if err != nil {
				return err
			}
			results = append(results, result)
		}
		return nil
	})
	return results, err
}
