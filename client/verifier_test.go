package client_test

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

func TestVerifier(t *testing.T) {
	tokenOf := func(node *servertest.Server) string {
		reply, err := node.Client.SignIn(t.Context(), node.Enroll(t, "user", faces), faces[0], "nonce")
		require.NoError(t, err)
		return reply.Token
	}
	node := servertest.Start(t, server.Config{})
	secrets, verifier := node.Config.Secrets, client.NewVerifier(node.URL, servertest.Origin)
	good := tokenOf(node)
	_, err := verifier.Verify(t.Context(), good, "nonce")
	require.NoError(t, err)
	_, err = verifier.Verify(t.Context(), good, "other")
	require.ErrorContains(t, err, "another nonce")
	bare, err := node.Client.SignIn(t.Context(), node.Enroll(t, "user", faces), faces[0], "")
	require.NoError(t, err)
	for _, token := range []string{good, bare.Token} {
		_, err = verifier.Verify(t.Context(), token, "")
		require.ErrorContains(t, err, "nonce is empty")
	}

	for user, cause := range map[string]string{"other": "another user", "": "user is empty"} {
		claims, err := verifier.VerifyUser(t.Context(), good, "nonce", user)
		require.ErrorContains(t, err, cause)
		require.Nil(t, claims)
	}
	_, err = verifier.VerifyUser(t.Context(), good, "other", "user")
	require.ErrorContains(t, err, "another nonce")
	for _, origin := range []string{servertest.Origin + "/", "HTTPS://App.Example.com:443"} {
		_, err = client.NewVerifier(node.URL, origin).VerifyUser(t.Context(), good, "nonce", "user")
		require.NoError(t, err, origin)
	}
	for _, origin := range []string{"", "app.example.com", servertest.Origin + "/login"} {
		_, err = client.NewVerifier(node.URL, origin).Verify(t.Context(), good, "nonce")
		require.ErrorContains(t, err, "must be a scheme and a host", origin)
	}

	parts := strings.Split(good, ".")
	for cause, token := range map[string]string{
		"audience":         tokenOf(servertest.Start(t, server.Config{Secrets: secrets, Origins: []string{"https://other.example.com"}})),
		"issuer":           tokenOf(servertest.Start(t, server.Config{Secrets: secrets, Issuer: "other"})),
		"expired":          tokenOf(servertest.Start(t, server.Config{Secrets: secrets, Now: func() time.Time { return time.Now().Add(-70 * time.Second) }})),
		"does not publish": tokenOf(servertest.Start(t, server.Config{})),
		"signing method":   protocol.Encode([]byte(`{"alg":"none"}`)) + "." + parts[1] + ".",
		"signature":        parts[0] + "." + strings.Split(tokenOf(node), ".")[1] + "." + parts[2],
	} {
		_, err := verifier.Verify(t.Context(), token, "nonce")
		assert.ErrorContains(t, err, cause)
	}
}

func TestWhenTheVerifierFetchesKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		public, private, err := ed25519.GenerateKey(nil)
		require.NoError(t, err)
		published, fetches, slow := "old", 0, false
		verifier := client.NewVerifier("https://face.example.com", servertest.Origin)
		verifier.HTTP = &http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
			if fetches++; slow {
				<-r.Context().Done()
				return nil, r.Context().Err()
			} else if published == "" {
				return nil, io.ErrClosedPipe
			}
			reply := httptest.NewRecorder()
			err := json.NewEncoder(reply).Encode(protocol.KeySet{Keys: []protocol.TokenKey{
				{Type: "OKP", Curve: "Ed25519", Algorithm: "EdDSA", Use: "sig", ID: published, X: protocol.Encode(public)},
				{Type: "a later type", ID: "later"}, {Type: "OKP", Curve: "Ed25519", ID: "damaged", X: "!"},
			}})
			return reply.Result(), err
		})}
		verify := func(keyID any) error {
			token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.MapClaims{
				"iss": protocol.DefaultIssuer, "aud": servertest.Origin, "exp": time.Now().Add(time.Minute).Unix(), "nonce": "n",
			})
			if keyID != nil {
				token.Header["kid"] = keyID
			}
			text, err := token.SignedString(private)
			require.NoError(t, err)
			_, err = verifier.Verify(t.Context(), text, "n")
			return err
		}

		require.NoError(t, verify("old"))
		for _, keyID := range []any{nil, 7, "later", "damaged"} {
			require.ErrorContains(t, verify(keyID), "does not publish")
		}
		published = "new"
		for range 60 {
			time.Sleep(100 * time.Millisecond)
			require.ErrorContains(t, verify("made up"), "does not publish")
		}
		require.NoError(t, verify("new"), "made-up ids do not hide a new key")
		require.ErrorContains(t, verify("old"), "does not publish")
		assert.Equal(t, 2, fetches, "nor do they cause a fetch each")

		time.Sleep(10 * time.Second)
		slow = true
		start := time.Now()
		var waiting sync.WaitGroup
		for range 3 {
			waiting.Go(func() { assert.ErrorIs(t, verify("made up"), context.DeadlineExceeded) })
		}
		synctest.Wait()
		require.NoError(t, verify("new"))
		assert.Zero(t, time.Since(start), "a key that is at hand waits for no fetch")
		waiting.Wait()
		assert.Equal(t, 3, fetches, "those who wait share one")

		published, slow = "", false
		time.Sleep(4 * time.Minute)
		require.NoError(t, verify("new"))
		time.Sleep(time.Minute)
		require.ErrorIs(t, verify("new"), io.ErrClosedPipe, "keys are trusted for five minutes, also while the server is away")
	})
}
