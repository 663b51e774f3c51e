package fingerprint

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOtherUnitsAreRefused(t *testing.T) {
	model := mustTrain(t, trainingPrints(t, MinTraining))
	withAngles := func(factor, offset float64) []Minutia {
		return mapped(touch(1, 1), func(m Minutia) Minutia { return Minutia{m.X, m.Y, m.Degrees*factor + offset} })
	}
	for _, wrong := range []struct {
		minutiae []Minutia
		hint     string
	}{
		{withAngles(math.Pi/180, 0), "in degrees"},
		{withAngles(math.Pi/180, -math.Pi), "in degrees"},
		{withAngles(32.0/360, 0), "in degrees"},
		{scaled(touch(1, 1), 0.3), "at 500 dpi"},
	} {
		for _, embed := range []func(*Print) ([]float32, error){Embed, model.Embed} {
			_, err := embed(mustPrint(t, wrong.minutiae))
			require.ErrorIs(t, err, ErrHuddled)
			assert.ErrorContains(t, err, wrong.hint)
		}
	}
}
