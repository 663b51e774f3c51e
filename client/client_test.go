package client_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

var faces = synthetic.New(1, servertest.Policy.Dim).People(1, 3, 0.8)[0]

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

func seedOf(t *testing.T, credential *client.Credential) string {
	var file struct{ Seed string }
	require.NoError(t, json.Unmarshal(credential.Bytes(), &file))
	return file.Seed
}

func TestAModelsNameMayHaveSlashes(t *testing.T) {
	credential, err := client.NewCredential(client.Account{Profile: "sface/v2/128/sign:k=8192,proj=hadamard"})
	require.NoError(t, err)
	assert.Equal(t, "sface/v2", credential.Model())
}

func TestFortyPeople(t *testing.T) {
	people, node := realdata.FortyPeople(t), servertest.Start(t, server.Config{})
	var sent []map[string]string // a number or a list, and so an embedding, would not decode
	node.Client.HTTP = &http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
		body, err := r.GetBody()
		require.NoError(t, err)
		var fields map[string]string
		require.NoError(t, json.NewDecoder(body).Decode(&fields))
		sent = append(sent, fields)
		return http.DefaultTransport.RoundTrip(r)
	})}
	passed := 0
	for i, samples := range people {
		sent = nil
		credential := node.Enroll(t, fmt.Sprint("user-", i), samples[:3])
		for _, sample := range samples[3:] {
			if _, err := node.Client.SignIn(t.Context(), credential, sample, ""); err == nil {
				passed++
			}
		}
		_, err := node.Client.SignIn(t.Context(), credential, people[(i+1)%len(people)][0], "")
		assert.Equal(t, protocol.CodeNoMatch, client.CodeOf(err))

		for _, fields := range sent {
			for name, value := range fields {
				require.Contains(t, strings.Fields("grant profile publicKey credential challenge template signature"), name)
				require.NotContains(t, value, seedOf(t, credential))
				require.NotContains(t, value, protocol.Encode(credential.Key().Bytes()))
			}
			if text, ok := fields["template"]; ok {
				message, err := protocol.Decode(strings.TrimPrefix(text, protocol.EncryptedPrefix))
				require.NoError(t, err)
				require.NotContains(t, string(message), credential.Profile, "a plain template starts with its profile")
			}
		}
	}
	t.Logf("%d of 280 signed in", passed)
	assert.GreaterOrEqual(t, float64(passed)/280, 0.99)
}

func TestEnrollmentSavesFirstAndSurvivesLostReplies(t *testing.T) {
	node := servertest.Start(t, server.Config{})
	var saved []byte
	var toLose int
	node.Client.HTTP = &http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
		response, err := http.DefaultTransport.RoundTrip(r)
		if err != nil || r.URL.Path != protocol.PathEnroll || toLose == 0 {
			return response, err
		}
		toLose--
		return nil, errors.Join(io.ErrUnexpectedEOF, response.Body.Close())
	})}
	enrollment := client.Enrollment{Grant: node.NewGrant(t, "user"), Embeddings: faces, Save: func(*client.Credential) error { return io.ErrShortWrite }}
	_, err := node.Client.Enroll(t.Context(), enrollment)
	require.ErrorIs(t, err, io.ErrShortWrite)

	// The grant is unspent, since nothing was sent.
	enrollment.Save = func(c *client.Credential) error { saved = c.Bytes(); return nil }
	toLose = 1
	_, err = node.Client.Enroll(t.Context(), enrollment)
	require.NoError(t, err)

	enrollment.Grant, toLose = node.NewGrant(t, "user"), 100
	_, err = node.Client.Enroll(t.Context(), enrollment)
	require.ErrorIs(t, err, client.ErrUnconfirmed)
	credential, err := client.ParseCredential(saved)
	require.NoError(t, err)
	_, err = node.Client.SignIn(t.Context(), credential, faces[0], "")
	require.NoError(t, err)
}

// losingReplies delivers every request, and loses each reply to an enrolment.
var losingReplies = &http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil || r.URL.Path != protocol.PathEnroll {
		return response, err
	}
	return nil, errors.Join(io.ErrUnexpectedEOF, response.Body.Close())
})}

// renewable returns a credential, and the offer that it gets from a server that prefers another profile.
func renewable(t *testing.T) (*servertest.Server, *client.Credential, *protocol.Renewal) {
	older := servertest.Policy
	older.Scheme = "sign:k=16384"
	before := servertest.Start(t, server.Config{Policies: []server.Policy{older}})
	credential, config := before.Enroll(t, "user", faces), before.Config
	config.Policies = []server.Policy{servertest.Policy, older}
	node := servertest.Start(t, config)
	reply, err := node.Client.SignIn(t.Context(), credential, faces[0], "")
	require.NoError(t, err)
	return node, credential, reply.Renewal
}

func TestAnUnconfirmedCredentialIsReturned(t *testing.T) {
	for _, way := range []string{"replace", "renew"} {
		node, old, offer := renewable(t)
		node.Client.HTTP = losingReplies
		var next *client.Credential
		var err error
		if way == "renew" {
			next, err = node.Client.Renew(t.Context(), old, client.Renewal{Offer: offer, Embeddings: faces})
		} else {
			next, err = node.Client.Enroll(t.Context(), client.Enrollment{Grant: node.NewGrant(t, "user"), Replaces: old.ID(), Embeddings: faces})
		}
		require.ErrorIs(t, err, client.ErrUnconfirmed, way)
		require.NotNil(t, next, way)

		_, err = node.Client.SignIn(t.Context(), old, faces[0], "")
		require.Equal(t, protocol.CodeRevoked, client.CodeOf(err), way)
		_, err = node.Client.SignIn(t.Context(), next, faces[0], "")
		require.NoError(t, err, way)
	}
}

func TestTwoPeopleDoNotEnrolAsOne(t *testing.T) {
	node, old, offer := renewable(t)
	mixed := [][]float32{faces[0], synthetic.New(2, servertest.Policy.Dim).Stranger(), faces[1]}
	grant := node.NewGrant(t, "other")
	_, err := node.Client.Enroll(t.Context(), client.Enrollment{Grant: grant, Embeddings: mixed})
	require.ErrorContains(t, err, "rows 1, 3 and row 2")
	_, err = node.Client.Renew(t.Context(), old, client.Renewal{Offer: offer, Embeddings: mixed})
	require.ErrorContains(t, err, "rows 1, 3 and row 2")

	_, err = node.Client.Enroll(t.Context(), client.Enrollment{Grant: grant, Embeddings: faces})
	require.NoError(t, err, "the grant is unspent")
	_, err = node.Client.SignIn(t.Context(), old, faces[0], "")
	require.NoError(t, err)
}

func TestChoiceOfProfile(t *testing.T) {
	node := servertest.Start(t, server.Config{Policies: []server.Policy{
		{Model: "a", Dim: 512, Scheme: "sign:k=16384", MinCosine: 0.5}, {Model: "a", Dim: 512, MinCosine: 0.5},
		{Model: "b", Dim: 512, MinCosine: 0.5}, {Model: "c", Dim: 4, MinCosine: 0.9},
	}})
	enroll := func(model string, embeddings ...[]float32) string {
		credential, err := node.Client.Enroll(t.Context(), client.Enrollment{Grant: node.NewGrant(t, "user"), Model: model, Embeddings: embeddings})
		if err != nil {
			return err.Error()
		}
		return credential.Profile
	}
	assert.Contains(t, enroll("a", faces...), "a/512/sign:k=16384")
	assert.Contains(t, enroll("", []float32{1, 2, 3, 4}), "c/4/")
	assert.Contains(t, enroll("", faces...), "name the model")
	assert.Contains(t, enroll("c", faces...), "no policy for c embeddings of 512 values")
	assert.NotContains(t, enroll("a"), "a/512")

	_, err := client.NewCredential(client.Account{Profile: "a/512/biohash"})
	assert.ErrorContains(t, err, "baseline")
}

func TestTemplatesGoOnlyWhereTheyWereSent(t *testing.T) {
	node := servertest.Start(t, server.Config{})
	credential := node.Enroll(t, "user", faces)
	redirect := httptest.NewServer(http.RedirectHandler(node.URL+protocol.PathChallenge, http.StatusTemporaryRedirect))
	defer redirect.Close()
	for _, own := range []*http.Client{nil, {}, {CheckRedirect: func(*http.Request, []*http.Request) error { return nil }}} {
		device := client.New(redirect.URL)
		device.HTTP = own
		_, err := device.Challenge(t.Context(), credential.ID())
		require.ErrorContains(t, err, "307")
	}

	remote := client.New("http://face.example.com")
	remote.HTTP = &http.Client{Transport: transport(func(*http.Request) (*http.Response, error) { return nil, io.ErrClosedPipe })}
	_, err := remote.SignIn(t.Context(), credential, faces[0], "")
	require.ErrorContains(t, err, "needs https://")
	remote.AllowHTTP = true
	_, err = remote.SignIn(t.Context(), credential, faces[0], "")
	require.ErrorIs(t, err, io.ErrClosedPipe)
}

func TestSecretsDoNotPrint(t *testing.T) {
	node := servertest.Start(t, server.Config{})
	credential := node.Enroll(t, "user", faces)
	printed, err := json.Marshal(credential)
	require.NoError(t, err)
	printed = fmt.Appendf(printed, "%v %+v %#v %+v", credential, *credential, credential, node.Admin)
	assert.NotContains(t, string(printed), seedOf(t, credential))
	assert.NotContains(t, string(printed), servertest.AdminToken)
	assert.NotRegexp(t, `(\w+,? ){31}`, string(printed), "no list of bytes")
}

func FuzzParseCredential(f *testing.F) {
	credential, err := client.NewCredential(client.Account{User: "user", Profile: "m/4/sign"})
	require.NoError(f, err)
	f.Add(credential.Bytes())
	f.Add(bytes.Replace(credential.Bytes(), []byte(`"seed": "`), []byte(`"seed": "A`), 1))
	f.Fuzz(func(t *testing.T, data []byte) {
		if parsed, err := client.ParseCredential(data); err == nil {
			again, err := client.ParseCredential(parsed.Bytes())
			require.NoError(t, err)
			require.Equal(t, parsed.ID(), again.ID())
		}
	})
}
