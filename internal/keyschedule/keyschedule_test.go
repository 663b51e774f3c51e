package keyschedule_test

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hmac"
	"crypto/hpke"
	"crypto/sha256"
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/internal/keyschedule"
)

func mac(key, message string) string {
	h := hmac.New(sha256.New, []byte(key))
	h.Write([]byte(message))
	return string(h.Sum(nil))
}

func FuzzAgreesWithCryptoHPKE(f *testing.F) {
	f.Add([]byte("a seed"), []byte("an info"), []byte("bound"), []byte("a message"))
	f.Add([]byte{}, []byte{}, []byte{}, []byte{0})
	f.Fuzz(func(t *testing.T, seed, info, bound, message []byte) {
		want, err := hpke.DHKEM(ecdh.P256()).DeriveKeyPair(seed)
		require.NoError(t, err)
		private, err := ecdh.P256().NewPrivateKey([]byte(keyschedule.PrivateKey(mac, string(seed))))
		require.NoError(t, err)
		require.Equal(t, hex.EncodeToString(want.PublicKey().Bytes()), hex.EncodeToString(private.PublicKey().Bytes()))

		encapsulated, sender, err := hpke.NewSender(want.PublicKey(), hpke.HKDFSHA256(), hpke.AES256GCM(), info)
		require.NoError(t, err)
		ciphertext, err := sender.Seal(bound, message)
		require.NoError(t, err)

		ephemeral, err := ecdh.P256().NewPublicKey(encapsulated)
		require.NoError(t, err)
		dh, err := private.ECDH(ephemeral)
		require.NoError(t, err)
		key, nonce := keyschedule.FirstMessage(mac, string(dh), string(encapsulated), string(private.PublicKey().Bytes()), string(info))
		block, err := aes.NewCipher([]byte(key))
		require.NoError(t, err)
		gcm, err := cipher.NewGCM(block)
		require.NoError(t, err)
		opened, err := gcm.Open(nil, []byte(nonce), ciphertext, bound)
		require.NoError(t, err)
		require.Equal(t, string(message), string(opened))
	})
}
