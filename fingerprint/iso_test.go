package fingerprint

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/synthetic"
)

// isoRecord writes one view for each list of minutiae, with the same extended data after each.
func isoRecord(xResolution, yResolution uint16, extended string, views ...[]Minutia) []byte {
	put := binary.BigEndian.AppendUint16
	record := []byte("FMR\x00 20\x00LLLL\x00\x00\x05\x00\x05\x00")
	record = append(put(put(record, xResolution), yResolution), byte(len(views)), 0)
	for number, minutiae := range views {
		record = append(record, 2, byte(number<<4), 80, byte(len(minutiae)))
		for i, m := range minutiae {
			record = put(record, uint16(i%3)<<14|uint16(math.Round(m.X*float64(xResolution)/197)))
			record = put(record, uint16(math.Round(m.Y*float64(yResolution)/197)))
			record = append(record, byte(int(math.Round(m.Degrees*256/360))), 60)
		}
		record = append(put(record, uint16(len(extended))), extended...)
	}
	binary.BigEndian.PutUint32(record[8:], uint32(len(record)))
	return record
}

func patched(data []byte, at int, with ...byte) []byte {
	data = slices.Clone(data)
	copy(data[at:], with)
	return data
}

func TestReadISO(t *testing.T) {
	first, second := touch(1, 1), touch(1, 2)
	one, both := []*Print{mustPrint(t, first)}, []*Print{mustPrint(t, first), mustPrint(t, second)}
	const coreAndDelta = "\x00\x02\x00\x0a\x01\x00\x80\x00\x90\x00"
	for name, test := range map[string]struct {
		record []byte
		want   []*Print
	}{
		"500 dpi":            {isoRecord(197, 197, "", first), one},
		"1000 dpi":           {isoRecord(394, 394, "", first), one},
		"569 dpi":            {isoRecord(224, 224, "", first), one},
		"oblong pixels":      {isoRecord(197, 394, "", first), one},
		"padded with zeros":  {append(isoRecord(197, 197, "", first), make([]byte, 700)...), one},
		"two views":          {isoRecord(197, 197, "", first, second), both},
		"with extended data": {isoRecord(197, 197, coreAndDelta, first, second), both},
		"over 64 KB":         {isoRecord(197, 197, strings.Repeat("v", 40000), first, second), both},
	} {
		prints, err := Read(bytes.NewReader(test.record))
		require.NoError(t, err, name)
		assert.Equal(t, test.want, prints, name)
	}
}

func TestReadISORefuses(t *testing.T) {
	good := isoRecord(197, 197, "", touch(1, 1))
	for want, record := range map[string][]byte{
		"its header takes 24":                good[:20],
		"truncated: it declares":             good[:100],
		"less than its header":               patched(good, 8, 0, 0, 0, 23),
		`version "030"`:                      patched(good, 4, '0', '3', '0'),
		"ANSI INCITS 378":                    patched(good, 8, good[10], good[11], 0, 0x33),
		"keep one record in a file":          slices.Repeat(good, 2),
		"resolution is 0 × 197":              patched(good, 18, 0, 0),
		"500 dpi is written as 197":          isoRecord(500, 500, "", touch(1, 1)),
		"looks like dots an inch":            isoRecord(197, 569, "", touch(1, 1)),
		"holds no finger view":               isoRecord(197, 197, ""),
		"finger view 2 runs past its end":    patched(good, 22, 2),
		"finger view 1 runs past its end":    patched(good, 27, 200),
		"view 1 runs past":                   patched(good, len(good)-1, 9),
		"belong to no finger view":           patched(isoRecord(197, 197, "", touch(1, 1), touch(1, 2)), 22, 1),
		"finger view 2: too few minutiae: 3": isoRecord(197, 197, "", touch(1, 1), touch(1, 2)[:3]),
		"too large for minutiae":             append(slices.Clone(good), make([]byte, MaxFileSize)...),
	} {
		_, err := Read(bytes.NewReader(record))
		require.ErrorContains(t, err, want)
	}
	for size := len(isoMagic); size < len(good); size++ {
		_, err := Read(bytes.NewReader(good[:size]))
		require.ErrorContains(t, err, "truncated")
	}
}

func FuzzRead(f *testing.F) {
	f.Add(isoRecord(197, 197, "", touch(1, 1)[:25]))
	f.Add(isoRecord(394, 224, "\x01\x01\x00\x05!", touch(1, 1)[:25], touch(1, 2)[:25]))
	f.Add([]byte(synthetic.Touch(1, 1)[:25].Text()))
	f.Add([]byte("Export\n# x y degrees\n\"y\";x;angle (deg);type\n1;2;3,5;ending\n"))
	f.Add([]byte("\xff\xfe2\x00\r\x001\x00,\x002\x00,\x003\x00"))
	other := mustPrint(f, touch(1, 3))
	f.Fuzz(func(t *testing.T, data []byte) {
		prints, err := Read(bytes.NewReader(data))
		require.Equal(t, err == nil, len(prints) > 0)
		for _, p := range prints {
			require.InDelta(t, 0.5, Similarity(p, other), 0.5)
			stored, ok := parsePrint(appendCylinders(nil, p.cylinders))
			require.True(t, ok, "a model must be able to hold every print that is read")
			require.Equal(t, p, stored)
		}
	})
}
