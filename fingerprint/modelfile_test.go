package fingerprint

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestModelSurvivesItsFile(t *testing.T) {
	model := mustTrain(t, trainingPrints(t, 9))
	file, err := model.MarshalBinary()
	require.NoError(t, err)
	read, err := ReadModel(bytes.NewReader(file))
	require.NoError(t, err)
	assert.Equal(t, model, read)
}

func withChecksum(body []byte) []byte {
	sum := sha256.Sum256(body)
	return slices.Concat(body, sum[:])
}

func TestReadModelRefuses(t *testing.T) {
	good := testFile(t, "v1.model")
	body := good[:len(good)-sha256.Size]
	const firstCylinder = headerSize + 1
	for _, test := range []struct {
		want string
		file []byte
	}{
		{"not a fingerprint model", nil},
		{"not a fingerprint model", []byte(plainRows)},
		{"is truncated", good[:20]},
		{"has version 2", patched(good, len(modelMagic), 2)},
		{"checksum does not match", good[:len(good)-1]},
		{"checksum does not match", patched(good, 500, good[500]^1)},
		{"checksum does not match", append(slices.Clone(good), '\n')},
		{"not 65535", withChecksum(patched(body, headerSize-2, 0xff, 0xff))},
		{"at training print 8", withChecksum(patched(body, headerSize-2, 0, 8))},
		{"at training print 1", withChecksum(patched(body, headerSize, 1))},
		{"at training print 1", withChecksum(patched(body, firstCylinder, 0xff))},
		{"at training print 1", withChecksum(patched(body, firstCylinder+5, 0xff))},
		{"at training print 1", withChecksum(patched(body, firstCylinder+13, 0xff))},
		{"axes do not fit", withChecksum(body[:len(body)-2])},
	} {
		_, err := ReadModel(bytes.NewReader(test.file))
		assert.ErrorContains(t, err, test.want)
	}
}

// FuzzReadModel also tries each input under a right checksum, or it would never get past that.
func FuzzReadModel(f *testing.F) {
	probe := mustPrint(f, touch(0, 1)[:12])
	other := mustPrint(f, touch(1, 1)[:12])
	file, err := mustTrain(f, []*Print{probe, probe, other, other}).MarshalBinary()
	require.NoError(f, err)
	f.Add(file)
	f.Add(file[:len(file)-sha256.Size])
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, file := range [][]byte{data, withChecksum(data)} {
			model, err := ReadModel(bytes.NewReader(file))
			if err != nil {
				continue
			}
			require.Len(t, model.EmbedUnchecked(probe), model.Dim())
			vector, err := model.Embed(printOf(model.prints()[0]))
			require.NoError(t, err)
			require.Len(t, vector, model.Dim())
			written, err := model.MarshalBinary()
			require.NoError(t, err)
			require.Equal(t, file, written)
		}
	})
}
