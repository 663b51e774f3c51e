package report

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// Axis spans Min to Max, or the data if the two are equal.
type Axis struct {
	Label    string
	Min, Max float64
	Log      bool
	Percent  bool // the values are fractions, labelled as percentages
}

// place takes logarithms itself, because on gonum's logarithmic scale the label pushes the plot down.
func (a Axis) place(value float64) float64 {
	if a.Log {
		return math.Log10(value)
	}
	return value
}

func (a Axis) apply(axis *plot.Axis) {
	if a.Min != a.Max {
		axis.Max = a.place(a.Max)
		if !a.Log || a.Min > 0 {
			axis.Min = a.place(a.Min)
		}
	}
	axis.Label.Text, axis.Label.Padding, axis.Padding = a.Label, 4, 0
	axis.Label.TextStyle.Font.Variant, axis.Label.TextStyle.Font.Size = "Sans", 10
	axis.Tick.Label.Font.Variant, axis.Tick.Label.Font.Size = "Sans", 9
	axis.Color = color.NRGBA{0x88, 0x90, 0xa0, 0xff}
	axis.Tick.Color, axis.Tick.Length, axis.Tick.Marker = axis.Color, 4, plot.TickerFunc(a.ticks)
}

// ticks keeps the labelled ticks only, and spells them without exponents.
func (a Axis) ticks(low, high float64) (ticks []plot.Tick) {
	const most = 7
	var values []float64
	if a.Log {
		multiples := []float64{1}
		if high-low < 2.5 {
			multiples = []float64{1, 2, 5}
		}
		for power := math.Floor(low); power <= high+1; power += max(1, math.Ceil((high-low)/most)) {
			for _, multiple := range multiples {
				values = append(values, multiple*math.Pow(10, power))
			}
		}
	} else {
		unit := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
		step := unit
		for _, multiple := range []float64{2, 5, 10} {
			if (high-low)/step > most {
				step = unit * multiple
			}
		}
		for i := range most + 2 {
			values = append(values, (math.Floor(low/step)+float64(i))*step)
		}
	}
	for _, value := range values {
		if at, slack := a.place(value), 1e-9*(high-low); at >= low-slack && at <= high+slack {
			ticks = append(ticks, plot.Tick{Value: max(low, min(high, at)), Label: a.label(value)})
		}
	}
	return ticks
}

func (a Axis) label(value float64) string {
	suffix := ""
	if a.Percent {
		value, suffix = 100*value, "%"
	}
	return strconv.FormatFloat(float64(float32(value)), 'f', -1, 32) + suffix
}
