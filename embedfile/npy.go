package embedfile

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/faceveil/faceveil/core"
)

const (
	npyMagic     = "\x93NUMPY"
	maxNPYHeader = 10000 // NumPy's own limit
	// Embeddings hardly compress, so an array that unpacks to more than both of these is a mistake or a bomb.
	maxUnpacked, maxRatio = 64 << 20, 100
)

// npyHeader is parsed here, and npyio serves only the tests. Its reader panics on a header that lacks a newline or has
// its keys in another order, allocates whatever length the header claims, and refuses version 3, so guarding it would
// take this same parser. It also neither streams nor reads float16.
type npyHeader struct {
	dtype
	fortran    bool
	rows, cols int
}

var (
	npyType      = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]?([^'"]+)`)
	npyOrder     = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape     = regexp.MustCompile(`['"]shape['"]\s*:\s*\(((\s*\d{1,10}L?\s*(,|\b))*)\s*\)`)
	npzName      = regexp.MustCompile(`(?i)^(face_?)?(emb(edding)?|descriptor|encoding|vector|feature)s?$`) // but no mean_embedding
	errNPYHeader = errors.New("the .npy header is damaged, cut short, too long, or of a version after 3")
)

func readNPYHeader(r *bufio.Reader) (h npyHeader, err error) {
	start, _ := r.Peek(12) // the magic, the version and the size; an error leaves it short
	if len(start) < 12 || string(start[:len(npyMagic)]) != npyMagic {
		return h, errNPYHeader
	}
	size, before := binary.LittleEndian.Uint32(start[8:]), 12
	if start[6] == 1 { // the version
		size, before = size&0xffff, 10
	}
	raw := make([]byte, before+int(min(size, maxNPYHeader)))
	_, err = io.ReadFull(r, raw)
	code, order, shape := npyType.FindStringSubmatch(string(raw)), npyOrder.FindStringSubmatch(string(raw)), npyShape.FindStringSubmatch(string(raw))
	if err != nil || raw[6] > 3 || size > maxNPYHeader || code == nil || order == nil || shape == nil {
		return h, errNPYHeader
	}
	h.dtype, err = parseDType(code[1])
	var axes []int
	for axis := range strings.FieldsFuncSeq(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		if n, _ := strconv.ParseInt(axis, 10, 32); n != 1 { // past the range it is the largest, which no file bears out
			axes = append(axes, int(n))
		}
	}
	if len(axes) == 0 || len(axes) > 2 || slices.Contains(axes, 0) {
		return h, cmp.Or(err, fmt.Errorf("no embedding: the array's shape is (%s); reshape it to one embedding a row", shape[1]))
	}
	if h.rows, h.cols = 1, axes[len(axes)-1]; len(axes) == 2 {
		h.rows, h.fortran = axes[0], order[1] == "True"
	}
	return h, err
}

// scanNPY also reads arrays that repeated calls of numpy.save appended to one file.
func (c *collector) scanNPY(r *bufio.Reader) error {
	for {
		h, err := readNPYHeader(r)
		if h.rows == 1 && c.Dim > 0 && h.cols%c.Dim == 0 && c.DType == "" {
			h.rows, h.cols = h.cols/c.Dim, c.Dim
		}
		if err != nil || h.isText {
			return cmp.Or(err, errors.New(`the array holds strings; save its numbers with astype("float32")`))
		} else if h.cols > core.MaxDim {
			return fmt.Errorf("the rows have %d values, and an embedding at most %d%s", h.cols, core.MaxDim, flatHint)
		} else if err := c.scanRows(r, h); err != nil {
			return err
		}
		if next, err := r.Peek(1); err == io.EOF {
			return nil
		} else if err != nil || next[0] != npyMagic[0] {
			return cmp.Or(err, fmt.Errorf("data follows row %d, which the .npy header says is the last", h.rows))
		}
	}
}

func (c *collector) scanRows(r *bufio.Reader, h npyHeader) (err error) {
	var raw []byte
	if h.fortran {
		raw, err = h.readWhole(r)
	}
	if isModelLength(h.cols) {
		c.announced = h.rows
	}
	values := make([]float32, h.cols)
	for i := 0; i < h.rows && err == nil; i++ {
		if h.fortran {
			for j := range values {
				values[j] = float32(h.value(raw[(j*h.rows+i)*h.size:]))
			}
		} else if raw, err = r.Peek(h.cols * h.size); err != nil {
			return fmt.Errorf("the file is cut short in row %d of %d, after %d of %d values (%w)", i+1, h.rows, len(raw)/h.size, h.cols, err)
		} else {
			h.decode(values, raw)
			_, _ = r.Discard(len(raw)) // they are in the buffer
		}
		err = c.add(row{values: values})
	}
	return err
}

// readWhole allocates for the data that arrives, not for what the header claims.
func (h npyHeader) readWhole(r io.Reader) ([]byte, error) {
	size := int64(h.rows) * int64(h.cols)
	if size > MaxValues || size*int64(h.size) > 8*MaxValues {
		return nil, ErrTooLarge
	}
	raw, err := io.ReadAll(io.LimitReader(r, size*int64(h.size)))
	if int64(len(raw)/h.size) < size {
		return nil, cmp.Or(err, fmt.Errorf("the file is cut short after %d of its %d values", len(raw)/h.size, size))
	}
	return raw, err
}

func readNPYLabels(r *bufio.Reader, rows int) (labels []string, err error) {
	h, err := readNPYHeader(r)
	if err != nil || h.rows != 1 || h.cols != rows {
		return nil, cmp.Or(err, fmt.Errorf("the array has %d × "+countFault, h.rows, h.cols, rows))
	}
	raw, err := h.readWhole(r)
	for label := range slices.Chunk(raw, h.size) {
		if h.kind == 'U' { // it replaces what it cannot decode
			label, _ = utf32.UTF32(utf32.Endianness(!h.bigEndian), utf32.IgnoreBOM).NewDecoder().Bytes(label)
		} else if !h.isText && math.Abs(h.value(label)) < 1<<53 {
			label = strconv.AppendFloat(nil, h.value(label), 'f', -1, 64)
		} else if !h.isText {
			return nil, errors.New("a label is NaN, or a number of over 15 digits; save the labels with astype(str)")
		}
		labels = append(labels, string(bytes.TrimRight(label, "\x00")))
	}
	return labels, err
}

func (c *collector) scanNPZ(r io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(r, 4*MaxValues+1))
	if err != nil || len(data) > 4*MaxValues {
		return cmp.Or(err, ErrTooLarge)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("the archive is damaged or cut short: %w", err)
	}
	var names []string
	for _, member := range archive.File {
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if names = append(names, name); !isArray {
			return errors.New("this zip archive (.pt, .xlsx or the like) is no .npz; save the array with numpy.save, or the sheet as CSV")
		} else if member.UncompressedSize64 > max(maxUnpacked, maxRatio*uint64(len(data))) {
			return fmt.Errorf("an array unpacks to over %d times the archive's size; save it with numpy.save", maxRatio)
		}
	}
	found := prefer(prefer(names, func(name string) bool { return name != c.Identity }), npzName.MatchString)
	array, err := archive.Open(cmp.Or(c.Column, pick(found, 0)[0]) + ".npy") // in memory, so it needs no closing
	if err != nil || len(found) != 1 && c.Column == "" {
		return fmt.Errorf("the archive holds the arrays %.40q\nhint: --column names that of the embeddings", names[:min(len(names), 20)])
	}
	err = c.scanNPY(bufio.NewReaderSize(array, 64<<10))
	if labels, absent := archive.Open(c.Identity + ".npy"); err == nil && absent == nil {
		c.labels, err = readNPYLabels(bufio.NewReader(labels), c.rows)
	}
	return err
}
