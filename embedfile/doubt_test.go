package embedfile

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/faceveil/faceveil/e2e/synthetic"
)

// faces are of a real model's length, on which the doubts about a file's shape depend.
var faces = synthetic.New(1, 128).People(1, 3, 0.8)[0]

func commas[T any](values []T) string {
	return strings.Trim(strings.ReplaceAll(fmt.Sprint(values), " ", ","), "[]")
}

func linesOf[T any](items []T, line func(i int, item T) string) string {
	var text strings.Builder
	for i, item := range items {
		text.WriteString(line(i, item) + "\n")
	}
	return text.String()
}

func eachFace(format string) string {
	return linesOf(faces, func(i int, face []float32) string {
		return strings.NewReplacer("%i", fmt.Sprint(i), "%v", commas(face)).Replace(format)
	})
}

func numbered(stem string, count int) string {
	return strings.TrimSuffix(strings.ReplaceAll(linesOf(make([]int, count), func(i, _ int) string { return fmt.Sprint(stem, i) }), "\n", ","), ",")
}

func bytesOf(order binary.ByteOrder, values any) []byte {
	raw, _ := binary.Append(nil, order, values) // slices of numbers always encode
	return raw
}

type twoReading struct {
	file, cause string
	settled     Options // the zero value if no option does
}

func twoReadings() map[string]twoReading {
	flat := slices.Concat(faces...)
	eachEncoded := func(line func(raw []byte) string) string {
		return linesOf(faces, func(_ int, face []float32) string { return line(bytesOf(binary.LittleEndian, face)) })
	}
	columns := linesOf(faces[0], func(j int, _ float32) string { return commas([]float32{faces[0][j], faces[1][j], faces[2][j]}) })
	long := func(format string) string {
		return linesOf(flat, func(n int, value float32) string { return fmt.Sprintf(format, n/128, n%128, value) })
	}
	dim, floats := Options{Dim: 128}, Options{DType: "float32"}
	return map[string]twoReading{
		"label as column 128": {numbered("", 129) + "\n" + eachFace("%v,%i.0"), "--dim 128 leaves", dim},
		"box before values":   {eachFace("10,20,90,95,%v"), "--dim 128", dim},
		"label in an array":   {eachFace("[%v,%i]"), "--dim 128", dim},
		"score before values": {eachFace("0.98,%v"), "--column", Options{Column: "2-129"}},
		"small last score":    {eachFace("%v,0.01"), "--column", Options{Column: "1-128"}},
		"15 more fractions":   {eachFace("%v" + strings.Repeat(",0.25", 15)), "--column", Options{Column: "1-128"}},
		"two series":          {numbered("x", 136) + "," + numbered("e", 128) + "\n" + eachFace(strings.Repeat("0.5,", 136)+"%v"), "--column", Options{Column: "e"}},
		"two series in JSON": {linesOf(faces, func(_ int, face []float32) string {
			return "{" + strings.ReplaceAll(linesOf(face, func(j int, v float32) string { return fmt.Sprintf(`"x%d":0.5,"e%[1]d":%v,`, j, v) }), "\n", "") + "}"
		}), "--column", Options{Column: "e"}},
		"two fields":          {eachFace(`{"face_vector":[%v],"voice_vector":[1,2]}`), "--column", Options{Column: "face_vector"}},
		"two list columns":    {"a,b\n" + eachFace(`"[1,2,`+commas(faces[0])+`]","[%v]"`), "--column", Options{Column: "b"}},
		"opencv matrix":       {`{"features":{"rows":3,"cols":128,"data":[` + commas(flat) + `]}}`, "flat tensor", dim},
		"tensor with shape":   {`{"shape":[3,128],"data":[` + commas(flat) + `]}`, "flat tensor", dim},
		"run with count":      {`{"count":3,"embeddings":[` + commas(flat) + `]}`, "flat tensor", dim},
		"bare run":            {"[" + commas(flat) + "]", "several embeddings", dim},
		"flat array":          {string(npyFile("<f4", "False", "384,", flat)), "several embeddings", dim},
		"raw":                 {string(bytesOf(binary.BigEndian, flat)), "--dtype", Options{DType: ">f4", Dim: 128}},
		"base64 beside a box": {"x,y,w,h,code\n" + eachEncoded(func(raw []byte) string { return "1,2,3,4," + base64.StdEncoding.EncodeToString(raw) }), "--dtype", floats},
		"base64 in JSON":      {eachEncoded(func(raw []byte) string { return `{"face":"` + base64.RawURLEncoding.EncodeToString(raw) + `"}` }), "--dtype", floats},
		"postgres hex":        {eachEncoded(func(raw []byte) string { return `\x` + hex.EncodeToString(raw) }), "--dtype", floats},
		"postgres copy":       {eachEncoded(func(raw []byte) string { return "1\t\\\\x" + hex.EncodeToString(raw) }), "--dtype", floats},
		"android base64": {eachEncoded(func(raw []byte) string {
			text := base64.StdEncoding.EncodeToString(raw)
			return `{"embedding":"` + text[:76] + `\n` + text[76:] + `\n"}`
		}), "--dtype", floats},
		"mean beside faces": {string(npzFile(map[string][]byte{
			"faces": npyFile("<f4", "False", "3, 128", flat), "mean_embedding": npyFile("<f4", "False", "128,", faces[0]),
		})), "--column", Options{Column: "faces"}},
		"bytes as numbers": {eachEncoded(func(raw []byte) string { return "[" + commas(raw) + "]" }), "--dtype", floats},
		"wrapped base64": {
			linesOf(slices.Collect(slices.Chunk(bytesOf(binary.LittleEndian, flat), 57)), func(_ int, raw []byte) string { return base64.StdEncoding.EncodeToString(raw) }),
			"--dtype", Options{DType: "float32", Dim: 128},
		},
		"split decimals":    {file: strings.ReplaceAll(eachFace(`{"embedding":"%v"}`), ".", ","), cause: "both decimals and columns"},
		"score in an array": {file: eachFace("[%v,0.98]"), cause: "a label or a score"},
		"transposed":        {file: "ann,bo,cy\n" + columns, cause: "transposed"},
		"transposed array":  {file: string(npyFile("<f4", "True", "128, 3", flat)), cause: "transposed"},
		"wrapped lines":     {file: linesOf(slices.Collect(slices.Chunk(faces[0], 8)), func(_ int, part []float32) string { return commas(part) }), cause: "wrapped"},
		"long table":        {file: "face,dimension,value\n" + long("%d,%d,%v"), cause: "long table"},
		"long, with labels": {file: "face_id,index,value\n" + long("%d,%d,%v"), cause: "long table"},
		"long, with names":  {file: long("p%d,e%d,%v"), cause: "long table"},
	}
}

func TestTwoReadingsAreRefusedUntilAnOptionSettlesThem(t *testing.T) {
	for name, c := range twoReadings() {
		t.Run(name, func(t *testing.T) {
			_, err := scanWith(Options{}, c.file)
			require.ErrorContains(t, err, c.cause)
			assert.NotRegexp(t, `\.\d{3}`, err.Error(), "it quotes no value")
			if c.settled.Column == "" && c.settled.Dim == 0 && c.settled.DType == "" {
				_, err = scanWith(Options{Dim: 128}, c.file)
				require.ErrorContains(t, err, c.cause)
				assert.NotContains(t, err.Error(), "says so", "another length would misread it")
				return
			}
			rows, err := scanWith(c.settled, c.file)
			require.NoError(t, err)
			assert.Equal(t, faces, rows)
		})
	}
}

func TestAShapeBesideFourStrangers(t *testing.T) {
	flat := slices.Concat(unnormalised(strangers(4, 128))...)
	for shape, isTensor := range map[string]bool{
		`"size":[4,128]`: true, `"embedding_dim":128`: true, `"tensorShape":{"dim":[{"size":"4"},{"size":"128"}]}`: true,
		`"embedding_shape":[1,512]`: false, `"image_size":192`: false, `"size":[128,128]`: false,
	} {
		rows, err := scanWith(Options{}, `{`+shape+`,"embedding":[`+commas(flat)+`]}`)
		if isTensor {
			require.ErrorContains(t, err, "flat tensor", shape)
		} else {
			assert.Equal(t, [][]float32{flat}, rows, shape)
		}
	}
}

func TestNamesThatOnlySoundSpecial(t *testing.T) {
	long := strings.Repeat("ab12", 32)
	for _, file := range []string{
		eachFace(`{"vector_id":"` + long + `","values":[%v]}`),
		eachFace(`{"feature_path":"/` + long + `","embedding":[%v]}`),
		fmt.Sprintf(`{"0":[%s],"alice":[%s],"bo":[%s]}`, commas(faces[0]), commas(faces[1]), commas(faces[2])),
		eachFace(`{"data":"` + long + `","face":[%v]}`),
		"{" + strings.Replace(eachFace(`"%i.jpg":[%v],`), `"0`, `"landmark`, 1) + "}",
		"{" + strings.Replace(eachFace(`"%i.jpg":[%v],`), `"0`, `"vector`, 1) + "}",
	} {
		rows, err := scanWith(Options{}, file)
		require.NoError(t, err)
		assert.Equal(t, faces, rows)
	}
}

func TestAnExpectedLengthSettlesDoubtsButCutsNothingUp(t *testing.T) {
	expecting := Options{DType: "float32", Expected: 128}
	longer := synthetic.New(1, 256).Stranger()
	rows, err := scanWith(expecting, commas(longer))
	require.NoError(t, err)
	assert.Equal(t, [][]float32{longer}, rows, "another model's embedding is not two of this one's")

	for _, file := range []string{eachFace("%i,%v"), string(bytesOf(binary.LittleEndian, slices.Concat(faces...)))} {
		rows, err := scanWith(expecting, file)
		require.NoError(t, err)
		assert.Equal(t, faces, rows)
	}
}

func TestOptionsThatDoNotFitTheFile(t *testing.T) {
	raw := string(bytesOf(binary.LittleEndian, slices.Concat(faces...)))
	for _, c := range []struct {
		options     Options
		file, cause string
	}{
		{Options{DType: "float32"}, raw, "one embedding or several"},
		{Options{DType: "float64", Dim: 64}, raw, "check --dtype"},
		{Options{DType: "float32", Dim: 128}, raw[:len(raw)-4], "row 3: 127 values"},
		{Options{DType: "float32", Dim: 128}, raw + "\x00", "damaged"},
		{Options{DType: "double"}, raw, "--dtype must be"},
		{Options{Dim: 1}, eachFace("%v"), "--dim must be"},
		{Options{Dim: 64}, eachFace("%v"), "--dim says 64"},
		{Options{Column: "face"}, eachFace(`{"embedding":[%v]}`), `no field "face"`},
		{Options{Column: "2-200"}, eachFace("%v"), `no column "2-200"`},
		{Options{Column: "face"}, string(npyFile("<f4", "False", "128,", faces[0])), "no columns"},
	} {
		_, err := scanWith(c.options, c.file)
		assert.ErrorContains(t, err, c.cause)
	}
}

func TestASummaryRowIsFoundByItsValues(t *testing.T) {
	people := slices.Concat(synthetic.New(2, 128).People(5, 4, 0.95)...)
	sheet := func(rows ...[]float32) string { // rounded, as a spreadsheet shows it
		return linesOf(rows, func(_ int, row []float32) string { return "Σ " + strings.Trim(fmt.Sprintf("%.3f", row), "[]") })
	}
	for name, summarise := range map[string]func([]float64) float64{
		"sum": floats.Sum, "minimum": floats.Min, "maximum": floats.Max,
		"mean":      func(column []float64) float64 { return stat.Mean(column, nil) },
		"deviation": func(column []float64) float64 { return stat.StdDev(column, nil) },
	} {
		var summary []float32
		for _, column := range transposed(people) {
			wide := make([]float64, len(column))
			for i, value := range column {
				wide[i] = float64(value)
			}
			summary = append(summary, float32(summarise(wide)))
		}
		_, err := scanWith(Options{}, sheet(people...)+sheet(summary))
		require.ErrorContains(t, err, "line 21 (row 21): the row is a total, an average or another summary", name)
		_, err = scanWith(Options{}, sheet(summary)+sheet(people...))
		require.ErrorContains(t, err, "summary", name)
		_, err = scanWith(Options{}, sheet(people[:8]...)+sheet(summary)+sheet(people[8:]...))
		require.ErrorContains(t, err, "line 9 (row 9)", name)
	}
	copies, err := json.Marshal(slices.Repeat(people[:1], 5))
	require.NoError(t, err)
	shifted := func(by float32) [][]float32 { // one row may then happen to have no negative value, or the largest
		return mapped(people, func(i, j int) float32 { return people[i][j] + by + float32(i%2)*by*by })
	}
	for _, file := range []string{sheet(people...), string(copies), sheet(shifted(0.15)...), sheet(shifted(1)...)} {
		_, err := scanWith(Options{}, file)
		require.NoError(t, err)
	}
}
