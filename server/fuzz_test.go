//go:build !js

package server_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/sqlstore"
)

// FuzzRequests holds that any body gets a success or a 4xx with a code, and never a fault.
func FuzzRequests(f *testing.F) {
	// Fixed, so that the seeds hold in each of the fuzzer's processes.
	var clock clock
	node := servertest.Start(f, server.Config{Store: servertest.OpenStore(f, sqlstore.Memory), Secrets: goldenSecrets(f), Now: clock.now})
	credential := node.Enroll(f, "user", [][]float32{face})
	grant, err := node.Grant(f.Context(), protocol.GrantRequest{User: "user"})
	require.NoError(f, err)
	enroll, err := credential.EnrollRequest(client.Enrollment{Grant: grant.Grant, Embeddings: [][]float32{face}})
	require.NoError(f, err)
	challenge, err := node.Client.Challenge(f.Context(), credential.ID())
	require.NoError(f, err)
	template, err := credential.Protect(face)
	require.NoError(f, err)
	signIn, err := credential.SignInRequest(challenge, "nonce", template)
	require.NoError(f, err)
	export, err := node.Export(f.Context(), protocol.BatchRequest{})
	require.NoError(f, err)

	seeds := []struct {
		path string
		body any
	}{
		{protocol.PathEnrollOptions, protocol.EnrollOptionsRequest{Grant: grant.Grant}},
		{protocol.PathEnroll, enroll},
		{protocol.PathChallenge, protocol.ChallengeRequest{Credential: credential.ID()}},
		{protocol.PathSignIn, signIn},
		{protocol.PathGrant, protocol.GrantRequest{User: "user", Origin: servertest.Origin, Consent: "v1"}},
		{protocol.PathCredentials, protocol.UserRequest{User: "user"}},
		{protocol.PathRevoke, protocol.RevokeRequest{User: "other", Credential: credential.ID()}},
		{protocol.PathErase, protocol.UserRequest{User: "other"}},
		{protocol.PathReseal, protocol.BatchRequest{Limit: 3}},
		{protocol.PathExport, protocol.BatchRequest{After: credential.ID(), Limit: 3}},
		{protocol.PathImport, protocol.ImportRequest{Rows: export.Rows}},
		{protocol.PathPasskey, protocol.PasskeyRequest{Handle: "fvp1" + strings.Repeat("A", 82)}},
	}
	for i, seed := range seeds {
		body, err := json.Marshal(seed.body)
		require.NoError(f, err)
		f.Add(uint8(i), body)
		f.Add(uint8(i), []byte("null"))
	}
	f.Fuzz(func(t *testing.T, route uint8, body []byte) {
		request := httptest.NewRequest(http.MethodPost, seeds[int(route)%len(seeds)].path, bytes.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+servertest.AdminToken)
		reply := httptest.NewRecorder()
		node.ServeHTTP(reply, request)
		var refusal protocol.Error
		require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &refusal))
		require.Less(t, reply.Code, 500)
		require.Equal(t, reply.Code == http.StatusOK, refusal.Code == "")
	})
}
