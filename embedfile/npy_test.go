package embedfile

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"codeberg.org/sbinet/npyio"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

func npyFile(dtype, fortran, shape string, values any) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", dtype, fortran, shape)
	file := append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header))), header...)
	var order binary.ByteOrder = binary.LittleEndian
	if dtype[0] == '>' {
		order = binary.BigEndian
	}
	file, err := binary.Append(file, order, values)
	if err != nil {
		panic(err)
	}
	return file
}

func npzFile(arrays map[string][]byte) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, array := range arrays {
		member, _ := archive.Create(name + ".npy") // a buffer takes everything
		_, _ = member.Write(array)
	}
	_ = archive.Close()
	return file.Bytes()
}

func TestNPZ(t *testing.T) {
	rows, other := npyFile("<f4", "False", "2, 2", []float32{1, 2, 3, 4}), npyFile("<f4", "False", "2,", []float32{5, 6})
	for _, arrays := range []map[string][]byte{
		{"arr_0": rows},
		{"features": rows, "names": npyFile("|O", "False", "2,", []byte{})},
		{"scores": other, "embeddings": rows},
	} {
		got, err := scanAll(bytes.NewReader(npzFile(arrays)))
		require.NoError(t, err)
		assert.Equal(t, [][]float32{{1, 2}, {3, 4}}, got)
	}

	whole := npzFile(map[string][]byte{"x": rows})
	ones := npyFile("|i1", "False", "131073, 512", bytes.Repeat([]byte{1}, 131073*512))
	wrongSum := bytes.Clone(whole)
	wrongSum[bytes.Index(whole, []byte("PK\x01\x02"))+16]++
	for cause, file := range map[string][]byte{
		"--column":   npzFile(map[string][]byte{"train": rows, "test": rows}),
		`"scores"`:   npzFile(map[string][]byte{"x": npyFile("|i1", "False", "2,", []int8{7, -8}), "scores": other}),
		"cut short":  whole[:len(whole)-9],
		"checksum":   wrongSum,
		"is no .npz": bytes.ReplaceAll(whole, []byte("x.npy"), []byte("x.pkl")),
		"100 times":  npzFile(map[string][]byte{"x": ones}),
	} {
		_, err := scanAll(bytes.NewReader(file))
		assert.ErrorContains(t, err, cause)
	}
}

func TestNPYTypesAndOrders(t *testing.T) {
	var written bytes.Buffer
	require.NoError(t, npyio.Write(&written, mat.NewDense(2, 3, []float64{1, -2, 3, 4, 5, -6})))
	for name, file := range map[string][]byte{
		"by npyio":   written.Bytes(),
		"float32":    npyFile("<f4", "False", "2, 3", []float32{1, -2, 3, 4, 5, -6}),
		"big-endian": npyFile(">f4", "False", "2, 3", []float32{1, -2, 3, 4, 5, -6}),
		"float16":    npyFile("<f2", "False", "2, 3", []uint16{0x3c00, 0xc000, 0x4200, 0x4400, 0x4500, 0xc600}),
		"int8":       npyFile("|i1", "False", "2, 3", []int8{1, -2, 3, 4, 5, -6}),
		"int16":      npyFile(">i2", "False", "2L, 3L", []int16{1, -2, 3, 4, 5, -6}),
		"fortran":    npyFile(">f8", "True", "2, 3", []float64{1, 4, -2, 5, 3, -6}),
		"batches":    npyFile("<f4", "False", "2, 1, 3", []float32{1, -2, 3, 4, 5, -6}),
		"appended":   slices.Concat(npyFile("<f4", "False", "3,", []float32{1, -2, 3}), npyFile("<f8", "True", "3, 1", []float64{4, 5, -6})),
	} {
		rows, err := scanAll(bytes.NewReader(file))
		require.NoError(t, err, name)
		assert.Equal(t, [][]float32{{1, -2, 3}, {4, 5, -6}}, rows, name)
	}
}

func TestFloat16Extremes(t *testing.T) {
	rows, err := scanAll(bytes.NewReader(npyFile("<f2", "False", "3,", []uint16{0x0001, 0x7bff, 0x8400})))
	require.NoError(t, err)
	assert.Equal(t, [][]float32{{0x1p-24, 65504, -0x1p-14}}, rows)
}

func TestHostileNPY(t *testing.T) {
	two := []float32{1, 2}
	for _, c := range []struct {
		file  []byte
		cause string
	}{
		{[]byte(npyMagic), "header"},
		{[]byte(npyMagic + "\x09\x00\x00\x00"), "version"},
		{[]byte(npyMagic + "\x02\x00\xff\xff\xff\xff"), "too long"},
		{[]byte(npyMagic + "\x01\x00\x02\x00{}"), "header"},
		{npyFile("<f4", "False", "-1, 2", two), "header"},
		{npyFile("<f4", "False", "99999999999999999999, 2", two), "header"},
		{npyFile("<f4", "False", "2000000000, 2", two), "cut short in row 2 of 2000000000"},
		{npyFile("<f4", "True", "2000000000, 2", two), "split the file"},
		{npyFile("<f4", "True", "20000, 2", two), "cut short after 2 of"},
		{npyFile("<f4", "False", "2, 2000000000", two), "at most 4096"},
		{npyFile("<f4", "False", "0, 2", two), "no embedding"},
		{npyFile("<f4", "False", "", two), "no embedding"},
		{npyFile("<f4", "False", "2, 2, 2", two), "reshape"},
		{npyFile("<f4", "False", "2,", []float32{1, 2, 3}), "data follows row 1"},
		{npyFile("|O", "False", "2,", two), "pickled"},
		{npyFile("<c8", "False", "2,", two), "astype"},
		{npyFile("<f2", "False", "2,", []uint16{1, 0x7c00}), "row 1"},
	} {
		_, err := scanAll(bytes.NewReader(c.file))
		assert.ErrorContains(t, err, c.cause)
	}
}
