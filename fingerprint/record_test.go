package fingerprint

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/faceveil/faceveil/core"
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

func TestReadRecordRefuses(t *testing.T) {
	good := isoRecord(197, 197, "", touch(1, 1))
	for want, record := range map[string][]byte{
		"end within the header":              good[:20],
		"truncated: it declares":             good[:100],
		"less than its header":               patched(good, 8, 0, 0, 0, 23),
		`version "040"`:                      patched(good, 4, '0', '4', '0'),
		"as only an ISO record has":          patched(otherWriters(t, "ansi-2004"), ansi2004HeaderSize+4+4, 200),
		"take 0 bytes each":                  slices.Concat([]byte("FMR\x00030\x00\x00\x00\x00\x31\x00\x01\x00\x00\x00\x00\x22"), make([]byte, 30)),
		"or a second record":                 []byte(strings.Repeat(base64.StdEncoding.EncodeToString(good[:100])+"\n", 2)),
		"base64, but not of a minutiae":      []byte("Rk1SAQID"),
		"keep one record in a file":          slices.Repeat(good, 2),
		"resolution is 0 × 197":              patched(good, 18, 0, 0),
		"500 dpi is written as 197":          isoRecord(500, 500, "", touch(1, 1)),
		"looks like dots an inch":            isoRecord(197, 569, "", touch(1, 1)),
		"holds no finger view":               isoRecord(197, 197, ""),
		"finger view 2 does not fit":         patched(good, 22, 2),
		"finger view 1 does not fit":         patched(good, 27, 200),
		"view 1 does not fit its length":     patched(good, len(good)-1, 9),
		"belong to no finger view":           patched(isoRecord(197, 197, "", touch(1, 1), touch(1, 2)), 22, 1),
		"finger view 2: too few minutiae: 3": isoRecord(197, 197, "", touch(1, 1), touch(1, 2)[:3]),
		"too large for minutiae":             append(slices.Clone(good), make([]byte, MaxFileSize)...),
	} {
		_, err := Read(bytes.NewReader(record))
		require.ErrorContains(t, err, want)
	}
	for _, standard := range standards {
		record := otherWriters(t, standard)
		for size := len(recordMagic); size < len(record); size++ {
			_, err := Read(bytes.NewReader(record[:size]))
			require.ErrorContains(t, err, "truncated", standard)
		}
	}
}

var standards = []string{"iso-2005", "iso-2011", "iso-2011-short", "ansi-2004", "ansi-2009", "ansi-2009-am1"}

// otherWriters returns a record that FingerprintIO 1.3.1 wrote from the generated prints in records/view-*.txt,
// with extended data and, where a standard has them, qualities, certificates and a second resolution.
func otherWriters(tb testing.TB, standard string) []byte {
	return testFile(tb, "records/"+standard+".fmr")
}

func TestReadRecordsOfAnotherWriter(t *testing.T) {
	want := slices.Concat(mustRead(t, testFile(t, "records/view-1.txt")), mustRead(t, testFile(t, "records/view-2.txt")))
	for _, standard := range standards {
		record := otherWriters(t, standard)
		padded := base64.StdEncoding.EncodeToString(record)
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(padded + "\r\n")
		require.NoError(t, err)
		for form, file := range map[string]string{
			"binary":   string(record),
			"zeros":    string(record) + "\x00\x00\x00",
			"base64":   padded,
			"wrapped":  padded[:76] + "\r\n" + padded[76:] + "\r\n",
			"URL-safe": base64.RawURLEncoding.EncodeToString(record),
			"quoted":   `"` + padded + "\"\n",
			"UTF-16":   utf16,
		} {
			assert.Equal(t, want, mustRead(t, []byte(file)), "%s, %s", standard, form)
		}
	}
}

func TestReadANSIWithALongLength(t *testing.T) {
	short := otherWriters(t, "ansi-2004")
	long := slices.Concat(short[:8], binary.BigEndian.AppendUint32([]byte{0, 0}, uint32(len(short)+4)), short[10:])
	assert.Equal(t, mustRead(t, short), mustRead(t, long))
}

func FuzzRead(f *testing.F) {
	f.Add(isoRecord(197, 197, "", touch(1, 1)[:25]))
	f.Add(isoRecord(394, 224, "\x01\x01\x00\x05!", touch(1, 1)[:25], touch(1, 2)[:25]))
	f.Add([]byte(synthetic.Touch(1, 1)[:25].Text()))
	f.Add([]byte("Export\n# x y degrees\n\"y\";x;angle (deg);type\n1;2;3,5;ending\n"))
	f.Add([]byte("\xff\xfe2\x00\r\x001\x00,\x002\x00,\x003\x00"))
	for _, standard := range standards {
		f.Add(otherWriters(f, standard))
	}
	f.Add([]byte(base64.StdEncoding.EncodeToString(otherWriters(f, "iso-2011"))))
	f.Add([]byte(mindtctRows(false)))
	other := mustPrint(f, touch(1, 3))
	f.Fuzz(func(t *testing.T, data []byte) {
		prints, err := Read(bytes.NewReader(data))
		require.Equal(t, err == nil, len(prints) > 0)
		for _, p := range prints {
			require.InDelta(t, 0.5, Similarity(p, other), 0.5)
			if vector, err := Embed(p); err == nil {
				require.NoError(t, core.CheckEmbedding(vector))
			} else if !errors.Is(err, ErrHuddled) {
				require.ErrorIs(t, err, ErrTooSmall)
			}
			stored, ok := parsePrint(appendCylinders(nil, p.cylinderCode().cylinders))
			require.True(t, ok, "a model must be able to hold every print that is read")
			require.Equal(t, p.cylinderCode(), stored)
		}
	})
}
