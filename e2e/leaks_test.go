package e2e

import (
	"crypto/ecdh"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/protocol"
)

// assertOnlyProtocol checks that each POST under /v1/ holds the protocol's fields and nothing else, and that no
// request went to another origin. It returns the number of templates that were sent.
func assertOnlyProtocol(t *testing.T, requests []chromium.Request, origins ...string) (templates int) {
	t.Helper()
	allowed := map[string][]string{
		protocol.PathEnrollOptions: {"grant"},
		protocol.PathEnroll:        {"grant", "profile", "label", "replaces", "publicKey", "template", "signature", "endorsement"},
		protocol.PathChallenge:     {"credential"},
		protocol.PathPasskey:       {"handle"},
		protocol.PathStanding:      {"credential", "challenge", "nonce", "template", "signature"},
		protocol.PathSignIn:        {"credential", "challenge", "nonce", "template", "signature"},
	}
	for _, request := range requests {
		assert.True(t, slices.ContainsFunc(origins, func(origin string) bool { return strings.HasPrefix(request.URL, origin+"/") }), request.URL)
		_, route, isProtocol := strings.Cut(request.URL, "/v1/")
		if !isProtocol || request.Method != http.MethodPost {
			assert.Less(t, len(request.URL)+len(request.Body), 1000, "%s has room for an embedding", request.URL)
			continue
		}
		var fields map[string]string
		require.NoError(t, json.Unmarshal(request.Body, &fields), request.URL)
		assert.Subset(t, allowed["/v1/"+route], slices.Collect(maps.Keys(fields)))
		assert.Less(t, len(request.Body)-len(fields["template"]), 1000, "%s has room for an embedding", request.URL)
		if text, sent := fields["template"]; sent && (text != "" || "/v1/"+route != protocol.PathStanding) {
			requireEncrypted(t, text)
			templates++
		}
	}
	return templates
}

// requireEncrypted looks for a sender's key, and after it for neither the start of a template nor its profile.
func requireEncrypted(t *testing.T, text string) {
	t.Helper()
	encoded, prefixed := strings.CutPrefix(text, protocol.EncryptedPrefix)
	require.True(t, prefixed, "a plain template was sent")
	message, err := protocol.Decode(encoded)
	require.NoError(t, err)
	_, err = ecdh.P256().NewPublicKey(message[:protocol.PointSize])
	require.NoError(t, err)
	require.NotRegexp(t, `^FVT|/\d+/[a-z]{3,}:`, string(message[protocol.PointSize:]))
}

// transformKeys reads the keys from IndexedDB, and fails if a signing key could be read too.
func transformKeys(page *chromium.Page) [][]byte {
	return chromium.Call[[][]byte](page, `() => new Promise((resolve) => {
		indexedDB.open("faceveil").onsuccess = ({ target }) => {
			target.result.transaction("credentials").objectStore("credentials").getAll().onsuccess = ({ target }) => resolve(target.result);
		};
	}).then((records) => records.map(({ signingKey, transformKey }) => {
		if (signingKey.extractable) throw new Error("the signing key is extractable");
		return transformKey.toBase64();
	}))`)
}

// assertNoSecrets looks for keys and embeddings in the usual encodings, in URLs, headers and bodies.
func assertNoSecrets(t *testing.T, requests []chromium.Request, keys [][]byte, embeddings [][]float32) {
	t.Helper()
	require.NotEmpty(t, keys)
	var all strings.Builder
	for _, request := range requests {
		fmt.Fprintln(&all, request.URL, request.Headers, string(request.Body))
	}
	sent, secrets := all.String(), slices.Clone(keys)
	for _, embedding := range embeddings {
		raw, err := binary.Append(nil, binary.LittleEndian, embedding[:8])
		require.NoError(t, err)
		secrets = append(secrets, raw)
	}
	assert.NotRegexp(t, `\d\.\d{3,}(e-?\d+)?"?,`, sent, "a list of decimals")
	for _, secret := range secrets {
		forms := []string{string(secret), hex.EncodeToString(secret), strings.ReplaceAll(strings.Trim(fmt.Sprintf("%d", secret), "[]"), " ", ",")}
		for shift := range 3 { // base64 spells a value in three ways, by where it starts
			forms = append(forms, base64.StdEncoding.EncodeToString(secret[shift:shift+24]), base64.URLEncoding.EncodeToString(secret[shift:shift+24]))
		}
		assert.False(t, slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(sent, form) }), "a secret was sent")
	}
}
