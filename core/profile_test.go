package core_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
)

var spelledOut = map[string]string{
	"sign":                          "sign:k=8192,proj=hadamard",
	"cosine":                        "cosine:k=10000,d=2,m=3,proj=hadamard",
	"euclidean":                     "euclidean:k=5000,c=1,m=3,norm=true,proj=hadamard",
	"grp":                           "grp:l=300,q=16,proj=hadamard",
	"urp":                           "urp:l=600,w=64,p=2",
	"biohash":                       "biohash:k=128,proj=hadamard",
	"abh":                           "abh:s=50,u=60,b=2,t=28,proj=hadamard",
	" Cosine: PROJ=Gaussian, d=05 ": "cosine:k=10000,d=5,m=3,proj=gaussian",
	"euclidean:c=.30,norm=false":    "euclidean:k=5000,c=0.3,m=3,norm=false,proj=hadamard",
	"euclidean:c=100.0":             "euclidean:k=5000,c=100,m=3,norm=true,proj=hadamard",
}

func TestProfilesAreSpelledOut(t *testing.T) {
	for given, want := range spelledOut {
		profile, err := core.ParseProfile("maker/model@1.0/128/" + given)
		require.NoError(t, err)
		assert.Equal(t, "maker/model@1.0", profile.Model)
		assert.Equal(t, "maker/model@1.0/128/"+want, profile.String())
	}
	zero, err := core.Profile{Model: "test", Dim: 128}.Resolve()
	require.NoError(t, err)
	assert.Equal(t, profileOf(t, "sign", 128), zero)
}

func TestBadProfilesNameTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"":                                    "model/dimension/scheme",
		"m/x/sign":                            "model/dimension/scheme",
		"m/1/sign":                            "from 2 to 4096",
		"m/4097/sign":                         "from 2 to 4096",
		"a b/128/sign":                        "model name may hold only",
		strings.Repeat("m", 101) + "/2/sign":  "longer than 100",
		"m/2/" + strings.Repeat("sign", 100):  "longer than 256",
		"m/128/sine":                          "the schemes are sign, cosine",
		"m/128/sign\n":                        "printable",
		"m/128/sign:":                         "unknown parameter",
		"m/128/sign:d=2":                      "it takes k, proj",
		"m/128/sign:k":                        "whole number",
		"m/128/sign:k=0":                      "from 1 to 524288",
		"m/128/sign:k=-1":                     "whole number",
		"m/128/sign:k=1.5":                    "whole number",
		"m/128/sign:k=18446744073709551617":   "whole number",
		"m/128/sign:k=1,k=2":                  "given twice",
		"m/128/sign:proj=sparse":              "hadamard or gaussian",
		"m/128/urp:proj=gaussian":             "unknown parameter",
		"m/128/euclidean:c=0.0125":            "three decimals",
		"m/128/cosine:k=2,d=3":                "at least d",
		"m/128/urp:w=129":                     "must not exceed the dimension",
		"m/128/biohash:k=129":                 "must not exceed the dimension",
		"m/128/abh:t=60":                      "less than u",
		"m/128/euclidean:k=500000":            "exceed 65536 bytes",
		"m/128/grp:l=4000,q=4000":             "projections",
		"m/4096/urp:l=4000,w=4096":            "l*w*p",
		"m/4096/sign:k=100000,proj=gaussian":  "weights",
		"m/2048/biohash:k=2048,proj=gaussian": "k*k*dimension",
	} {
		_, err := core.ParseProfile(text)
		require.ErrorContains(t, err, cause, text)
	}
}

func TestSchemeWith(t *testing.T) {
	wider, err := core.Scheme{}.With("k", "100")
	require.NoError(t, err)
	assert.Equal(t, "sign:k=100,proj=hadamard", wider.String())
	_, err = wider.With("q", "4")
	require.ErrorContains(t, err, "unknown parameter")
}

func FuzzParseProfile(f *testing.F) {
	for scheme := range spelledOut {
		f.Add("face-api/128/" + scheme)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if profile, err := core.ParseProfile(text); err == nil {
			require.LessOrEqual(t, len(profile.String()), 255)
			again, err := core.ParseProfile(profile.String())
			require.NoError(t, err)
			require.Equal(t, profile, again)
		}
	})
}

func TestCheckRenewal(t *testing.T) {
	current, err := core.ParseProfile("old/128/sign:k=16384")
	require.NoError(t, err)
	for text, allowed := range map[string]bool{
		"new/128/sign:k=16384": true, "new/512/sign:k=16384": true, "new/128/sign": true, "new/512/sign": true,
		"old/128/sign": false, "new/128/sign:k=4096": false, "new/128/sign:k=65536": false,
		"new/128/sign:proj=gaussian": false, "new/128/cosine": false, "new/128/biohash": false,
	} {
		next, err := core.ParseProfile(text)
		require.NoError(t, err)
		assert.Equal(t, allowed, current.CheckRenewal(next, "new") == nil, text)
	}
}
