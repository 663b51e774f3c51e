package fingerprint

import (
	"errors"
	"fmt"
)

// Minutiae in too large a unit huddle together, and then strangers' prints look alike.
// A real fingertip has about 1,200 square pixels a minutia, and directions that cover half a turn or more.
const (
	leastAreaEach = 300
	narrowestArc  = angleSteps * 3 / 8
)

// ErrHuddled is the refusal of a print whose minutiae are too close in direction or position.
// If every scan gets it, the units are wrong.
var ErrHuddled = errors.New("the minutiae are huddled together")

// checkUnits takes points as a Print holds them: by rising angle, and moved to the origin.
func checkUnits(points []point) error {
	if len(points) == 0 {
		return nil
	}
	var width, height, widestGap int32
	previous := int32(points[len(points)-1].angle) - angleSteps
	for _, p := range points {
		width, height = max(width, p.x), max(height, p.y)
		widestGap, previous = max(widestGap, int32(p.angle)-previous), int32(p.angle)
	}
	if angleSteps-widestGap < narrowestArc {
		return fmt.Errorf("%w: all directions lie within %.0f° of each other; scan more of the finger, "+
			"or check that angles are in degrees", ErrHuddled, narrowestArc*degreesPerStep)
	}
	if int(width*height) < leastAreaEach*len(points) {
		return fmt.Errorf("%w: they lie closer than a finger's; scan again, "+
			"or check that positions are in pixels at 500 dpi", ErrHuddled)
	}
	return nil
}
