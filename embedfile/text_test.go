package embedfile

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/slow"
)

func scanAll(r io.Reader) (rows [][]float32, err error) {
	err = Options{}.Scan(r, keepIn(&rows))
	return rows, err
}

func scanWith(o Options, file string) (rows [][]float32, err error) {
	err = o.Scan(strings.NewReader(file), keepIn(&rows))
	return rows, err
}

func keepIn(rows *[][]float32) func([]float32) error {
	return func(row []float32) error {
		*rows = append(*rows, slices.Clone(row))
		return nil
	}
}

// Every value of the fixtures contains "625", so that a test can see whether an error quotes one.
func fixtureRow(row int) []float32 {
	values := make([]float32, 20)
	for i := range values {
		values[i] = (float32(row+i) + 0.0625) * float32(1-i%2*2)
	}
	return values
}

func spell(row int, format, separator string) string {
	var cells []string
	for i, value := range fixtureRow(row) {
		cells = append(cells, strings.NewReplacer("%i", fmt.Sprint(i), "%v", fmt.Sprint(value)).Replace(format))
	}
	return strings.Join(cells, separator)
}

// expand replaces $A and $B by two rows with commas, and the other letters by further spellings of them.
var expand = strings.NewReplacer(
	"$A", spell(0, "%v", ","), "$B", spell(1, "%v", ","),
	"$a", spell(0, "%v", "  "), "$b", spell(1, "%v", "  "),
	"$I", spell(0, `"%i":%v`, ","), "$J", spell(1, `"%i":%v`, ","),
	"$H", spell(0, "e%i", ","), "$N", spell(0, "%i", ","),
).Replace

func swap(text string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(expand(text))
}

var twoRows = map[string]string{
	"json":                   "[[$A],\n[$B]]",
	"json lines":             "[$A]\n\n[$B]\n",
	"json lines, commas":     "[$A],\n[$B],\n",
	"records":                `[{"embedding":[$A],"box":[1,2,3,4]},{"box":[1,2,3,4],"Embedding":[$B]}]`,
	"record lines":           `{"id":"a","embedding":"[$A]"}` + "\n" + `{"id":"b\"","embedding":"[$b]"}`,
	"nested":                 `{"count":2,"results":[{"face":{"descriptor":{$I}}},{"face":{"descriptor":{$J}}}]}`,
	"named beats unnamed":    `[{"landmarks":[$B],"vector":[$A]},{"landmarks":[$A],"vector":[$B]}]`,
	"labeled descriptors":    `[{"_label":"a","_descriptors":[{$I},{$J}]}]`,
	"by person":              `{"zoe":[$A],"adam":[$B]}`,
	"by numbered person":     `{"7":[$A],"3":[$B]}`,
	"named, by person":       `{"embeddings":{"zoe":[$A],"adam":[$B]}}`,
	"numbered, unsorted":     `{"img2":[$A],"img1":[$B]}`,
	"typed arrays by person": `{"ok":true,"zoe":{$I},"adam":{$J}}`,
	"list beside a null":     `{"error":null,"embeddings":[[$A],[$B]]}`,
	"csv, box and list":      "a,\"[1, 2, 3, 4]\",\"[$A]\"\nb,\"[5, 6, 7, 8]\",\"[$B]\"\n",
	"csv, box and values":    "\"(1, 2, 3, 4)\",$A\n\"(5, 6, 7, 8)\",$B\n",
	"csv, named list":        "landmarks,embedding\n\"[$B]\",\"[$A]\"\n\"[$A]\",\"[$B]\"\n",
	"csv, titled lists":      "Faces, 2024\nFirst batch\nname,embedding\na,\"[$A]\"\nb,\"[$B]\"\n",
	"pandas split":           `{"columns":[$N],"index":[0,1],"data":[[$A],[$B]]}`,
	"pandas records":         `[{"name":"a",$I},{"name":"b",$J}]`,
	"typed array in order":   `[{$I},{` + spell(1, `"%i":%v`, ",")[len(`"0":1.0625,`):] + `,"0":1.0625}]`,
	"quoted numbers":         "[[" + spell(0, `"%v"`, ",") + "],[" + spell(1, `"%v"`, ",") + "]]",
	"python":                 "[{'embedding': [$A], 'ok': True}, {'embedding': ($B,), 'ok': None}]",
	"numpy print":            "[[ $a]\n [ $b]]\n",
	"numpy repr":             "# faces\narray([[$A],\n       [$B]], shape=(2, 20), dtype=float32)",
	"numpy scalars":          "[" + spell(0, "np.float32(%v)", ", ") + "]\n[$B]",
	"list of arrays":         "[array([$A]), array([$B], dtype=float32)]",
	"torch":                  "tensor([[$A], [$B]], device='cuda:0', grad_fn=<DivBackward0>)",
	"node":                   "Float32Array(20) [\n$A\n]\nFloat32Array(20) [$B]",
	"postgres":               "{$A}\n($B)\n",
	"psql":                   " id | embedding\n----+------\n  1 | [$A]\n  2 | [$B]\n(2 rows)\n",
	"csv":                    "$A\n$B",
	"csv, padded":            "\r\n$A,\r\n,,,\r\n$B,\r\n",
	"csv of numpy reprs":     "a,\"array([$A], dtype=float32)\"\nb,\"tensor([$B])\"\n",
	"csv, mac":               "$A\r$B\r",
	"csv, titled":            "Faces (first batch), 2024\n\nname,$H\na,$A\nb,$B\n",
	"csv, names around":      "ann lee,$A,001.jpg\nbo,$B,002.jpg\n",
	"csv, a mean first":      "mean,$A\nSumi,$B\n",
	"csv, more columns":      "id,$H,score\n1,$A,0.5\n2,$B,0.5\n",
	"csv, id header":         "id," + strings.Repeat("x,", 19) + "x\n1,$A\n2,$B\n",
	"csv of lists":           "name,embedding,n\na,\"[$A]\",1\nb,\"[$b\n]\",2\n",
	"csv of quoted lists":    "\"[$A]\"\n\"[$B]\"\n",
	"pandas":                 ",$N\n0,$A\n1,$B\n",
	"pandas, no index":       "$N\n$A\n$B\n",
	"pandas, joined":         ",$N\n0,$A\n,$N\n0,$B\n",
	"csv, joined":            "name,$H\na,$A\nname,$H\nb,$B\n",
	"r":                      swap("$H\n\"1\",$A\n\"2\",$B\n", ",", " "),
	"spaces":                 "# saved by numpy\n  $a \n  $b \n",
	"tabs":                   swap(",$N\n0,$A\n1,$B\n", ",", "\t"),
	"excel":                  "\ufeffsep=;\r\n" + swap("Name,$H\r\na,$A\r\nb,$B\r\n", ",", ";", ".", ","),
	"quoted decimal comma":   swap(spell(0, `"%v"`, ",")+"\n"+spell(1, `"%v"`, ","), ".", ","),
	"fenced":                 "```json\n[[$A],\n[$B]]\n```\n",
	"header as decimals":     spell(0, "%i.0", ",") + "\n$A\n$B\n",
	"csv, numbers as names":  "#1,$A\n#2,$B\n",
	"csv, joined cells":      "name,embedding\na,\"$A\"\nb,$b\n",
	"names before lists":     "ann: [$A]\nbo: ($B)\n",
	"joined strings":         `[{"descriptor":"$A"},{"descriptor":"$b"}]`,
	"beside landmarks":       `[{"landmarks":[$B],"face":[$A]},{"face":[$B]}]`,
	"normalised twin":        `[{"normed_embedding":[` + spell(0, "%ve-1", ",") + `],"embedding":[$A]},{"embedding":[$B],"embedding_norm":3}]`,
	"with its own shape":     `[{"dims":[1,20],"data":[$A]},{"dims":[20],"data":[$B]}]`,
	"typeset minus":          swap("$A\n$B", "-", "−"),
}

func TestEveryFormGivesTheSameRows(t *testing.T) {
	want := [][]float32{fixtureRow(0), fixtureRow(1)}
	for name, form := range twoRows {
		text := expand(form)
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.TrimPrefix(text, "\ufeff"))
		require.NoError(t, err)
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(utf16))} {
			rows, err := scanAll(r)
			if assert.NoError(t, err, name) {
				assert.Equal(t, want, rows, name)
			}
		}
	}
}

func TestAColumnIsOneEmbedding(t *testing.T) {
	for _, text := range []string{
		spell(0, "%v", "\n"), "value\n" + spell(0, "%v", "\n"), swap(spell(0, "%v", "\r\n"), ".", ","),
		"[" + spell(0, "[%v]", ",") + "]", ",0.0\n" + spell(0, "%i.0,%v", "\n"),
		spell(0, "%i,%v", "\n"), ",0\n" + spell(0, "%i,%v", "\n"), "index,ann\n" + spell(0, "%i,%v", "\n"), // a pandas Series
	} {
		rows, err := scanAll(strings.NewReader(text))
		require.NoError(t, err, text)
		assert.Equal(t, [][]float32{fixtureRow(0)}, rows)
	}
}

var refusals = []struct{ text, cause string }{
	{"", "empty"},
	{"[]", "no embedding"},
	{"[$A]\n[]\n[$B]", "line 2 (row 2): no embedding"},
	{strings.Repeat("a log line\n", 2000), "line 1001: no embedding"},
	{"name,x,y,z\na,0.625,1.625,\nb,0.625,1.625,2.625\n", "a value could be missing"},
	{"about 0.5,0.625,1.625\n0.625,1.625,2.625\n", "a value could be missing"},
	{",\n" + strings.ReplaceAll(numbered("", 128), ",", ",\n"), "as an index is"},
	{"name,$H\n", "a header or text"},
	{"[[$A],[]]", "row 2"},
	{"[[$A],null,[$B]]", "row 2"},
	{"[0,0,0]", "zero"},
	{strings.Repeat("0,", 128), "zero"},
	{"name,x,y,z\na,about 0.5,0.625,1.625\nb,0.625,1.625,2.625\n", "in line 2, has no embedding"},
	{"[$A,null]", "index 20 is null"},
	{"[null,$A]", "index 0 is null"},
	{"[$A,NaN]", "20"},
	{"[$A,1e99]", "20"},
	{"[$A,,$B]", "missing"},
	{"[[$A],\n[$B", "line 2: the text is cut short"},
	{"[$a ... $b]", "left out"},
	{"a,\"[$a ... $b]\"", "left out"},
	{swap("[$a]", ".", ","), "commas separate only some"},
	{"[$A]\n[$B,1]", "line 2 (row 2): 21 values, but the first row has 20"},
	{`[{"embedding":[$A]},{"embedding":null}]`, "row 2"},
	{`{"embedding":[$A],"voice_embedding":[$B]}`, "both"},
	{`{$I,"21":1}`, "number 20 is missing"},
	{`{"0":{$I},"1":{$J}}`, "rows or columns"},
	{`{"type":"Buffer","data":[$N]}`, "Buffer"},
	{strings.Repeat("[", 100), "nest"},
	{"[" + strings.Repeat("0.625,", 5000) + "1]", "4096"},
	{strings.Repeat("0.625,", 1<<19), "longer than"},
	{"$A\n$B,1\n", "line 2 (row 2): 21 columns"},
	{"$A,1.5,$A\n$B,,$B\n", "index 20 (column 21) is empty"},
	{"NA,$A\n", "index 0"},
	{"about 0.625,$A\n", "index 0"},
	{",$A\n", "a value could be missing"},
	{"$N,21\n$A,0.625\n", "number 20 is missing"},
	{",$A\n0.625,$B\n", "a value could be missing"},
	{"name,$H\na,,,\nb,$B\n", "line 2"},
	{"name,$H\na,$A\nTotal,$A\n", "line 3 (row 2): the row is named as a total"},
	{",$N\n0,$A\nmean,$A\n", "total or an average"},
	{"$A,a\n$A,a Average\n", "total or an average"},
	{"7,$A\n8,$B\n", "could be ids"},
	{"0\n" + spell(0, "%v", "\n"), "could be ids"},
	{swap("-0.625,$A", ".", ","), "both decimals and columns"},
	{strings.Repeat(strings.Repeat("0.625,", 31)+"\n", 2), "a value could be missing"},
	{strings.Repeat(strings.Repeat(",0.625", 31)+"\n", 2), "a value could be missing"},
	{"7.0e+00" + strings.Repeat(",0.625", 32), "could be ids"},
	{strings.Repeat("0.625,", 32) + "7.0e+00", "--dim 32 leaves them out"},
	{strings.Repeat("NA,", 19) + "NA\n$B\n", "line 1 (row 1): the value at index 0"},
	{"name,embedding\na,\nb,\"[$B]\"\n", "in line 2, has no embedding"},
	{"name,embedding\na,None\nb,\"[$B]\"\n", "in line 2, has no embedding"},
	{"name" + strings.Repeat(",x", 20) + "\na,,,\nb,$B\n", "in line 2, has no embedding"},
	{`"[$A]","[$B]"`, `both "column 1" and "column 2"`},
	{`{"ann":[$A],"bo":null,"cy":[$B]}`, "(row 2): no embedding"},
	{`{"ann":{"embedding":[$A]},"bo":{"embedding":[]},"cy":{"embedding":[$B]}}`, "(row 2): no embedding"},
	{`{"name":{"0":"a","1":"b"},` + spell(0, `"e%i":{$I}`, ",") + "}", "rows or columns"},
	{`{"embedding":[$A],"embedding":[$B]}`, "both"},
	{`{"points":[$A],"embedding":null}`, "no embedding"},
	{"box,embedding\n\"[1, 2, 3, 4]\",b'...'\n", "no embedding"},
	{",0\n" + spell(0, "%i,", "\n"), "a line for each value"},
	{"\x80\x04\x95", "pickle"},
	{"PK\x03\x04", "zip"},
	{"MATLAB 5.0 MAT-file", "MATLAB"},
	{"\x01\x00\x02", "binary"},
}

func TestRefusalsNameTheCauseButNoValue(t *testing.T) {
	for _, c := range refusals {
		_, err := scanAll(strings.NewReader(expand(c.text)))
		if assert.ErrorContains(t, err, c.cause, "%.60s", c.text) {
			assert.NotContains(t, err.Error(), "625")
		}
	}
}

func TestNumberedPhotosOfSeveralPeopleAreAllRead(t *testing.T) {
	rows, err := scanAll(strings.NewReader(expand("{" + spell(0, `"ann_%i":[$A]`, ",") + `,"bo_1":[$B]}`)))
	require.NoError(t, err)
	assert.Equal(t, append(slices.Repeat([][]float32{fixtureRow(0)}, 20), fixtureRow(1)), rows)
}

func TestADelimiterMayEndEveryRow(t *testing.T) {
	rows, err := scanAll(strings.NewReader(strings.Repeat("0.5,", 32)))
	require.NoError(t, err)
	assert.Equal(t, [][]float32{slices.Repeat([]float32{0.5}, 32)}, rows)
}

func TestAnObjectIsBoundedByItsMembersButNotItsTypedArrays(t *testing.T) {
	slow.Skip(t)
	_, err := scanAll(strings.NewReader("{" + strings.Repeat(`"a":1,`, MaxValues/nodeCost+2)))
	require.ErrorContains(t, err, "one record a line")

	const count = (MaxValues/nodeCost)/20 + 1
	rows, err := scanAll(strings.NewReader(`{"descriptors":[` + strings.Repeat(expand("{$I},"), count) + "]}"))
	require.NoError(t, err)
	assert.Len(t, rows, count)
}

func TestFilesLongerThanTheBuffer(t *testing.T) {
	const pairs = 10000
	for _, form := range []string{"[$A]\n{\"embedding\": [$B]}\n", "$A\n$B\n"} {
		text := strings.Repeat(expand(form), pairs)
		rows, err := scanWith(Options{Dim: 20}, text)
		require.NoError(t, err)
		require.Equal(t, slices.Repeat([][]float32{fixtureRow(0), fixtureRow(1)}, pairs), rows)

		_, err = scanWith(Options{Dim: 20}, text+"\x00"+text)
		require.Error(t, err)
	}
}

func TestATokenMayEndAnywhereInARead(t *testing.T) {
	const record = `{"note": "a \\\" ] \\", "embedding": [$A]} // [1, 2]` + "\n"
	rest := iotest.OneByteReader(strings.NewReader(expand(record + record)))
	rows, err := scanAll(io.MultiReader(strings.NewReader(expand(record)+strings.Repeat(" ", headSize)), rest))
	require.NoError(t, err)
	assert.Equal(t, slices.Repeat([][]float32{fixtureRow(0)}, 3), rows)
}

func TestAFailedReadIsNotTheEndOfTheFile(t *testing.T) {
	for _, row := range []string{"[$A]\n", "$A\n"} {
		long := strings.NewReader(strings.Repeat(expand(row), 10000))
		err := Options{Dim: 20}.Scan(io.MultiReader(long, iotest.ErrReader(io.ErrClosedPipe)), func([]float32) error { return nil })
		require.ErrorIs(t, err, io.ErrClosedPipe)
	}
}

func FuzzScan(f *testing.F) {
	for _, form := range twoRows {
		f.Add([]byte(expand(form)), "", 0, "")
	}
	for _, c := range refusals {
		if len(c.text) < 1000 {
			f.Add([]byte(expand(c.text)), "", 0, "")
		}
	}
	for _, c := range twoReadings() {
		f.Add([]byte(c.file[:min(len(c.file), 3000)]), c.settled.Column, c.settled.Dim, c.settled.DType)
	}
	f.Add(npyFile("<f2", "True", "2, 2", []uint16{1, 2, 3, 4}), "", 0, "")
	f.Add(npyFile(">f8", "False", "2,", []float64{1, 2}), "", 2, "")
	f.Add(npzFile(map[string][]byte{"x": npyFile("<f4", "False", "2,", []float32{1, 2}), "name": npyFile("|S1", "False", "2,", []byte("ab"))}), "x", 0, "")
	f.Fuzz(func(t *testing.T, data []byte, column string, dim int, dtype string) {
		rows, err := scanWith(Options{Column: column, Dim: dim, DType: dtype, Identity: "name"}, string(data))
		require.True(t, err != nil || len(rows) > 0)
		for _, row := range rows {
			require.Len(t, row, cmp.Or(dim, len(rows[0])))
			require.NoError(t, core.CheckEmbedding(row))
		}
	})
}
