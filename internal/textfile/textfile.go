// Package textfile opens the files that users name, and decodes their text.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads r as UTF-8, or as what its byte-order mark says. The mark is skipped.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// With hands read the named file as it is, or standard input for "-", and puts the name before its error.
func With(path string, read func(io.Reader) error) error {
	file, name := os.Stdin, "standard input"
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return err
		}
		defer file.Close()
		name = path
	}
	if err := read(file); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Parse hands parse the decoded text of a small file.
func Parse[T any](path string, limit int, parse func([]byte) (T, error)) (parsed T, err error) {
	err = With(path, func(file io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(Decode(file), int64(limit)+1))
		if err != nil {
			return err
		}
		if len(text) > limit {
			return fmt.Errorf("a file of this kind has at most %d bytes", limit)
		}
		parsed, err = parse(text)
		return err
	})
	return parsed, err
}
