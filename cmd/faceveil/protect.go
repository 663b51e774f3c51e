package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/cmd/faceveil/internal/templatefile"
	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/embedfile"
	"github.com/faceveil/faceveil/internal/textfile"
)

const maxKeyFile = 1 << 10

var schemeUsage = "a `SCHEME` (" + strings.Join(core.SchemeNames(), ", ") + "), with parameters as in sign:k=16384"

func newProtectCommand() *cobra.Command {
	var keyPath, scheme string
	var profile core.Profile
	var reading embedfile.Options
	cmd := &cobra.Command{
		Use:   "protect --key FILE [--scheme S] EMBEDDINGS",
		Short: "Turn embeddings into templates, one a line",
		Long: `Turn embeddings into templates, one a line, in the order of the rows.

EMBEDDINGS is .npy, .npz, JSON, JSON Lines or delimited text; - is standard input.`,
		Example: "  faceveil keygen -o ann.key\n  faceveil protect --key ann.key monday.npy > monday.fvt",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if keyPath == "-" && args[0] == "-" {
				return errors.New("the key and the embeddings cannot both come from standard input")
			}
			if profile.Scheme, err = core.ParseScheme(scheme); err != nil {
				return err
			}
			key, err := textfile.Parse(keyPath, maxKeyFile, func(text []byte) (core.Key, error) { return core.ParseKey(string(text)) })
			if err != nil {
				return fmt.Errorf("%w\nhint: faceveil keygen -o FILE makes a key", err)
			}
			return textfile.With(args[0], func(embeddings io.Reader) error {
				return templatefile.Protect(cmd.OutOrStdout(), embeddings, reading, key, profile)
			})
		},
	}
	cmd.Flags().StringVar(&keyPath, "key", "", "the key `FILE` from keygen")
	cmd.Flags().StringVar(&scheme, "scheme", "sign", schemeUsage)
	cmd.Flags().StringVar(&profile.Model, "model", "", "the `NAME` of the embedding model; templates match only under the same name")
	addReadingFlags(cmd, &reading)
	cobra.CheckErr(cmd.MarkFlagRequired("key"))
	return cmd
}
