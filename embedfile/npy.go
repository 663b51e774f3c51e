package embedfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	mathbits "math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/faceveil/faceveil/core"
)

const (
	npyMagic     = "\x93NUMPY"
	maxNPYHeader = 10000 // NumPy's own limit
)

// npyHeader is parsed here, and npyio serves only the tests. Its reader panics on a header that lacks a newline or has
// its keys in another order, allocates whatever length the header claims, and refuses version 3, so guarding it would
// take this same parser. It also neither streams nor reads float16.
type npyHeader struct {
	kind       byte // 'f', 'i' or 'u'
	size       int  // bytes of one value
	bigEndian  bool
	fortran    bool
	rows, cols int
}

var (
	npyType    = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)(f[248]|[iu][1248])['"]`)
	npyObjects = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]\|?O`)
	npyOrder   = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
	digits     = regexp.MustCompile(`\d+`)

	errNPYHeader = errors.New("the .npy header is damaged or cut short")
)

func readNPYHeader(r io.Reader) (npyHeader, error) {
	var start [len(npyMagic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return npyHeader{}, errNPYHeader
	}
	var length [4]byte
	lengthSize, known := map[byte]int{1: 2, 2: 4, 3: 4}[start[len(npyMagic)]]
	if !known {
		return npyHeader{}, fmt.Errorf("the .npy header has version %d; versions 1 to 3 are known", start[len(npyMagic)])
	}
	if _, err := io.ReadFull(r, length[:lengthSize]); err != nil {
		return npyHeader{}, errNPYHeader
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > maxNPYHeader {
		return npyHeader{}, fmt.Errorf("the .npy header claims %d bytes; the limit is %d", size, maxNPYHeader)
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(r, text); err != nil {
		return npyHeader{}, errNPYHeader
	}
	return parseNPYHeader(string(text))
}

func parseNPYHeader(text string) (npyHeader, error) {
	dtype, order, shape := npyType.FindStringSubmatch(text), npyOrder.FindStringSubmatch(text), npyShape.FindStringSubmatch(text)
	switch {
	case order == nil || shape == nil:
		return npyHeader{}, errNPYHeader
	case npyObjects.MatchString(text):
		return npyHeader{}, errors.New("the array holds pickled Python objects; save numpy.stack(rows) instead")
	case dtype == nil:
		return npyHeader{}, errors.New(`the array's type is not float16, float32, float64 or an integer; save array.astype("float32")`)
	}
	h := npyHeader{kind: dtype[2][0], size: int(dtype[2][1] - '0'), bigEndian: dtype[1] == ">", fortran: order[1] == "True"}
	var axes []int
	for _, axis := range digits.FindAllString(shape[1], -1) {
		n, err := strconv.ParseInt(axis, 10, 32)
		if err != nil {
			return h, errNPYHeader
		}
		if n != 1 {
			axes = append(axes, int(n))
		}
	}
	shapeText := strings.TrimSpace(shape[1])
	switch {
	case len(axes) == 0 || slices.Contains(axes, 0):
		return h, fmt.Errorf("no embedding: the array's shape is (%s)", shapeText)
	case len(axes) > 2:
		return h, fmt.Errorf("the array's shape is (%s); reshape it to one embedding a row", shapeText)
	case len(axes) == 1:
		h.rows, h.cols, h.fortran = 1, axes[0], false
	default:
		h.rows, h.cols = axes[0], axes[1]
	}
	if h.cols > core.MaxDim {
		return h, fmt.Errorf("the array's shape is (%s), and %w", shapeText, errTooLong)
	}
	return h, nil
}

// scanNPY also reads arrays that repeated calls of numpy.save appended to one file.
func scanNPY(r *bufio.Reader, out *collector) error {
	for {
		h, err := readNPYHeader(r)
		if err != nil {
			return err
		}
		if h.fortran {
			err = h.scanColumns(r, out)
		} else {
			err = h.scanRows(r, out)
		}
		if err != nil {
			return err
		}
		rest, err := peek(r, len(npyMagic))
		if err != nil || len(rest) == 0 {
			return err
		}
		if string(rest) != npyMagic {
			return fmt.Errorf("data follows row %d, which the .npy header says is the last", out.rows)
		}
	}
}

func (h npyHeader) scanRows(r *bufio.Reader, out *collector) error {
	row := make([]float32, h.cols)
	for i := range h.rows {
		raw, err := peek(r, h.cols*h.size)
		if err != nil {
			return err
		}
		if len(raw) < h.cols*h.size {
			return fmt.Errorf("the file is cut short in row %d of %d, after %d of its %d values", i+1, h.rows, len(raw)/h.size, h.cols)
		}
		h.decode(row, raw)
		if _, err := r.Discard(len(raw)); err != nil {
			return err
		}
		if err := out.add(row, 0); err != nil {
			return err
		}
	}
	return nil
}

func (h npyHeader) scanColumns(r io.Reader, out *collector) error {
	if h.rows > MaxValues/h.cols {
		return ErrTooLarge
	}
	// The buffer grows with the data that arrives, not with what the header claims.
	raw, err := io.ReadAll(io.LimitReader(r, int64(h.rows*h.cols)*int64(h.size)))
	if err != nil {
		return err
	}
	if len(raw)/h.size < h.rows*h.cols {
		return fmt.Errorf("the file is cut short in column %d of %d", len(raw)/h.size/h.rows+1, h.cols)
	}
	row := make([]float32, h.cols)
	for i := range h.rows {
		for j := range row {
			row[j] = h.value(raw[(j*h.rows+i)*h.size:])
		}
		if err := out.add(row, 0); err != nil {
			return err
		}
	}
	return nil
}

var nativeBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

func (h npyHeader) decode(row []float32, raw []byte) {
	switch {
	case h.kind == 'f' && h.size == 4 && h.bigEndian == nativeBigEndian:
		// Converting value by value would take half as long as protecting the row.
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&row[0])), 4*len(row)), raw)
	case h.kind == 'f' && h.size == 8 && !h.bigEndian:
		for i := range row {
			row[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i : 8*i+8])))
		}
	default:
		for i := range row {
			row[i] = h.value(raw[i*h.size:])
		}
	}
}

func (h npyHeader) value(raw []byte) float32 {
	var bits uint64
	switch h.size {
	case 1:
		bits = uint64(raw[0])
	case 2:
		bits = uint64(binary.LittleEndian.Uint16(raw))
	case 4:
		bits = uint64(binary.LittleEndian.Uint32(raw))
	default:
		bits = binary.LittleEndian.Uint64(raw)
	}
	unused := 64 - 8*h.size
	if h.bigEndian {
		bits = mathbits.ReverseBytes64(bits) >> unused
	}
	switch {
	case h.kind == 'u':
		return float32(bits)
	case h.kind == 'i':
		return float32(int64(bits<<unused) >> unused)
	case h.size == 2:
		return fromFloat16(uint32(bits))
	case h.size == 4:
		return math.Float32frombits(uint32(bits))
	}
	return float32(math.Float64frombits(bits))
}

func fromFloat16(half uint32) float32 {
	bits := half&0x8000<<16 | half&0x7fff<<13
	if half&0x7c00 == 0x7c00 {
		return math.Float32frombits(bits | 0x7f800000)
	}
	return math.Float32frombits(bits) * 0x1p112 // the exponents' biases differ by 112
}
