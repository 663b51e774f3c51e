//go:build !js

package primitive

import (
	"crypto"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/sha256"
	"math/big"
)

// NewSealer takes an AES key.
func NewSealer(key []byte) (Sealer, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// NewSigner returns the Ed25519 key of a 32-byte seed.
func NewSigner(seed []byte) crypto.Signer { return ed25519.NewKeyFromSeed(seed) }

// Verify checks a signature of 64 bytes: Ed25519 for a key of 32, and otherwise ECDSA with P-256 and SHA-256.
func Verify(publicKey, message, signature []byte) bool {
	if len(publicKey) == ed25519.PublicKeySize {
		return ed25519.Verify(publicKey, message, signature)
	}
	key, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), publicKey)
	digest := sha256.Sum256(message)
	return err == nil && ecdsa.Verify(key, digest[:], new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:]))
}
