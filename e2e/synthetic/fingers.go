package synthetic

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// Minutia is a position in pixels at 500 dpi, y down, with a counter-clockwise direction.
type Minutia struct{ X, Y, Degrees float64 }

// Impression is one touch of a finger on a reader.
type Impression []Minutia

// Touch returns a repeatable impression of a finger that does not exist. It has about 50 minutiae: turned, shifted
// and jittered, with some of the finger's missing and some false ones added.
func Touch(finger, impression int) Impression {
	const width, height, onFinger, spurious = 280, 360, 56, 5
	skin := rand.New(rand.NewPCG(uint64(finger), 0))
	touch := rand.New(rand.NewPCG(uint64(finger), uint64(impression)+1))
	turn := 40*touch.Float64() - 20
	sin, cos := math.Sincos(turn * math.Pi / 180)
	centreX, centreY := 260+60*touch.Float64(), 260+60*touch.Float64()
	var minutiae Impression
	for i := range onFinger + spurious {
		source := skin
		if i >= onFinger {
			source = touch
		}
		x, y := width*(source.Float64()-0.5), height*(source.Float64()-0.5)
		// Ridges circle the core, and a minutia points along its ridge one way or the other.
		degrees := math.Atan2(-y, x)*180/math.Pi + 90 + 180*float64(source.IntN(2)) + 15*source.NormFloat64()
		if touch.Float64() < 0.18 {
			continue
		}
		minutiae = append(minutiae, Minutia{
			X:       math.Round(centreX + cos*x + sin*y + 2.5*touch.NormFloat64()),
			Y:       math.Round(centreY - sin*x + cos*y + 2.5*touch.NormFloat64()),
			Degrees: math.Mod(math.Round(720+degrees+turn+5*touch.NormFloat64()), 360),
		})
	}
	return minutiae
}

// Text returns lines of `x y degrees`.
func (impression Impression) Text() string {
	var text strings.Builder
	for _, m := range impression {
		fmt.Fprintln(&text, m.X, m.Y, m.Degrees)
	}
	return text.String()
}
