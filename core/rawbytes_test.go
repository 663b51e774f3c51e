//go:build !js

package core_test

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/synthetic"
)

func mapped[From, To any](values []From, change func(From) To) []To {
	changed := make([]To, len(values))
	for i, value := range values {
		changed[i] = change(value)
	}
	return changed
}

// rowsOf128 are generated, and real too if such are at hand.
func rowsOf128(t *testing.T) (rows [][]float32) {
	if realdata.AtHand(t) {
		rows, _ = realdata.Labeled(t, "orl-dlib-128")
	}
	for source := synthetic.New(1, 128); len(rows) < 1000; {
		rows = append(rows, source.Stranger())
	}
	return rows
}

func TestTheBytesOfFloatsAreRefused(t *testing.T) {
	protector := protectorOf(t, 1, "sign", 512)
	for _, row := range rowsOf128(t) {
		for name, floats := range map[string]any{
			"float32":  row,
			"scaled":   mapped(row, func(v float32) float32 { return 100 * v }),
			"sparse":   mapped(row, func(v float32) float32 { return max(v, -0.1) + 0.1 }),
			"float64":  mapped(row[:64], func(v float32) float64 { return float64(v) }),
			"bfloat16": mapped(append(row[:128:128], row...), func(v float32) uint16 { return uint16(math.Float32bits(v) >> 16) }),
		} {
			for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
				raw, err := binary.Append(nil, order, floats)
				require.NoError(t, err)
				unsigned := mapped(raw, func(b byte) float32 { return float32(b) })
				signed := mapped(raw, func(b byte) float32 { return float32(int8(b)) })
				_, err = protector.Protect(unsigned)
				require.ErrorContains(t, err, "raw bytes", name)
				_, err = protector.Enroll([][]float32{signed, signed})
				require.ErrorContains(t, err, "raw bytes", name)
			}
		}
	}
}

func TestQuantisedEmbeddingsAreNotTakenForBytes(t *testing.T) {
	for _, row := range rowsOf128(t) {
		for _, scale := range []float64{30, 127, 300, 600} {
			for _, offset := range []float64{0, 128} {
				quantised := mapped(row, func(v float32) float32 { return float32(offset + max(-128, min(127, math.Round(scale*float64(v))))) })
				assert.NoError(t, core.CheckEmbedding(quantised))
			}
		}
	}
}
