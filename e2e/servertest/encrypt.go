package servertest

import (
	"crypto/ecdh"
	"crypto/hpke"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Encrypt makes a request's template of any bytes. It follows docs/http-api.md, and shares no code with the clients.
func Encrypt(tb testing.TB, plain []byte, grantOrChallenge string, bound []byte) string {
	tb.Helper()
	_, text, _ := strings.CutLast(grantOrChallenge, ".")
	point, err := base64.RawURLEncoding.DecodeString(text)
	require.NoError(tb, err)
	key, err := hpke.DHKEM(ecdh.P256()).NewPublicKey(point)
	require.NoError(tb, err)
	encapsulated, sender, err := hpke.NewSender(key, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte("faceveil/v1/template"))
	require.NoError(tb, err)
	ciphertext, err := sender.Seal(bound, plain)
	require.NoError(tb, err)
	return "fve1." + base64.RawURLEncoding.EncodeToString(append(encapsulated, ciphertext...))
}
