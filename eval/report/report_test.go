package report

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextStaysText(t *testing.T) {
	const hostile = `</text><script>alert("x")</script>`
	var html strings.Builder
	require.NoError(t, Page{Title: hostile, Lead: []string{hostile}, Summary: []string{hostile}, Sections: []Section{{
		Title: hostile, Text: []string{hostile}, Code: hostile,
		Tables: []Table{{Header: []string{hostile}, Rows: [][]string{{hostile}}, below: map[int][]string{0: {hostile}}}},
		Plots: []Plot{{Title: hostile, Caption: hostile, X: Axis{Label: hostile}, Y: Axis{Label: hostile},
			Series: []Series{{Name: hostile, X: []float64{1, 2}, Y: []float64{3, 4}}}}},
	}}}.WriteHTML(&html))
	assert.NotContains(t, html.String(), "<script")
	assert.NotContains(t, html.String(), "ZgotmplZ")
	assert.Contains(t, html.String(), "<svg")
}

func TestFiguresStayWhole(t *testing.T) {
	assert.EqualValues(t, `&lt;<span class="whole">2.7e-06</span> or <span class="whole">0.3–2%</span>`, prose("<2.7e-06 or 0.3–2%"))
	assert.EqualValues(t, `a--b <span class="whole">--crafted</span>.`, prose("a--b --crafted."))
}

func TestPlotsSurviveAwkwardData(t *testing.T) {
	for _, values := range [][]float64{nil, {0}, {0.5}, {math.NaN(), math.Inf(1)}, {-1, 0, 1e-9, 1e9}, {1, 1 + 1e-15}} {
		for _, style := range []Style{"", Dashed, Marked, Dots, Area} {
			for _, axis := range []Axis{{}, {Log: true}, {Log: true, Percent: true, Min: 1e-3, Max: 1}, {Log: true, Max: 1}} {
				svg, err := Plot{X: axis, Y: axis, Series: []Series{{X: values, Y: values, Style: style}}}.svg()
				require.NoError(t, err)
				assert.NotContains(t, svg, "NaN")
			}
		}
	}
}

func TestTicks(t *testing.T) {
	labels := func(a Axis, low, high float64) (all []string) {
		for _, tick := range a.ticks(a.place(low), a.place(high)) {
			all = append(all, tick.Label)
		}
		return all
	}
	assert.Equal(t, []string{"0.01%", "0.1%", "1%", "10%", "100%"}, labels(Axis{Log: true, Percent: true}, 1e-4, 1))
	assert.Equal(t, []string{"-0.2", "0", "0.2", "0.4", "0.6", "0.8", "1"}, labels(Axis{}, -0.3, 1))
}

func TestSecondLinesAndHostileText(t *testing.T) {
	table := Table{Header: []string{"Scheme", "EER"}}
	table.Add("sign", "1%")
	table.Below("", "0–12%")
	var text strings.Builder
	require.NoError(t, WriteText(&text, []string{"a\x1b[2J\n\u202e"}, table))
	assert.Equal(t, "a\ufffd[2J\ufffd\ufffd\n\nScheme    EER\nsign       1%\n        0–12%\n", text.String())
}

func TestTableAlignsFiguresRight(t *testing.T) {
	table := Table{Header: []string{"Scheme", "EER"}}
	table.Add("a\x1b", Percent(0.1234, 1))
	table.Add("cosine", Percent(math.NaN(), 1))
	var text strings.Builder
	require.NoError(t, table.WriteText(&text))
	assert.Equal(t, "Scheme    EER\na\ufffd      12.3%\ncosine      -\n", text.String())
}
