package embedfile

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/synthetic"
)

func csvOf(rows [][]float32) string {
	return linesOf(rows, func(_ int, row []float32) string { return commas(row) })
}

func mapped(rows [][]float32, change func(row, column int) float32) (changed [][]float32) {
	for i, row := range rows {
		changed = append(changed, make([]float32, len(row)))
		for j := range row {
			changed[i][j] = change(i, j)
		}
	}
	return changed
}

// unnormalised gives the rows differing lengths.
func unnormalised(rows [][]float32) [][]float32 {
	return mapped(rows, func(i, j int) float32 { return rows[i][j] * float32(20+i%5) })
}

func transposed(rows [][]float32) [][]float32 {
	columns := make([][]float32, len(rows[0]))
	for _, row := range rows {
		for j, value := range row {
			columns[j] = append(columns[j], value)
		}
	}
	return columns
}

// telling returns a set for each trait by which embeddings are known.
func telling(count, dim int) map[string][][]float32 {
	return map[string][][]float32{
		"normalised strangers": slices.Concat(synthetic.New(3, dim).People(count, 1, 0.7)...),
		"in order of people":   unnormalised(slices.Concat(synthetic.New(3, dim).People(count/4, 4, 0.7)...)),
	}
}

func TestTheValuesShowWhichWayATableLies(t *testing.T) {
	for _, size := range [][2]int{{128, 128}, {256, 128}, {128, 512}, {128, 192}, {64, 299}} {
		for name, rows := range telling(size[0], size[1]) {
			got, err := scanWith(Options{}, csvOf(rows))
			require.NoError(t, err, "%v %s", size, name)
			assert.Len(t, got, len(rows))
			if size[1]%usualStep == 0 {
				_, err = scanWith(Options{}, csvOf(transposed(rows)))
				require.ErrorContains(t, err, "transposed", "%v %s", size, name)
			}
		}
	}
}

func TestLabelsDoNotVouchForASquareTable(t *testing.T) {
	labels := saved(t, strings.Repeat("a\nb\n", 64))
	for name, rows := range telling(128, 128) {
		_, err := Options{}.ReadLabeled(saved(t, csvOf(rows)), labels)
		require.NoError(t, err, name)
		_, err = Options{}.ReadLabeled(saved(t, csvOf(transposed(rows))), labels)
		require.ErrorContains(t, err, "transposed", name)
	}
}

func TestAFlatRunOfSeveralEmbeddingsIsRefused(t *testing.T) {
	for _, dim := range []int{128, 192, 512} {
		for name, rows := range telling(4, dim) {
			flat := slices.Concat(rows...)
			_, err := scanWith(Options{}, commas(flat))
			require.ErrorContains(t, err, "several embeddings", name)
			got, err := scanWith(Options{Dim: len(flat)}, commas(flat))
			require.NoError(t, err)
			assert.Equal(t, [][]float32{flat}, got)
		}
	}
}

func TestUnusualButHonestTablesAreRead(t *testing.T) {
	long := synthetic.New(4, 2622).People(1, 3, 0.7)[0]
	long[0][0], long[1][0], long[2][0] = 0, 0, 0
	for name, rows := range map[string][][]float32{
		"one of 4,096 values":   unnormalised([][]float32{synthetic.New(4, 4096).Stranger()}),
		"zeros at the edge":     mapped(long, func(i, j int) float32 { return max(0, long[i][j]) }),
		"32 of an odd length":   unnormalised(slices.Concat(synthetic.New(4, 100).People(32, 1, 0.7)...)),
		"copies around another": slices.Concat(slices.Repeat(faces[:1], 200), faces[1:2], faces[:1]),
	} {
		got, err := scanWith(Options{}, csvOf(rows))
		if assert.NoError(t, err, name) {
			assert.Equal(t, rows, got, name)
		}
	}
}

// numpy.round leaves a negative zero, which also comes of cutting -0,5 at its comma.
func TestWholeNumbersMayIncludeANegativeZero(t *testing.T) {
	rows, err := scanWith(Options{}, "-0"+strings.Repeat(",12,-7,-90", 5))
	require.NoError(t, err)
	assert.Len(t, rows[0], 16)
}
