package protocol

import (
	"crypto/sha3"
	"encoding/base64"
)

// SeedSize is the length of a device seed, and of each key derived from it.
const SeedSize = 32

// CredentialIDLength is the number of hexadecimal digits in a credential's id.
const CredentialIDLength = 32

// DeriveKeys splits a device's random seed into the bytes of its core.Key and the seed of its Ed25519 key.
// Neither reveals the other.
func DeriveKeys(seed [SeedSize]byte) (transformKey, signingSeed []byte) {
	return derive("faceveil/v1/transform-key", seed[:], SeedSize), derive("faceveil/v1/signing-key", seed[:], SeedSize)
}

// CredentialID returns the id of the credential that has this public key.
// A passkey's first credential is named by the handle alone, so that a device which has nothing else can find it.
func CredentialID(publicKey []byte) string {
	if key, ok := ParsePasskeyKey(publicKey); ok && !key.Renewed {
		publicKey = key.Handle[:]
	}
	const digits = "0123456789abcdef" // encoding/hex would link fmt
	id := make([]byte, 0, CredentialIDLength)
	for _, b := range derive("faceveil/v1/credential-id", publicKey, CredentialIDLength/2) {
		id = append(id, digits[b>>4], digits[b&15])
	}
	return string(id)
}

func derive(label string, input []byte, size int) []byte {
	shake := sha3.NewCSHAKE256(nil, []byte(label))
	_, _ = shake.Write(input) // a sponge never fails
	output := make([]byte, size)
	_, _ = shake.Read(output)
	return output
}

// Field is a field of a request, under its name in the JSON.
type Field struct {
	Name  string
	Value *string
}

// SignedFields lists every field but the signatures, in the order in which they are signed.
func (r *EnrollRequest) SignedFields() []Field {
	return []Field{
		{"grant", &r.Grant}, {"profile", &r.Profile}, {"label", &r.Label},
		{"replaces", &r.Replaces}, {"publicKey", &r.PublicKey}, {"template", &r.Template},
	}
}

// SignedFields lists every field but the signature, in the order in which they are signed.
func (r *SignInRequest) SignedFields() []Field {
	return []Field{{"credential", &r.Credential}, {"challenge", &r.Challenge}, {"nonce", &r.Nonce}, {"template", &r.Template}}
}

// SignedBytes returns what the device signs: its origin, and the signed fields as they stand in the JSON.
func (r *EnrollRequest) SignedBytes(origin string) []byte {
	return frameRequest("faceveil/v1/enroll", origin, r.SignedFields())
}

// SignedBytes returns what the device signs: its origin, and the signed fields as they stand in the JSON.
func (r *SignInRequest) SignedBytes(origin string) []byte {
	return frameRequest("faceveil/v1/sign-in", origin, r.SignedFields())
}

func frameRequest(label, origin string, fields []Field) []byte {
	values := []string{origin}
	for _, field := range fields {
		values = append(values, *field.Value)
	}
	return Frame(label, values...)
}

// Frame joins a label and fields so that no other list gives the same bytes: each is preceded by its length,
// in four bytes, most significant first.
func Frame(label string, fields ...string) []byte {
	size := 4 + len(label)
	for _, field := range fields {
		size += 4 + len(field)
	}
	framed := appendField(make([]byte, 0, size), label)
	for _, field := range fields {
		framed = appendField(framed, field)
	}
	return framed
}

func appendField(framed []byte, field string) []byte {
	n := len(field)
	return append(append(framed, byte(n>>24), byte(n>>16), byte(n>>8), byte(n)), field...)
}

// Encode returns the text form of a public key or a signature.
func Encode(raw []byte) string { return base64.RawURLEncoding.EncodeToString(raw) }

// Decode reverses Encode.
func Decode(text string) ([]byte, error) { return base64.RawURLEncoding.Strict().DecodeString(text) }
