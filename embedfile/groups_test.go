package embedfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

var grouped = []string{"ann", "ann", "Bo Lee", "#3", "unlisted"}

const cleanGroups = "identity,sex,home\nzed,male,north\nann,female,far east\nBo Lee,male,\n#3,female,north\n"

var groupsForms = map[string]string{
	"clean":            cleanGroups,
	"semicolons":       strings.ReplaceAll(cleanGroups, ",", ";"),
	"tabs":             strings.ReplaceAll(cleanGroups, ",", "\t"),
	"padded":           strings.ReplaceAll(cleanGroups, ",", " , "),
	"capitals":         strings.ToUpper(cleanGroups),
	"empty rows":       strings.ReplaceAll(cleanGroups, "\n", "\r\n,,\r\n\r\n"),
	"bare returns":     strings.ReplaceAll(cleanGroups, "\n", "\r"),
	"titles":           "sep=,\n# a comment\nPeople; by group,,\nName,Our staff\nExported,today,by us\n" + cleanGroups,
	"joined twice":     cleanGroups + cleanGroups,
	"another header":   "Our people\n" + strings.Replace(cleanGroups, "identity", "who", 1),
	"missing values":   strings.Replace(cleanGroups, "male,\n", "male,#N/A\n", 1),
	"row numbers":      ",identity,sex,home\n0,ann,female,far east\n1,Bo Lee,male,\n2,#3,female,north\n",
	"identity last":    "sex,home,id\nfemale,far east,ann\nmale,,Bo Lee\nfemale,north,#3\n",
	"a line a sample":  "label,sex,home\nann/1,female,\nann/2,female,far east\nBo Lee/1,male,\n#3/1,female,north\n",
	"spaces and quote": "identity sex home\nann female \"far  east\"\n\"Bo Lee\" male\n#3 female north\n",
}

func TestGroupsAsPeopleSaveThem(t *testing.T) {
	want := map[string][]string{"sex=female": {"ann", "#3"}, "sex=male": {"Bo Lee"}, "home=far east": {"ann"}, "home=north": {"#3"}}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanGroups)
	require.NoError(t, err)
	check := func(form, text string) {
		path := filepath.Join(t.TempDir(), "groups.csv")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		groups, err := ReadGroups(path, grouped)
		require.NoError(t, err, form)
		assert.Equal(t, want, groups, form)
	}
	check("UTF-16", utf16)
	check("BOM", "\ufeff"+cleanGroups)
	for form, text := range groupsForms {
		check(form, text)
	}
}

func TestGroupsIgnoreHowAnAccentIsEncoded(t *testing.T) {
	groups, err := parseGroups([]byte("id,home\nZo\u00eb,P\u00e9cs\nann,Pe\u0301cs\n"), []string{"Zoe\u0308", "ann"})
	require.NoError(t, err)
	assert.Equal(t, map[string][]string{"home=p\u00e9cs": {"Zoe\u0308", "ann"}}, groups)
}

var groupsRefusals = map[string]string{
	"":                                       "no header",
	"identity\nann\n":                        "no header",
	"ann,female\nBo Lee,male\n":              "no header",
	"zed,male\nann,female\nBo Lee,male\n":    "line 1 looks like a person",
	"identity,sex\nzed,male\n":               `no line names a person of the labels`,
	"identity,sex\nann,\nzed,male\n":         "every attribute is empty",
	"identity,sex\nann,female\nANN,male\n":   `lines 2 and 3 give "ANN" two values for "sex"`,
	"identity,sex\nann,female,north\n":       "line 2 has 3 columns",
	"identity,sex\n,female\n":                "line 2 has no identity",
	"identity,,sex\nann,north,female\n":      "column 2 has a value, but no name",
	"identity,sex\nann,\"female\nBo Lee,m\n": "line 2: a cell runs over several lines",
	"PK\x03\x04\x00":                         "binary",
	"id" + strings.Repeat(",a", 101):         "more than 100 attributes",
}

func TestGroupsRefused(t *testing.T) {
	for text, cause := range groupsRefusals {
		_, err := parseGroups([]byte(text), grouped)
		require.ErrorContains(t, err, cause, text)
	}
	text, identities := "id,phone\n", []string{}
	for n := range maxGroups + 1 {
		text, identities = text+fmt.Sprintf("p%d,%d\n", n, n), append(identities, fmt.Sprint("p", n))
	}
	_, err := parseGroups([]byte(text), identities)
	require.ErrorContains(t, err, `"phone" takes the groups past 1000`)
}

func FuzzGroups(f *testing.F) {
	for _, text := range groupsForms {
		f.Add([]byte(text))
	}
	for text := range groupsRefusals {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		groups, err := parseGroups(text, grouped)
		require.True(t, err != nil || len(groups) > 0)
		for name, members := range groups {
			require.Subset(t, grouped, members)
			require.False(t, strings.ContainsAny(name, "\n\r\x1b"))
		}
	})
}
