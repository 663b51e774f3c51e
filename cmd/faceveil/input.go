package main

import (
	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/embedfile"
)

// addReadingFlags gives a command that reads embeddings the flags that settle a file with two readings.
func addReadingFlags(cmd *cobra.Command, reading *embedfile.Options) {
	flags := cmd.Flags()
	flags.StringVar(&reading.Column, "column", "", "the `NAME` of the embedding's field, array or column, or its columns' numbers, as in 2-129")
	flags.IntVar(&reading.Dim, "dim", 0, "the embeddings' `LENGTH`, if the file leaves it open")
	flags.StringVar(&reading.DType, "dtype", "", "the `TYPE` of raw, base64 or hex values: float16, float32, float64, int8, uint8, or >f4 for big-endian")
}
