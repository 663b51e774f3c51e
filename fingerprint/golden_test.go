package fingerprint

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// goldenVector is a generated print and its vector. Nothing regenerates these files:
// if a test of them fails, the change would lock out everyone who has enrolled.
type goldenVector struct {
	Minutiae   string    `json:"minutiae"`
	Projection []float32 `json:"projection"` // the first values
	SHA256     string    `json:"sha256"`     // of the whole vector, as big-endian float32
}

func hashOf(t *testing.T, values any) string {
	data, err := binary.Append(nil, binary.BigEndian, values)
	require.NoError(t, err)
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

func assertGolden(t *testing.T, name string, count int, embed func(*Print) []float32) {
	var golden []goldenVector
	require.NoError(t, json.Unmarshal(testFile(t, name), &golden))
	require.Len(t, golden, count)
	for _, want := range golden {
		vector := embed(mustRead(t, []byte(want.Minutiae))[0])
		assert.Equal(t, want.Projection, vector[:len(want.Projection)])
		assert.Equal(t, want.SHA256, hashOf(t, vector))
	}
}

func TestGoldenVectors(t *testing.T) {
	assertGolden(t, "embed.json", 5, func(p *Print) []float32 {
		vector, err := Embed(p)
		require.NoError(t, err)
		return vector
	})
}

func TestGoldenModel(t *testing.T) {
	model, err := ReadModel(bytes.NewReader(testFile(t, "v1.model")))
	require.NoError(t, err)
	written, err := model.MarshalBinary()
	require.NoError(t, err)
	assert.Equal(t, testFile(t, "v1.model"), written)
	assertGolden(t, "v1.json", 7, model.EmbedUnchecked)
}

func TestGoldenTables(t *testing.T) {
	l := tables()
	ofModels := slices.Concat(l.sine, l.arctangent, l.spatial, slices.Concat(l.directional[:]...), l.root,
		l.pairsAveraged, l.sameLength, l.sameAngle, l.sameBearing, l.kernel)
	assert.Equal(t, "4f8ed9eea1936f0036e6aef1fd99482c19ae51bd4cc704b1fdac0e7a7526f4c5", hashOf(t, ofModels))
	assert.Equal(t, "fae6bff157863d54ca4c7911d68c08247c273d321479985045f04c51f1dac593", hashOf(t, slices.Concat(l.crowding, l.centrality, slices.Concat(l.waves[:]...))))
	assert.Equal(t, "4d429052f2f4adc9dc55ec3c75a3015cdb07c4de6886a5a1411ff54ab2037941", hashOf(t, l.circle))
}
