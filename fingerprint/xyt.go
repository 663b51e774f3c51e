package fingerprint

import (
	"errors"
	"math"
	"slices"
)

// NBIS's mindtct writes lines of `x y theta quality`. Its y runs up and its angles point away from the ridge.
// With -m1 it follows ANSI 378 instead, down to the steps of two degrees. It knows only 32 directions,
// which is how both forms are told from each other and from any other table of four columns.
const (
	mindtctDirections = 32
	bestQuality       = 100
)

var errHeaderOnXYT = errors.New("these look like the rows of an NBIS .xyt under a header, so it is unclear which way y runs: " +
	"give the file as mindtct wrote it, or call the column `y_down` if y is flipped and 180° added to the angles")

// xytConversion returns the function that brings mindtct's minutiae to our conventions,
// or nil if their angles are not of exactly one of its forms.
func xytConversion(minutiae []Minutia) func(Minutia) Minutia {
	var native, m1 []float64
	for direction := range mindtctDirections {
		degrees := (360 + 270 - int(math.Round(float64(direction)*360/mindtctDirections))) % 360
		// libfprint writes the upper half as negative angles.
		native, m1 = append(native, float64(degrees), float64(degrees-360)), append(m1, float64(degrees/2))
	}
	allAmong := func(angles []float64) bool {
		return !slices.ContainsFunc(minutiae, func(m Minutia) bool { return !slices.Contains(angles, m.Degrees) })
	}
	switch isNative, isM1 := allAmong(native), allAmong(m1); {
	case isNative == isM1:
		return nil
	case isNative:
		return func(m Minutia) Minutia { return Minutia{m.X, -m.Y, math.Mod(m.Degrees+180, 360)} }
	default:
		return func(m Minutia) Minutia { return Minutia{m.X, m.Y, m.Degrees * ansiDegreesPerStep} }
	}
}

func isQuality(cell string) bool {
	value, isNumber := parseNumber(cell)
	return isNumber && value >= 0 && value <= bestQuality
}
