package fingerprint

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

var textMinutiae = mapped(touch(3, 1), func(m Minutia) Minutia { return Minutia{m.X, m.Y, m.Degrees + 0.25} })

// rows writes textMinutiae with a layout whose arguments are x, y, degrees and the row's index.
func rows(layout string) string {
	var text strings.Builder
	for i, m := range textMinutiae {
		fmt.Fprintf(&text, layout, m.X, m.Y, m.Degrees, i)
	}
	return text.String()
}

var plainRows = rows("%[1]v %[2]v %[3]v\n")

func TestReadTextAsPeopleSaveIt(t *testing.T) {
	typed := rows("%[1]v %[2]v %[3]v 1\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(typed)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"plain":              plainRows,
		"typed":              typed,
		"some typed":         strings.Replace(typed, " 1\n", "\n", 3),
		"type as a word":     rows("%[1]v %[2]v %[3]v Ridge ending\n"),
		"no last newline":    strings.TrimSpace(typed),
		"Windows":            "\ufeff" + strings.ReplaceAll(typed, "\n", "\r\n"),
		"carriage returns":   strings.ReplaceAll(typed, "\n", "\r"),
		"UTF-16":             utf16,
		"aligned":            rows("  %5[1]v\t\t%5[2]v  %8[3]v \n\n"),
		"commas":             rows("%[1]v, %[2]v, %[3]v,\n"),
		"quoted":             rows("\"%[1]v\",\"%[2]v\",\"%[3]v\"\n"),
		"decimal commas":     strings.ReplaceAll(typed, ".", ","),
		"spreadsheet":        "Finger 101;;\n;;\nX (px);Y (px);Angle (°)\n" + strings.ReplaceAll(rows("%[1]v;%[2]v;%[3]v\n;;\n"), ".", ","),
		"units row":          "x,y,angle\npx,px,deg\n" + rows("%[1]v,%[2]v,%[3]v\n"),
		"pandas":             ",x,y,theta\n" + rows("%[4]d,%[1]v,%[2]v,%[3]v\n"),
		"reordered":          "ID Angle Y X\n" + rows("%[4]d %[3]v %[2]v %[1]v\n"),
		"named quality":      "x y degrees quality\n" + rows("%[1]v %[2]v %[3]v 87\n"),
		"unnamed type":       "x y degrees\n" + typed,
		"numpy":              "# y x degrees\n" + rows("%.18[2]e %.18[1]e %.18[3]e\n"),
		"comments":           "# y down , x right , angle in degrees\n" + typed + "# end\n",
		"count first":        fmt.Sprintln(len(textMinutiae)) + typed,
		"title with numbers": "Finger 101 1\n" + typed,
	} {
		prints, err := Read(strings.NewReader(text))
		require.NoError(t, err, name)
		assert.Equal(t, []*Print{mustPrint(t, textMinutiae)}, prints, name)
	}
}

func TestReadTextRefuses(t *testing.T) {
	var radians strings.Builder
	for _, m := range textMinutiae {
		fmt.Fprintln(&radians, m.X, m.Y, m.Degrees/57.3)
	}
	for want, text := range map[string]string{
		"no minutiae":                               "",
		"no minutiae: expected an ISO or ANSI":      "464D520020323000000000B4\n",
		"needs a minutiae extractor":                "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR",
		"line 101: still no minutiae":               strings.Repeat("prose\n", 200),
		"line 1: column 1 (x) is not a number":      "7l 308 274\n" + plainRows,
		"line 2: column 2 (y) is not a number":      "1,2,30\n4,,60\n",
		"line 2: too few values: 2":                 "1 2 30\n4 5\n",
		"line 1: the angle is not a number":         "1 2 NaN\n" + plainRows,
		"line 1: the position is not a number":      "1e9 2 30\n" + plainRows,
		"line 2: one value fewer":                   "1 2 30 1\n4 60 2\n",
		"line 2: 3 values under a header of 4":      "id x y angle\n4 5 60\n",
		"line 1: column 4 is not a type":            rows("%[4]d %[1]v %[2]v %[3]v\n"),
		"check that y runs down":                    rows("%[1]v %[2]v %[3]v 87\n"),
		"line 1: the header names x and y but no":   "y,x,rotation\n" + plainRows,
		"line 1: a lone number":                     "388\n374\n500\n" + plainRows,
		"announces 200 minutiae":                    "200\n" + plainRows,
		"radians":                                   radians.String(),
		"line 256: too many minutiae: a file holds": strings.Repeat(plainRows, 6),
		"too few minutiae: 2":                       "1 2 30\n40 50 60\n",
	} {
		_, err := Read(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}
