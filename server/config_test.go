//go:build !js

package server_test

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

var badPolicies = map[string]string{
	``:                            "empty",
	`[]`:                          "not an object",
	`{"dim":128,"minCosine":0.9}`: "needs a model",
	`{"model":"m","dim":128}`:     "exactly one",
	`{"model":"m","dim":128,"minCosine":0.9,"minScore":0.9}`:      "exactly one",
	`{"model":"m","dim":"128","minCosine":0.9}`:                   `"dim" has the wrong type`,
	`{"model":"m","dim":128,"threshold":0.9}`:                     "threshold",
	`{"model":"m","dim":128,"minCosine":0.9} {}`:                  "more follows",
	`{"model":"m","dim":128,"minCosine":0.9,"linkCosine":1}`:      "linkCosine",
	`{"model":"m","dim":128,"minScore":0.51}`:                     "chance",
	`{"model":"m","dim":128,"minCosine":0.01}`:                    "chance",
	`{"model":"m","dim":128,"scheme":"urp","minCosine":0.9}`:      "calibrate",
	`{"model":"m","dim":128,"scheme":"biohash","minScore":0.9}`:   "baseline",
	`{"model":"m","dim":128,"scheme":"rot13","minCosine":0.9}`:    "rot13",
	`{"model":"m","dim":100000,"scheme":"sign","minCosine":0.94}`: "4096",

	`{"model":"face-api","dim":128,"scheme":"sign:k=131072","minScore":0.6666}`: "meant for another model",
	`{"model":"face-api","dim":128,"minCosine":0.6}`:                            "meant for another model",
	`{"model":"face-api","dim":128,"minScore":0.6}`:                             "is it a distance",
	`{"model":"Face_API.js","dim":128,"minCosine":0.6}`:                         "is it a distance",
	`{"model":"dlib","dim":128,"minCosine":0.6}`:                                "is it a distance",
	`{"model":"face-api","dim":128,"scheme":"sign:k=1024","minScore":0.6}`:      "is it a distance",
	`{"model":"sface","dim":128,"minCosine":0.2}`:                               "meant for another model",
}

func TestBadPoliciesNameTheCause(t *testing.T) {
	for text, cause := range badPolicies {
		_, err := server.ParsePolicy([]byte(text))
		assert.ErrorContains(t, err, cause, text)
	}
}

func FuzzParsePolicy(f *testing.F) {
	f.Add(`{"model":"face-api","dim":128,"scheme":"sign","minCosine":0.94}`)
	f.Add(`{"model":"m","dim":512,"scheme":"grp:l=300,q=16","minScore":0.4,"note":"n"}`)
	for text := range badPolicies {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		policy, err := server.ParsePolicy([]byte(text))
		if err != nil {
			return
		}
		_, minScore, err := policy.Resolve()
		require.NoError(t, err)
		require.True(t, minScore > 0 && minScore <= 1)
		written, err := json.Marshal(policy)
		require.NoError(t, err)
		again, err := server.ParsePolicy(written)
		require.NoError(t, err)
		require.Equal(t, policy, again)
	})
}

func TestBadConfigsNameTheCause(t *testing.T) {
	good := servertest.Start(t, server.Config{}).Config
	for cause, change := range map[string]func(*server.Config){
		"faceveil calibrate":     func(c *server.Config) { c.Policies = nil },
		"repeats the profile":    func(c *server.Config) { c.Policies = []server.Policy{servertest.Policy, servertest.Policy} },
		"no origin":              func(c *server.Config) { c.Origins = nil },
		"no path":                func(c *server.Config) { c.Origins = []string{"https://example.com/app"} },
		"a scheme and a host":    func(c *server.Config) { c.Origins = []string{"*"} },
		"wildcard":               func(c *server.Config) { c.Origins = []string{"https://*.example.com"} },
		"shorter than 16":        func(c *server.Config) { c.AdminTokens = []string{""} },
		"no store":               func(c *server.Config) { c.Store = nil },
		"needs 1 to 8 secrets":   func(c *server.Config) { c.Secrets = nil },
		"secret 1 is empty":      func(c *server.Config) { c.Secrets = []server.Secret{{}} },
		"repeats an earlier one": func(c *server.Config) { c.Secrets = []server.Secret{c.Secrets[0], c.Secrets[0]} },
		"wrong secret":           func(c *server.Config) { c.Secrets = []server.Secret{server.GenerateSecret()} },
	} {
		config := good
		change(&config)
		_, err := server.New(t.Context(), config)
		assert.ErrorContains(t, err, cause)
	}
}

func TestOriginsAreWrittenAsBrowsersDo(t *testing.T) {
	for given, want := range map[string]string{
		"HTTPS://App.Example.com:443/": "https://app.example.com",
		"http://localhost:8080":        "http://localhost:8080",
		"http://[::1]:80":              "http://[::1]",
		"capacitor://localhost":        "capacitor://localhost",
	} {
		node := servertest.Start(t, server.Config{Origins: []string{given, want}})
		assert.Equal(t, want, node.Enroll(t, "user", [][]float32{face}).Origin)
		_, err := node.Grant(t.Context(), protocol.GrantRequest{User: "user"})
		assert.NoError(t, err, "they are one origin")
	}
}

func TestSecretForms(t *testing.T) {
	secret := server.GenerateSecret()
	raw, err := base64.StdEncoding.DecodeString(secret.Text())
	require.NoError(t, err)
	parsed, err := server.ParseSecrets(secret.Text() + ", " + hex.EncodeToString(raw) + "," + base64.RawURLEncoding.EncodeToString(raw) + "\n")
	require.NoError(t, err)
	require.Len(t, parsed, 3)
	for _, other := range parsed {
		assert.Equal(t, secret.ID(), other.ID())
	}
	for list, cause := range map[string]string{
		" ": "empty", secret.Text() + ",": "secret 2 is malformed", secret.Text()[4:]: "secret 1 is malformed", strings.Repeat("0", 64): "not random",
	} {
		_, err := server.ParseSecrets(list)
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), secret.Text()[4:])
	}
	printed := fmt.Sprintf("%v %+v %#v %x %d", secret, server.Config{Secrets: parsed}, secret, secret, any(secret))
	for _, form := range []string{secret.Text(), hex.EncodeToString(raw), strings.Trim(fmt.Sprintf("%d", raw), "[]")} {
		assert.NotContains(t, printed, form)
	}
}

// overtakenStore lets a rival register just after the first look at the secrets.
type overtakenStore struct {
	server.Store
	rival sync.Once
}

func (s *overtakenStore) SecretIDs(ctx context.Context) (sealing, registered []string, err error) {
	sealing, registered, err = s.Store.SecretIDs(ctx)
	s.rival.Do(func() { err = s.RegisterSecret(ctx, "rival") })
	return sealing, registered, err
}

func TestOnlyOneFirstStartRegistersItsSecret(t *testing.T) {
	store := &overtakenStore{Store: servertest.OpenStore(t, filepath.Join(t.TempDir(), "faceveil.db"))}
	_, err := server.New(t.Context(), server.Config{
		Store: store, Secrets: []server.Secret{server.GenerateSecret()},
		Policies: servertest.Builtin(t), Origins: []string{"https://app.example"},
	})
	require.ErrorIs(t, err, server.ErrWrongSecret)
	_, registered, err := store.SecretIDs(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"rival"}, registered)
}

func TestZeroSecretPrints(t *testing.T) {
	var secret server.Secret
	assert.Equal(t, "secret (empty)", secret.String())
	assert.Empty(t, secret.ID())
	assert.Empty(t, secret.Text())
}

func TestOffersCarryTheLinkCosine(t *testing.T) {
	policies := append(servertest.Builtin(t, "sface", "face-api"),
		server.Policy{Model: "given", Dim: 128, MinCosine: 0.5, LinkCosine: 0.01},
		server.Policy{Model: "unknown", Dim: 128, Scheme: "urp", MinScore: 0.3})
	reply := httptest.NewRecorder()
	servertest.Start(t, server.Config{Policies: policies}).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, protocol.PathProfiles, nil))
	var list protocol.ProfileList
	require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &list))
	links := map[string]float64{}
	for _, offer := range list.Profiles {
		links[offer.Model] = offer.LinkCosine
	}
	assert.InDeltaMapValues(t, map[string]float64{"sface": 0.375, "face-api": 0.909, "given": 0.01, "unknown": 0}, links, 0.002)
}
