// Package fingerprint turns the minutiae of a fingerprint into a vector of fixed length, which the schemes,
// client and server then treat like a face embedding.
//
//	prints, err := fingerprint.Read(file) // an ISO or ANSI record, or text
//	vector, err := fingerprint.Embed(prints[0])
//
// Embed works for any finger, and the server has a built-in policy for its vectors. A [Model] is the method of
// Jin et al. (2018), which recognises only the fingers that it was trained on. Prints, vectors and models are all
// biometric data.
//
// Stored credentials depend on every constant and rounding between minutiae and vector, so that path computes
// in integers. A change to it needs a new name for the policy, or a new version of the model file.
package fingerprint

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
)

// Limits on the minutiae of one print. An ISO record holds no more than MaxMinutiae either.
const (
	MinMinutiae = 6
	MaxMinutiae = 255
)

const (
	minSpan       = 40   // pixels, 2 mm
	maxSpan       = 4000 // pixels, 20 cm
	maxCoordinate = 1e6
	maxDegrees    = 360
)

// Minutia is the end or fork of a ridge. X runs right and Y down, in pixels at 500 dpi.
// Degrees turn counter-clockwise from the X axis, as seen in the image.
type Minutia struct{ X, Y, Degrees float64 }

// Print is one impression of a finger. Read and NewPrint make one; it prints as redacted.
type Print struct{ hidden[impression] }

type impression struct {
	points []point // by rising angle
	// Only a Model and Similarity use the cylinders, so Embed does not wait for them.
	described sync.Once
	code      cylinderCode
}

func (p *Print) points() []point { return p.reveal().points }

func (p *Print) cylinderCode() *cylinderCode {
	i := p.reveal()
	i.described.Do(func() { i.code = newCylinderCode(describe(i.points, MaxMinutiae)) })
	return &i.code
}

// Format keeps the minutiae out of logs.
func (Print) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "fingerprint.Print(redacted)") }

// point is a minutia at the precision of an ISO record: whole pixels, and 256 angles to the turn.
type point struct {
	x, y  int32
	angle uint8
}

// NewPrint describes an impression. The order of the minutiae, their origin and exact repeats make no difference.
func NewPrint(minutiae []Minutia) (*Print, error) {
	if len(minutiae) > MaxMinutiae {
		return nil, fmt.Errorf("too many minutiae: one print has at most %d", MaxMinutiae)
	}
	points, err := quantise(minutiae)
	if err != nil {
		return nil, err
	}
	if len(points) < MinMinutiae {
		return nil, fmt.Errorf("too few minutiae: %d, and a print needs %d; scan the finger again", len(points), MinMinutiae)
	}
	if span := moveToOrigin(points); span < minSpan || span > maxSpan {
		return nil, fmt.Errorf("the minutiae span %d pixels, outside %d to %d: give positions in pixels at 500 dpi",
			span, minSpan, maxSpan)
	}
	if cylinders := describe(points, minPairs); len(cylinders) < minPairs {
		return nil, fmt.Errorf("too few minutiae have neighbours: %d of %d, and a print needs %d; "+
			"scan the finger again, or check that positions are in pixels at 500 dpi", len(cylinders), len(points), minPairs)
	}
	return &Print{hide(&impression{points: points})}, nil
}

func (m Minutia) check() error {
	if !(math.Abs(m.X) <= maxCoordinate && math.Abs(m.Y) <= maxCoordinate) {
		return fmt.Errorf("the position is not a number within ±%.0f", maxCoordinate)
	}
	if !(math.Abs(m.Degrees) <= maxDegrees) {
		return fmt.Errorf("the angle is not a number within ±%d degrees", maxDegrees)
	}
	return nil
}

func quantise(minutiae []Minutia) ([]point, error) {
	points := make([]point, len(minutiae))
	for i, m := range minutiae {
		if err := m.check(); err != nil {
			return nil, fmt.Errorf("minutia %d: %w", i+1, err)
		}
		points[i] = point{int32(math.Round(m.X)), int32(math.Round(m.Y)), uint8(int(math.Round(m.Degrees / degreesPerStep)))}
	}
	slices.SortFunc(points, func(a, b point) int {
		return cmp.Or(cmp.Compare(a.angle, b.angle), cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y))
	})
	return slices.Compact(points), nil
}

// moveToOrigin shifts the points' bounding box to (0, 0) and returns its longer side.
func moveToOrigin(points []point) (span int32) {
	left, top := points[0].x, points[0].y
	for _, p := range points {
		left, top = min(left, p.x), min(top, p.y)
	}
	for i := range points {
		p := &points[i]
		p.x, p.y = p.x-left, p.y-top
		span = max(span, p.x, p.y)
	}
	return span
}
