package main

import (
	"os"
	"path/filepath"

	"github.com/faceveil/faceveil/eval"
)

// inputNames names a measurement's files for its report. Any but the first may be empty.
func inputNames(embeddings, labels, groups string) eval.Input {
	return eval.Input{Embeddings: reportName(embeddings), Labels: reportName(labels), Groups: reportName(groups)}
}

// reportName leaves out the folders, which often name a user or a customer.
func reportName(path string) string {
	switch info, err := os.Stat(path); {
	case path == "":
		return ""
	case path == "-":
		return "standard input"
	case err == nil && info.Mode()&os.ModeNamedPipe != 0:
		return "a pipe"
	}
	return filepath.Base(path)
}
