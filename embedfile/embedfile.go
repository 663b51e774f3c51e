// Package embedfile reads embeddings in the forms people save them: .npy and .npz, JSON and JSON Lines, delimited
// text, and the printouts of NumPy, PyTorch and PostgreSQL. The content decides the form, never the file's name.
//
// A file with two readings is refused, with a hint that names the flag of the option that settles it.
// An error names the cause and the place. It never quotes a value, because values are biometric data.
package embedfile

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/internal/textfile"
)

const (
	// MaxValues bounds what is held in memory at once (1 GiB): all of a file for Read, and for Scan
	// one JSON object, a Fortran-ordered array or an archive. Everything else streams.
	MaxValues = 1 << 28
	// headSize is how much of a file decides its form. It holds a header and several of the longest rows.
	headSize = 1 << 20
	// minPlausible is the shortest run of numbers taken for an embedding where a box or a counter could be meant.
	minPlausible = 16

	maxDepth      = 32       // of brackets, and of folders in a label
	maxToken      = 64 << 20 // room for a photo in a string
	nodeCost      = 256      // what a member or an inner list counts as, in values: there may be 2^20
	maxTitleRows  = 1000
	sampleSize    = 128 << 10 // decides a table's delimiter
	maxLabelsFile = 256 << 20
)

// ErrTooLarge refuses a file that would take too much memory.
var ErrTooLarge = fmt.Errorf("more than %d values would be in memory at once; split the file", MaxValues)

// Options say what a file leaves open. The zero value reads the files that leave nothing open.
type Options struct {
	Column         string // the field, array or columns of the embedding
	Dim            int    // its length
	Expected       int    // the length that a policy or credential wants, which settles doubts
	DType          string // the type of raw, base64 or hex values
	Identity       string // the field, array or columns of the labels
	IdentityFolder string // the folders of a label's path that name the person
	labeled        bool   // the number of labels will show whether the rows are the embeddings
}

// File is what a file of embeddings holds.
type File struct {
	Embeddings [][]float32
	Identities []string
	Model      string // if the file is output of faceveil-embed
}

// Read returns at least one embedding, and stops with ErrTooLarge past maxValues. "-" is standard input.
func (o Options) Read(path string, maxValues int) (file File, err error) {
	c := &collector{Options: o, visit: func(embedding []float32) error {
		if (len(file.Embeddings)+1)*max(len(embedding), minPlausible) > maxValues {
			return ErrTooLarge
		}
		file.Embeddings = append(file.Embeddings, slices.Clone(embedding))
		return nil
	}}
	err = textfile.With(path, func(r io.Reader) (err error) {
		if err = c.scan(r); err == nil && o.Identity != "" {
			file.Identities, err = o.identitiesOf(c.labels, len(file.Embeddings))
		}
		return err
	})
	file.Model = c.model
	return file, err
}

// Scan calls visit with every embedding of r in order. All have one length and pass core.CheckEmbedding.
// The slice is valid only during the call.
func (o Options) Scan(r io.Reader, visit func(embedding []float32) error) error {
	return (&collector{Options: o, visit: visit}).scan(r)
}

var (
	pickle         = "a Python pickle, which can run code when loaded"
	foreignFormats = map[string]string{
		"\x80\x02": pickle, "\x80\x03": pickle, "\x80\x04\x95": pickle, "\x80\x05\x95": pickle, "\x1f\x8b\x08": "compressed with gzip",
		"\x89HDF": "an HDF5 file", "MATLAB ": "a MATLAB file", "PAR1": "a Parquet file", "%YAML": "YAML", "<?xml": "XML",
		"\xff\xd8\xff": "a JPEG photo, not a face model's output", "\x89PNG": "a PNG image, not a face model's output",
		"faceveil-key-": "a key, not an embedding", "fvt1/": "a template, not an embedding",
	}
	// literalStart matches text that opens, after comments and code fences, with a bracket or with a call such as "array(".
	literalStart  = regexp.MustCompile(`^(\s|(#|//|\x60).*\n)*([\[{(]|(\w+\.)?(array|tensor|Tensor|(Float|Int|Uint)\d+Array)\()`)
	wrappedBase64 = regexp.MustCompile(`^([A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{76})\r?\n`) // as openssl and base64 print it
	controlByte   = regexp.MustCompile(`[\x00-\x08\x0e-\x19]`)
)

func (c *collector) scan(r io.Reader) (err error) {
	if c.dtype, err = parseDType(c.DType); err != nil || c.dtype.isText {
		return errors.New("--dtype must be float16, float32, float64, int8, uint8, or a NumPy code such as >f4")
	} else if c.Dim != 0 && (c.Dim < 2 || c.Dim > core.MaxDim) {
		return fmt.Errorf("--dim must be from 2 to %d", core.MaxDim)
	}
	raw := bufio.NewReaderSize(r, 128<<10)
	start, _ := raw.Peek(1 << 10) // an error comes again when the text is read
	for magic, format := range foreignFormats {
		if bytes.HasPrefix(start, []byte(magic)) && (len(magic) > 2 || c.DType == "") { // raw values can start with any two bytes
			return fmt.Errorf("this is %s; pass embeddings as .npy, JSON or CSV", format)
		}
	}
	switch decoded, _ := io.ReadAll(textfile.Decode(bytes.NewReader(start))); {
	case bytes.HasPrefix(start, []byte(npyMagic)) && c.Column != "":
		return fmt.Errorf("a .npy file has no columns for --column %.40q to pick", c.Column)
	case bytes.HasPrefix(start, []byte(npyMagic)):
		err = c.scanNPY(raw)
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		err = c.scanNPZ(raw)
	case controlByte.Match(decoded):
		err = c.scanRaw(raw)
	case wrappedBase64.Match(decoded):
		err = c.scanRaw(base64.NewDecoder(base64.StdEncoding, textfile.Decode(raw)))
	default:
		text := bufio.NewReaderSize(textfile.Decode(raw), headSize)
		if start, _ = text.Peek(headSize); literalStart.Match(start) {
			err = c.scanLiterals(text)
		} else {
			err = c.scanTable(text, start)
		}
	}
	return c.finish(err)
}
