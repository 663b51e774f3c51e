package server

import (
	"strings"

	"github.com/faceveil/faceveil/protocol"
)

var errNotEncrypted = refuse(protocol.CodeBadTemplate, "the template is missing or not encrypted to the server: a client that sends it plain must be upgraded")

// decrypt returns the binary template of a request whose signature has been checked. Bound is its BoundBytes.
func (ring keyring) decrypt(text string, bound []byte) ([]byte, error) {
	encoded, encrypted := strings.CutPrefix(text, protocol.EncryptedPrefix)
	if !encrypted {
		return nil, errNotEncrypted
	}
	if message, err := protocol.Decode(encoded); err == nil {
		for _, keys := range ring {
			if template, err := keys.recipient().Open([]byte(protocol.TemplateInfo), message, bound); err == nil {
				return template, nil
			}
		}
	}
	return nil, refuse(protocol.CodeBadTemplate, "the template does not decrypt: it is damaged, or was encrypted to another key or for another request")
}

// templateKey is what ends each grant and challenge, after a dot. Their MACs cover it.
func (k *secretKeys) templateKey() string { return protocol.Encode(k.recipient().PublicKey()) }
