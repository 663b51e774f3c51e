package client

import (
	"crypto/ecdh"
	"crypto/hpke"
	"errors"
	"fmt"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/protocol"
)

// encrypt returns a template as it travels: readable only by the server that issued the grant or the challenge,
// and only in the request that has these BoundBytes.
func encrypt(template core.Template, grantOrChallenge string, bound []byte) (string, error) {
	point := protocol.TemplateKey(grantOrChallenge)
	if point == nil {
		return "", errors.New("the grant or challenge holds no key to encrypt the template to: it is damaged, or the server must be upgraded")
	}
	key, err := hpke.DHKEM(ecdh.P256()).NewPublicKey(point)
	if err != nil {
		return "", fmt.Errorf("the server's key for templates is damaged: %w", err)
	}
	plain, err := template.MarshalBinary()
	if err != nil {
		return "", err
	}
	encapsulated, sender, err := hpke.NewSender(key, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(protocol.TemplateInfo))
	if err != nil {
		return "", err
	}
	ciphertext, err := sender.Seal(bound, plain)
	return protocol.EncryptedPrefix + protocol.Encode(append(encapsulated, ciphertext...)), err
}
