// Package primitive gives the server AES-GCM, signatures and HPKE from the best source on each platform.
//
// Natively that is Go's library. In WebAssembly it is the host's WebCrypto, because there Go's AES looks up tables
// by secret values, and its curves are slow and first spend more than a request's CPU allowance on precomputation.
package primitive

import "errors"

// pointSize is the length of an uncompressed P-256 public key.
const pointSize = 65

var errShortMessage = errors.New("the message is shorter than its encapsulated key")

// Sealer is AES-GCM with a random 12-byte nonce, which goes before the ciphertext and its tag.
// Its methods are those of a cipher.AEAD whose nonce is empty.
type Sealer interface {
	Seal(dst, _, plaintext, additionalData []byte) []byte
	Open(dst, _, sealed, additionalData []byte) ([]byte, error)
}

// Recipient is an HPKE private key, for DHKEM(P-256, HKDF-SHA256), HKDF-SHA256 and AES-256-GCM in the base mode.
type Recipient interface {
	PublicKey() []byte
	// Open takes the encapsulated key followed by the first ciphertext of its context.
	Open(info, message, additionalData []byte) ([]byte, error)
}
