package embedfile

import (
	"fmt"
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

func strangers(count, dim int) [][]float32 {
	return slices.Concat(synthetic.New(3, dim).People(count, 1, 0.7)...)
}

func jsonOf(rows [][]float32) string {
	return linesOf(rows, func(_ int, row []float32) string { return "[" + commas(row) + "]" })
}

// Unnormalised embeddings of strangers show nothing in their values, so the counts alone must refuse them.
func TestNoOtherShapeOfTheValuesIsRead(t *testing.T) {
	for _, dim := range []int{128, 192, 512} {
		for _, count := range []int{1, 2, 3, 5, 32, 128} {
			for _, rows := range [][][]float32{strangers(count, dim), unnormalised(strangers(count, dim))} {
				flat, shapes := slices.Concat(rows...), map[string]string{}
				if count > 1 {
					shapes["transposed"], shapes["transposed lists"] = csvOf(transposed(rows)), jsonOf(transposed(rows))
				}
				if count <= 5 {
					shapes["with a score"] = strings.ReplaceAll(jsonOf(rows), "]", ",0.98]")
					shapes["with 15 fractions"] = strings.ReplaceAll(csvOf(rows), "\n", strings.Repeat(",0.25", 15)+"\n")
					for _, width := range []int{8, 16, 32, 64} {
						shapes[fmt.Sprint("wrapped at ", width)] = csvOf(slices.Collect(slices.Chunk(flat, width)))
					}
				}
				if count > 1 && count <= 5 {
					shapes["flat"] = jsonOf([][]float32{flat})
				}
				for shape, file := range shapes {
					_, err := scanWith(Options{}, file)
					assert.ErrorContains(t, err, "--dim", "%d × %d %s", count, dim, shape)
				}
			}
		}
	}
}

func TestPartsOf512ValuesCanShowAFlatRun(t *testing.T) {
	for name, file := range map[string]string{
		"normalised":     commas(slices.Concat(strangers(4, 128)...)),
		"two normalised": commas(slices.Concat(strangers(2, 256)...)),
		"two people":     commas(slices.Concat(unnormalised(slices.Concat(synthetic.New(3, 128).People(2, 2, 0.7)...))...)),
		"with a shape":   `{"shape":[4,128],"data":[` + commas(slices.Concat(unnormalised(strangers(4, 128))...)) + "]}",
	} {
		_, err := scanWith(Options{}, file)
		assert.ErrorContains(t, err, "--dim gives the length of each", name)
	}
}

func TestHonestRowsAreReadOrNameTheirLength(t *testing.T) {
	for size, needsDim := range map[[2]int]bool{
		{1, 128}: false, {1, 192}: false, {1, 512}: false, {64, 128}: false, {640, 128}: false, {3, 1024}: false, {5, 4}: false,
		{128, 128}: true, {128, 512}: true, {3, 100}: true, {3, 2622}: true, {1, 4096}: true, {2, 64}: true,
	} {
		rows := strangers(size[0], size[1])
		got, err := scanWith(Options{}, csvOf(rows))
		require.NoError(t, err, "rows of length 1 leave no doubt: %v", size)
		assert.Equal(t, rows, got)

		rows = unnormalised(rows)
		if got, err = scanWith(Options{}, csvOf(rows)); needsDim {
			require.ErrorContains(t, err, fmt.Sprintf("--dim %d says so", size[1]))
			got, err = scanWith(Options{Dim: size[1]}, csvOf(rows))
		}
		require.NoError(t, err, size)
		assert.Equal(t, rows, got)
	}
}

func TestOnlyDimVouchesForASquareTable(t *testing.T) {
	table, labels := saved(t, csvOf(unnormalised(strangers(128, 128)))), saved(t, strings.Repeat("a\nb\n", 64))
	_, err := Options{Expected: 128}.ReadLabeled(table, labels)
	require.ErrorContains(t, err, "transposed")
	_, err = Options{Dim: 128}.ReadLabeled(table, labels)
	require.NoError(t, err)
}

func TestUnusualButHonestTablesAreRead(t *testing.T) {
	people := unnormalised(strangers(200, 128))
	for name, rows := range map[string][][]float32{
		"no negative values":    mapped(people, func(i, j int) float32 { return max(0, people[i][j]) }),
		"copies around another": slices.Concat(slices.Repeat(faces[:1], 200), faces[1:2], faces[:1]),
	} {
		for _, margin := range []string{"", ","} {
			got, err := scanWith(Options{}, linesOf(rows, func(_ int, row []float32) string { return margin + commas(row) }))
			require.NoError(t, err, name)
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

func TestAnArraysHeaderCountsItsRows(t *testing.T) {
	values := slices.Concat(unnormalised(strangers(513, 128))...)
	got, err := scanWith(Options{}, string(npyFile("<f4", "False", "513, 128", values)))
	require.NoError(t, err)
	assert.Equal(t, values, slices.Concat(got...))
	_, err = scanWith(Options{}, string(npyFile("<f4", "False", "512, 128", values[128:])))
	require.ErrorContains(t, err, "transposed")
}
