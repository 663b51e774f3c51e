// Package embedfile reads embeddings in the forms people save them: .npy, JSON and JSON Lines, delimited text,
// and the printouts of NumPy, PyTorch and PostgreSQL. The content decides the form, never the file's name.
//
// An error names the cause and the place. It never quotes a value, because values are biometric data.
package embedfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/faceveil/faceveil/internal/textfile"
)

const (
	// MaxValues bounds what is held in memory at once (1 GiB): all of a file for ReadAll, and for Scan
	// one JSON object or a Fortran-ordered array. Everything else streams.
	MaxValues = 1 << 28

	// headSize is how much of a file decides its form. It holds a header and several of the longest rows.
	headSize = 1 << 20
	// minPlausible is the shortest run of numbers taken for an embedding where a box or a counter could be meant.
	minPlausible = 16
)

// ReadAll returns the embeddings of the file: at least one, and at most MaxValues values in all.
// "-" is standard input.
func ReadAll(path string) ([][]float32, error) {
	all, _, err := ReadWithModel(path, MaxValues)
	return all, err
}

// ReadWithModel is ReadAll that also returns the model's name, if the file is output of faceveil-embed and so gives one.
// It stops with ErrTooLarge past maxValues.
func ReadWithModel(path string, maxValues int) (all [][]float32, model string, err error) {
	keep := func(embedding []float32) error {
		if (len(all)+1)*max(len(embedding), minPlausible) > maxValues {
			return ErrTooLarge
		}
		all = append(all, slices.Clone(embedding))
		return nil
	}
	out := &collector{visit: keep}
	if err := textfile.With(path, func(r io.Reader) error { return scan(r, out) }); err != nil {
		return nil, "", err
	}
	return all, out.model, nil
}

// Scan calls visit with every embedding of r in order. All have one length and pass core.CheckEmbedding.
// The slice is valid only during the call.
func Scan(r io.Reader, visit func(embedding []float32) error) error {
	return scan(r, &collector{visit: visit})
}

func scan(r io.Reader, out *collector) error {
	raw := bufio.NewReaderSize(r, 128<<10)
	magic, err := peek(raw, 16)
	if err != nil {
		return err
	}
	for _, format := range foreignFormats {
		if bytes.HasPrefix(magic, []byte(format.magic)) {
			return fmt.Errorf("this is %s", format.advice)
		}
	}
	if bytes.HasPrefix(magic, []byte(npyMagic)) {
		err = scanNPY(raw, out)
	} else {
		err = scanText(raw, out)
	}
	if err != nil {
		return err
	}
	return out.finish()
}

// ErrTooLarge refuses a file that would take too much memory.
var ErrTooLarge = fmt.Errorf("more than %d values would be in memory at once; split the file", MaxValues)

const pickleAdvice = "a Python pickle, which can run code when loaded; save the array with numpy.save"

var foreignFormats = []struct{ magic, advice string }{
	{"\x80\x02", pickleAdvice}, {"\x80\x03", pickleAdvice}, {"\x80\x04", pickleAdvice}, {"\x80\x05", pickleAdvice},
	{"PK\x03\x04", "a zip archive (.npz, .pt or .xlsx); save one array with numpy.save, or the sheet as CSV"},
	{"\x1f\x8b", "compressed with gzip; unpack it first"},
	{"\x89HDF", "an HDF5 file; save one array with numpy.save"},
	{"PAR1", "a Parquet file; save the embeddings as .npy or CSV"},
	{"\xff\xd8\xff", "a JPEG photo; run a face model on it and pass the embedding"},
	{"\x89PNG", "a PNG image; run a face model on it and pass the embedding"},
	{"faceveil-key-", "a key, not an embedding"},
	{"fvt1/", "a template, not an embedding"},
}

// literalStart matches text that opens, after comments and code fences, with a bracket or with a call such as "array(".
var literalStart = regexp.MustCompile(`^(\s|(#|//|\x60).*\n)*([\[{(]|(\w+\.)?(array|tensor|Tensor|Float\d+Array)\()`)

func scanText(raw io.Reader, out *collector) error {
	text := bufio.NewReaderSize(textfile.Decode(raw), headSize)
	head, err := peek(text, headSize)
	switch {
	case err != nil:
		return err
	case bytes.IndexByte(head, 0) >= 0:
		return fmt.Errorf("byte %d: binary data that is not .npy; raw floats do not say their type and length, so save them with numpy.save",
			bytes.IndexByte(head, 0))
	case literalStart.Match(head):
		return scanLiterals(text, out)
	case bytes.ContainsRune(head, '\r') && !bytes.ContainsRune(head, '\n'):
		return scanText(returnsAsNewlines{text}, out)
	}
	return scanTable(text, head, out)
}

// peek returns the next n bytes, or fewer at the end of the input.
func peek(r *bufio.Reader, n int) ([]byte, error) {
	head, err := r.Peek(n)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}
