package embedfile

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/x448/float16"

	"github.com/faceveil/faceveil/core"
)

// dtype is a type of NumPy's: of floats ('f'), integers ('i', 'u') or strings ('U', 'S').
type dtype struct {
	kind              byte
	size              int // in bytes
	bigEndian, isText bool
}

var (
	dtypeCode       = regexp.MustCompile(`^([<>|=]?)(f[248]|[iu][1248]|[US][1-9]\d{0,3})$`)
	hexPrefix       = regexp.MustCompile(`^(\\+|0)x`)
	dtypeNames      = map[string]string{"float16": "f2", "float32": "f4", "float64": "f8", "int8": "i1", "uint8": "u1"}
	nativeBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1
)

func parseDType(name string) (t dtype, err error) {
	code := dtypeCode.FindStringSubmatch(cmp.Or(dtypeNames[name], name, "f4"))
	if code == nil {
		return t, errors.New(`the array holds pickled objects, or another type than numbers or strings; save it with astype("float32") or astype(str)`)
	}
	t.kind, t.bigEndian, t.isText = code[2][0], code[1] == ">", strings.ContainsAny(code[2], "US")
	if t.size, err = strconv.Atoi(code[2][1:]); t.kind == 'U' {
		t.size *= 4
	}
	return t, err
}

// value returns the number at the start of raw.
func (t dtype) value(raw []byte) float64 {
	var word [8]byte
	if copy(word[:], raw[:t.size]); t.bigEndian {
		slices.Reverse(word[:t.size])
	}
	switch bits, unused := binary.LittleEndian.Uint64(word[:]), 64-8*t.size; {
	case t.kind == 'u':
		return float64(bits)
	case t.kind == 'i':
		return float64(int64(bits<<unused) >> unused)
	case t.size == 2:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case t.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	default:
		return math.Float64frombits(bits)
	}
}

func (t dtype) decode(row []float32, raw []byte) {
	switch t {
	case dtype{kind: 'f', size: 4, bigEndian: nativeBigEndian}:
		// Converting value by value would take half as long as protecting the row.
		copy(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(row))), 4*len(row)), raw)
	case dtype{kind: 'f', size: 8}:
		for i := range row {
			row[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i : 8*i+8])))
		}
	default:
		for i := range row {
			row[i] = float32(t.value(raw[i*t.size:]))
		}
	}
}

// scanRaw reads values that have nothing around them.
func (c *collector) scanRaw(r io.Reader) error {
	length := cmp.Or(c.Dim, c.Expected)
	raw := make([]byte, cmp.Or(length, core.MaxDim+128)*c.dtype.size)
	for {
		n, err := io.ReadFull(r, raw)
		if err == io.EOF {
			return nil
		} else if err != nil && err != io.ErrUnexpectedEOF {
			return err
		} else if err := c.add(row{raw: raw[:n]}); err != nil {
			return err
		} else if length == 0 && c.width > 128 && c.width%128 == 0 {
			return errors.New("the raw values could be one embedding or several" + flatHint)
		}
	}
}

// holdsBytes reports whether a row is bytes, raw or encoded, or written as numbers that are no values as they stand.
func (c *collector) holdsBytes(r row) bool {
	noByte := func(v float32) bool { return !isWhole(v) || v < math.MinInt8 || v > math.MaxUint8 }
	if len(r.values) < minPlausible || slices.ContainsFunc(r.values, noByte) {
		return r.encoded != "" || r.raw != nil
	}
	return c.DType != "" || slices.Max(r.values) > 0 && core.CheckEmbedding(r.values[:min(len(r.values), core.MaxDim)]) != nil
}

// decodeBytes returns the values in bytes that are raw, in hex or base64, or written as numbers.
func (c *collector) decodeBytes(r row) (values []float32, err error) {
	if c.DType == "" {
		return nil, errors.New("binary data (raw bytes, base64 or hex) does not say its type" + dtypeHint)
	}
	if r.encoded != "" {
		if r.raw, err = hex.DecodeString(hexPrefix.ReplaceAllString(r.encoded, "")); err != nil {
			r.raw, err = base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(r.encoded))
		}
	}
	for _, value := range r.values {
		r.raw = append(r.raw, byte(int(value)))
	}
	values = make([]float32, len(r.raw)/c.dtype.size)
	c.dtype.decode(values, r.raw)
	// Under the wrong type, exponents come out of other bits.
	if err != nil || len(values) == 0 || len(r.raw)%c.dtype.size != 0 ||
		slices.Max(values) > 1e6 || max(slices.Max(values), -slices.Min(values)) < 1e-4 {
		return nil, fmt.Errorf("the bytes are damaged, or no embedding of %s; check --dtype", c.DType)
	}
	return values, nil
}
