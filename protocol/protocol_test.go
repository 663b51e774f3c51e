package protocol_test

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/protocol"
)

// Stored credentials depend on these values. docs/http-api.md repeats them.
func TestGoldenDerivations(t *testing.T) {
	var seed [protocol.SeedSize]byte
	for i := range seed {
		seed[i] = byte(i)
	}
	transformKey, signingSeed := protocol.DeriveKeys(seed)
	assert.Equal(t, "3d92cc591a18fe08d694e60c169272c76e97b3166603e85c40a6cc9a6ee8dfb3", hex.EncodeToString(transformKey))
	assert.Equal(t, "2c57875f71f461da139204b91772f74654b6d4a72925bb9644c20fa10ebe1d70", hex.EncodeToString(signingSeed))
	assert.Equal(t, "e3d922a8dbd6d341fe79990d6bc16b3c", protocol.CredentialID(seed[:]))
}

func TestSignedBytes(t *testing.T) {
	signIn := protocol.SignInRequest{Credential: "c", Challenge: "ch", Template: "t", Signature: "left out"}
	assert.Equal(t, "\x00\x00\x00\x13faceveil/v1/sign-in\x00\x00\x00\x01o\x00\x00\x00\x01c\x00\x00\x00\x02ch\x00\x00\x00\x00\x00\x00\x00\x01t",
		string(signIn.SignedBytes("o")))
	enroll := protocol.EnrollRequest{Grant: "g", Profile: "p", Label: "l", Replaces: "r", PublicKey: "k", Template: "t"}
	assert.Equal(t, protocol.Frame("faceveil/v1/enroll", "o", "g", "p", "l", "r", "k", "t"), enroll.SignedBytes("o"))
	assert.Equal(t, []byte{0, 1, 2, 3}, protocol.Frame(strings.Repeat("x", 0x010203))[:4])
}

type signedRequest interface {
	SignedFields() []protocol.Field
	SignedBytes(origin string) []byte
}

func TestSignedFieldsHaveTheirNamesInJSON(t *testing.T) {
	for _, request := range []signedRequest{&protocol.EnrollRequest{}, &protocol.SignInRequest{}} {
		want := map[string]string{"signature": ""}
		for _, field := range request.SignedFields() {
			*field.Value, want[field.Name] = field.Name, field.Name
		}
		wantJSON, err := json.Marshal(want)
		require.NoError(t, err)
		gotJSON, err := json.Marshal(request)
		require.NoError(t, err)
		assert.JSONEq(t, string(wantJSON), string(gotJSON))
	}
}

func TestEveryFieldButTheSignaturesIsSigned(t *testing.T) {
	for _, request := range []signedRequest{&protocol.EnrollRequest{}, &protocol.SignInRequest{}} {
		for field, value := range reflect.ValueOf(request).Elem().Fields() {
			before := request.SignedBytes("o")
			value.SetString("x")
			assert.Equal(t, field.Name == "Signature" || field.Name == "Endorsement", slices.Equal(before, request.SignedBytes("o")), field.Name)
		}
	}
}

func constants(t *testing.T, file, pattern string) (values []string) {
	source, err := os.ReadFile(file)
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(source, -1) {
		values = append(values, string(match[1]))
	}
	return values
}

func TestDescriptionsListEveryRouteAndCode(t *testing.T) {
	api, err := openapi3.NewLoader().LoadFromFile("openapi.yaml")
	require.NoError(t, err)
	require.NoError(t, api.Validate(t.Context()))
	paths, codes := constants(t, "protocol.go", `Path\w+ += "(.+)"`), constants(t, "errors.go", `Code = "(\w+)"`)
	assert.ElementsMatch(t, paths, api.Paths.InMatchingOrder())
	assert.ElementsMatch(t, codes, api.Components.Schemas["Code"].Value.Enum)

	manual, err := os.ReadFile("../docs/http-api.md")
	require.NoError(t, err)
	for _, name := range slices.Concat(paths, codes) {
		assert.Contains(t, string(manual), name+"`")
	}
}
