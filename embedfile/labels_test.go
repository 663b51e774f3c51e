package embedfile

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/synthetic"
)

var annAndBo = []string{"ann", "ann", "bo lee", "bo lee"}

// fourLines spells a line for each of annAndBo: %p is the person, %i the row, and %k the person's sample.
func fourLines(format string) string {
	return linesOf(annAndBo, func(i int, person string) string {
		return strings.NewReplacer("%p", person, "%i", fmt.Sprint(i), "%k", fmt.Sprint(i%2), "%n", fmt.Sprint(7+i/2)).Replace(format)
	})
}

var labelsForms = map[string]string{
	"samples":          fourLines("%p/%k"),
	"bare returns":     strings.ReplaceAll(fourLines("%p"), "\n", "\r"),
	"untidy":           "\ufeffLabel\r\nann\r\n\r\n\"ann\"\r\n bo lee ;\r\nbo lee",
	"windows paths":    fourLines(`C:\My faces\%p\%k.jpg`),
	"absolute paths":   "path\n" + fourLines("/data/%p/%k.jpg"),
	"one video each":   fourLines("%p/%p/%k.jpg"),
	"comment":          "# who is who\n" + fourLines("%p"),
	"title and header": "Our staff\nperson_id\n" + fourLines("%p"),
	"file and person":  fourLines("%i.jpg\t%p"),
	"number and path":  fourLines("%n,./aligned/%p/%k.png"),
	"pandas series":    ",0\n" + fourLines("%i,%p"),
	"pandas frame":     ",file,person,session\n" + fourLines("%i,%i.jpg,%p,%k"),
	"invisible":        "ann\nan\u200bn\u200e\nbo\u00a0lee\nbo  lee",
	"empty column":     "path,\n" + fourLines("%p/%k.jpg,"),
	"json":             `["ann", "\u0061nn", "bo lee", "bo lee"]`,
	"json object":      `{"count": 4, "labels": ["ann", "ann", "bo lee", "bo lee"]}`,
	"json by file":     "{" + fourLines(`"%i.jpg": "%p",`) + "}",
	"json lines":       fourLines(`{"file": "%i.jpg", "label": "%p"}`),
	"pid and camera":   "cam_id,pid\n" + fourLines("%k,%p"),
	"json sample ids":  fourLines(`{"id": %k, "person_id": "%p"}`),
	"python":           "['ann', 'ann', 'bo lee', 'bo lee']",
	"npy bytes":        string(npyFile("|S6", "False", "4,", []byte("ann\x00\x00\x00ann\x00\x00\x00bo leebo lee"))),
	"npy unicode":      string(npyFile("<U6", "False", "4, 1", []rune("ann\x00\x00\x00ann\x00\x00\x00bo leebo lee"))),
}

func TestLabelsAsPeopleSaveThem(t *testing.T) {
	rows := saved(t, "1,2\n3,1\n2,7\n-4,1\n")
	for form, text := range labelsForms {
		file, err := Options{}.ReadLabeled(rows, saved(t, text))
		require.NoError(t, err, form)
		assert.Equal(t, annAndBo, file.Identities, form)
	}
	for text, want := range map[string]string{
		"0\n1\n1":                     "0 1 1",
		"id\nbo\nid":                  "id bo id",
		"#1\n#2\n#2":                  "#1 #2 #2",
		"O'Neil\nO’Neil\nb":           "O'Neil O'Neil b",
		"Ann Li\nAnn Xu\nBo Yu":       "Ann Li Ann Xu Bo Yu",
		"A Li_1\nA Xu_1\nA Xu_2":      "A Li_1 A Xu_1 A Xu_2",
		"ann 1\nann 2\nbo 3":          "ann ann bo",
		"Na\nNan\nNan":                "Na Nan Nan",
		"1.jpg 7\n2.jpg 7\n3.jpg 8":   "7 7 8",
		"Zo\u00eb\nZoe\u0308\nZo\xeb": "Zoë Zoë Zoë",
		"[123456789012345678, 123456789012345679, 1]":                         "123456789012345678 123456789012345679 1",
		string(npyFile("<i8", "False", "3,", []int64{1 << 40, 1<<40 + 1, 0})): "1099511627776 1099511627777 0",
	} {
		identities, err := Options{}.parseLabels([]byte(text), 3)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(identities, " "))
	}
}

func TestLabelsWithTwoReadings(t *testing.T) {
	for text, settled := range map[string]Options{
		fourLines("%p/video%k/0.jpg"):                         {IdentityFolder: "1"},
		fourLines("set%k/%p/0.jpg"):                           {IdentityFolder: "2"},
		fourLines("%p,day%k"):                                 {Identity: "1"},
		"archivo;Nombre\n" + fourLines("%i.jpg;%p"):           {Identity: "nombre"},
		"name,label\n" + fourLines("%p,%k"):                   {Identity: "name"},
		",file,name,session\n" + fourLines("%i,%i.jpg,%p,%k"): {Identity: "name"},
		"employee,file\n" + fourLines("%p,%k.jpg"):            {Identity: "employee"},
		fourLines(`{"name": "%k.jpg", "class": "%p"}`):        {Identity: "class"},
		"ann,\nann,\nbo,lee\nbo,lee":                          {Identity: "1-2"},
		fourLines(`{"id": %i, "name": "%p", "age": 30}`):      {Identity: "name"},
	} {
		_, err := Options{}.parseLabels([]byte(text), 4)
		require.ErrorContains(t, err, "hint: --identity", text)
		identities, err := settled.parseLabels([]byte(text), 4)
		require.NoError(t, err, text)
		assert.Equal(t, annAndBo, identities, text)
	}
}

func TestIntegerLabelsUnderPandasHeader(t *testing.T) {
	identities, err := Options{Identity: "0"}.parseLabels([]byte("0\n0\n1\n1\n"), 3)
	require.NoError(t, err)
	assert.Equal(t, []string{"0", "1", "1"}, identities)
}

func TestKeysSortedAsTextGoByTheirNumbers(t *testing.T) {
	labels, rows := map[int]string{}, map[int][]float32{}
	want := File{Embeddings: slices.Concat(synthetic.New(1, 128).People(6, 2, 0.8)...)}
	for i, row := range want.Embeddings {
		labels[i], rows[i] = fmt.Sprint("p", i/2), row
		want.Identities = append(want.Identities, labels[i])
	}
	asJSON := func(value any) string {
		text, err := json.Marshal(value)
		require.NoError(t, err)
		return saved(t, string(text))
	}
	for _, embeddings := range []any{rows, want.Embeddings} {
		got, err := Options{}.ReadLabeled(asJSON(embeddings), asJSON(labels))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestErrorsQuoteNoLabelSinceItCouldBeAnEmbedding(t *testing.T) {
	_, err := Options{}.parseLabels([]byte("QUJD/a/1\nQUJD/b/1\nREVG/a/1\n"), 3)
	require.ErrorContains(t, err, "--identity-folder")
	assert.NotContains(t, err.Error(), "QUJD")
}

var labelsRefusals = map[string]string{
	"":                   "no labels",
	"a\nb\n":             "2 labels for 3 embeddings",
	"a\nb\nc\nd\n":       "4 labels for 3 embeddings",
	"0\n0\n1\n1\n":       "4 labels for 3 embeddings",
	"label\na\n\nb\n":    "looks like a header, which leaves 2 labels",
	"Ann/1\nbo/1\nann/2": "labels 1 and 3 differ only in letter case",
	"a\n/1\nb":           "label 2 has no identity",
	"a\nN/A\na":          "label 2 is empty, marks a missing value",
	`["a", null, "a"]`:   "label 2 is empty",
	`{"file":"1"} {"file":"2","name":"a"} {"name":"a"}`: "label 1 is empty",
	`["a", "b", "a"`:             "cut short",
	"1.jpg,a\n2.jpg,\n3.jpg,a":   "label 2 is empty",
	"enrol/1\nenrol/2\nverify/3": "which folder is the person",
	"train/1\ntrain/2\ntest/3":   "which folder is the person",
	"file,sex\n1,f\n2,f\n3,m":    "no column is known",
	strings.Repeat("a\n", 2000):  "more than 1003 lines",
	strings.Repeat("a", 2<<20):   "longer than",
	"a\x00":                      "binary",
	string(npyFile("<f4", "False", "3, 2", make([]float32, 6))):   "3 × 2 labels",
	string(npyFile("<i8", "False", "3,", []int64{1 << 60, 1, 1})): "over 15 digits",
}

func TestLabelsRefused(t *testing.T) {
	for text, cause := range labelsRefusals {
		_, err := Options{}.parseLabels([]byte(text), 3)
		assert.ErrorContains(t, err, cause, "%.40q", text)
	}
}

func TestLabelsInALegacyCodePageStayApart(t *testing.T) {
	const ivan, oleg = "\xc8\xe2\xe0\xed", "\xce\xeb\xe5\xe3" // Windows-1251
	identities, err := Options{}.parseLabels([]byte(ivan+"/1\r\n"+oleg+"/1\r\n"+ivan+"/2\r\n"), 3)
	require.NoError(t, err)
	assert.Equal(t, identities[0], identities[2])
	assert.NotEqual(t, identities[0], identities[1])
}

func saved(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestLabelsInTheEmbeddingsOwnFile(t *testing.T) {
	for identity, file := range map[string]string{
		"who":    eachFace(`{"embedding":[%v],"who":10000000%i}`),
		"label":  eachFace(`{"label":"10000000%i","descriptors":[[%v]]}`),
		"names":  `{"encodings":[` + eachFace("[%v],") + `],"names":[` + eachFace("10000000%i,") + "]}",
		"1":      eachFace("10000000%i,%v"),
		"128":    numbered("", 129) + "\n" + eachFace("%v,10000000%i"),
		"0":      numbered("", 129) + "\n" + eachFace("10000000%i,%v"),
		"1-1":    "," + numbered("", 128) + "\n" + eachFace("10000000%i,%v"),
		"person": "embedding,person\n" + eachFace(`"[%v]",10000000%i/1.jpg`),
		"y": string(npzFile(map[string][]byte{
			"x": npyFile("<f4", "False", "3, 128", slices.Concat(faces...)),
			"y": npyFile("<f8", "False", "3,", []float64{1e8, 1e8 + 1, 1e8 + 2}),
		})),
	} {
		got, err := Options{Identity: identity}.ReadLabeled(saved(t, file), "")
		require.NoError(t, err, identity)
		assert.Equal(t, File{Embeddings: faces, Identities: []string{"100000000", "100000001", "100000002"}}, got, identity)
	}
	indexed, err := Options{Identity: "1"}.ReadLabeled(saved(t, ","+numbered("", 128)+"\n"+eachFace("p%i,%v")), "")
	require.NoError(t, err)
	assert.Equal(t, File{Embeddings: faces, Identities: []string{"p0", "p1", "p2"}}, indexed)
	_, err = Options{Identity: "who"}.ReadLabeled(saved(t, `{"who":"a","data":[1,2]} {"data":[2,1]}`), "")
	require.ErrorContains(t, err, "1 labels for 2 embeddings")
}

func TestLabelsShowWhichWayATableLies(t *testing.T) {
	table := saved(t, linesOf(faces[0], func(j int, _ float32) string { return commas([]float32{faces[0][j], faces[1][j], faces[2][j]}) }))
	_, err := Options{}.ReadLabeled(table, saved(t, "a\na\nb\n"))
	require.ErrorContains(t, err, "transposed")
	file, err := Options{}.ReadLabeled(table, saved(t, strings.Repeat("a\nb\n", 64)))
	require.NoError(t, err)
	assert.Len(t, file.Embeddings, 128)
}

func FuzzLabels(f *testing.F) {
	for _, text := range labelsForms {
		f.Add([]byte(text), "", "")
	}
	f.Add([]byte(fourLines("%i,a/%p/%k")), "2", "1-2")
	f.Fuzz(func(t *testing.T, text []byte, identity, folder string) {
		identities, err := Options{Identity: identity, IdentityFolder: folder}.parseLabels(text, 4)
		if err == nil {
			require.Len(t, identities, 4)
			require.NotContains(t, identities, "")
		}
	})
}
