package protocol

import "strings"

// A template travels encrypted to the server, with HPKE (RFC 9180) in its base mode: DHKEM(P-256, HKDF-SHA256),
// HKDF-SHA256 and AES-256-GCM. The plaintext is its binary form, and the associated data the request's BoundBytes.
const (
	// TemplateInfo is HPKE's info.
	TemplateInfo = "faceveil/v1/template"
	// EncryptedPrefix starts a request's template. The encapsulated key and the ciphertext follow, as Encode writes them.
	EncryptedPrefix = "fve1."
)

// PointSize is the length of a P-256 public key, which is always uncompressed.
const PointSize = 65

// IsPoint reports whether a public key has the form of a P-256 point. It may still be off the curve.
func IsPoint(publicKey []byte) bool { return len(publicKey) == PointSize && publicKey[0] == 4 }

// TemplateKey returns the server's key that ends a grant or a challenge, or nil if there is none.
// The template that answers the grant or the challenge is encrypted to it.
func TemplateKey(grantOrChallenge string) []byte {
	_, text, _ := strings.CutLast(grantOrChallenge, ".")
	if key, err := Decode(text); err == nil && IsPoint(key) {
		return key
	}
	return nil
}

// BoundBytes returns what ties an encrypted template to this request: the signed bytes, with an empty template.
func (r *EnrollRequest) BoundBytes(origin string) []byte {
	rest := *r
	rest.Template = ""
	return rest.SignedBytes(origin)
}

// BoundBytes returns what ties an encrypted template to this request: the signed bytes, with an empty template.
func (r *SignInRequest) BoundBytes(origin string) []byte {
	rest := *r
	rest.Template = ""
	return rest.SignedBytes(origin)
}
