package eval

import (
	"fmt"
	"math"
)

// Percent spells the interval with so many decimals. It rounds outwards, so that it never claims too much.
func (i Interval) Percent(decimals int) string {
	const slack = 1e-9 // so that 0.07 is not taken for a little more
	unit := math.Pow10(decimals)
	low, high := math.Floor(100*i.Low*unit+slack)/unit, math.Ceil(100*i.High*unit-slack)/unit
	if high == 100 {
		return fmt.Sprintf("%.*f–100%%", decimals, low)
	}
	return fmt.Sprintf("%.*f–%.*f%%", decimals, low, decimals, high)
}

func (i Interval) scientific() string { return scientific(i.Low) + " to " + scientific(i.High) }

func scientific(rate float64) string {
	if rate == 0 {
		return "0"
	}
	return fmt.Sprintf("%.1e", rate)
}
