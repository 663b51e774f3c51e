package report

import (
	"fmt"
	"html/template"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Plot is one chart. Series take their colours by position, and those with a name appear in the legend.
type Plot struct {
	Title, Caption string
	X, Y           Axis
	Series         []Series
}

// Series is a set of points. Those that an axis cannot show, such as NaN, are left out.
type Series struct {
	Name  string
	X, Y  []float64
	Style Style
}

// Style is how a series is drawn.
type Style string

// The styles. The zero Style is a solid line.
const (
	Dashed Style = "dashed"
	Marked Style = "marked" // a line with a dot at each point
	Dots   Style = "dots"   // a scatter plot; keep it to a few thousand points
	Area   Style = "area"   // filled, for a distribution
)

// palette holds colours that differ on light and dark pages alike.
var palette = []color.NRGBA{
	{0x2f, 0x7e, 0xd8, 0xff}, {0xe0, 0x6c, 0x1f, 0xff}, {0x12, 0x9e, 0x78, 0xff}, {0xc7, 0x5d, 0xab, 0xff},
	{0xc9, 0xa2, 0x0a, 0xff}, {0x80, 0x68, 0xe0, 0xff}, {0xdc, 0x3f, 0x4f, 0xff}, {0x35, 0xb3, 0xd1, 0xff},
	{0x7f, 0x9c, 0x2a, 0xff}, {0x9a, 0x72, 0x55, 0xff},
}

func seriesColor(n int, alpha uint8) color.NRGBA {
	c := palette[n%len(palette)]
	c.A = alpha
	return c
}

func cssColor(n int) string {
	c := seriesColor(n, 0xff)
	return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
}

func (p Plot) svg() (template.HTML, error) {
	chart := plot.New()
	chart.BackgroundColor = nil
	grid := plotter.NewGrid()
	grid.Vertical.Color = color.NRGBA{0x88, 0x90, 0xa0, 0x40}
	grid.Horizontal.Color = grid.Vertical.Color
	chart.Add(grid)
	for n, series := range p.Series {
		if len(series.X) != len(series.Y) {
			return "", fmt.Errorf("plot %q: series %q has %d x and %d y", p.Title, series.Name, len(series.X), len(series.Y))
		}
		var points plotter.XYs
		for i, x := range series.X {
			point := plotter.XY{X: p.X.place(x), Y: p.Y.place(series.Y[i])}
			if plotter.CheckFloats(point.X, point.Y) == nil {
				points = append(points, point)
			}
		}
		if points != nil {
			chart.Add(series.Style.marks(points, n))
		}
	}
	p.X.apply(&chart.X)
	p.Y.apply(&chart.Y)

	canvas := vgsvg.New(400, 250)
	chart.Draw(draw.Crop(draw.New(canvas), 2, -6, 2, -4))
	var svg strings.Builder
	if _, err := canvas.WriteTo(&svg); err != nil {
		return "", err
	}
	_, element, _ := strings.Cut(svg.String(), "<svg")
	return template.HTML("<svg" + element), nil // vgsvg escapes the labels
}

// marks hides its plotters' glyph boxes, for which gonum would move the axes to fit points beyond their ends.
type marks struct {
	plot.DataRanger
	plotters []plot.Plotter
}

func (m marks) Plot(canvas draw.Canvas, chart *plot.Plot) {
	for _, p := range m.plotters {
		p.Plot(canvas, chart)
	}
}

func (s Style) marks(points plotter.XYs, n int) marks {
	line := &plotter.Line{XYs: points, Color: seriesColor(n, 0xff), Width: 1.4}
	dots := &plotter.Scatter{XYs: points, Color: line.Color, Radius: 2.2, Shape: draw.CircleGlyph{}}
	switch s {
	case Dots:
		dots.Color, dots.Radius = seriesColor(n, 0x90), 1.3
		return marks{line, []plot.Plotter{dots}}
	case Marked:
		return marks{line, []plot.Plotter{line, dots}}
	case Dashed:
		line.Dashes = []vg.Length{4, 3}
	case Area:
		line.FillColor, line.Width = seriesColor(n, 0x38), 1
	}
	return marks{line, []plot.Plotter{line}}
}
