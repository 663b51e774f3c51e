//go:build !js

package primitive

import (
	"crypto/ecdh"
	"crypto/hpke"
)

type recipient struct{ key hpke.PrivateKey }

// NewRecipient returns the key that DeriveKeyPair makes of a seed.
func NewRecipient(seed []byte) Recipient {
	key, err := hpke.DHKEM(ecdh.P256()).DeriveKeyPair(seed)
	if err != nil {
		panic(err) // only for a curve that HPKE lacks
	}
	return recipient{key}
}

func (r recipient) PublicKey() []byte { return r.key.PublicKey().Bytes() }

func (r recipient) Open(info, message, additionalData []byte) ([]byte, error) {
	if len(message) < pointSize {
		return nil, errShortMessage
	}
	context, err := hpke.NewRecipient(message[:pointSize], r.key, hpke.HKDFSHA256(), hpke.AES256GCM(), info)
	if err != nil {
		return nil, err
	}
	return context.Open(additionalData, message[pointSize:])
}
