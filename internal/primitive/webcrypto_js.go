package primitive

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io"
	"syscall/js"

	"github.com/faceveil/faceveil/internal/jsbridge"
)

const (
	nonceSize = 12
	// uncompressed is the first byte of a point in that form.
	uncompressed = 4
	// pkcs8Prefix, followed by a seed, is the DER of an Ed25519 private key (RFC 8410).
	pkcs8Prefix = "\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20"
)

var (
	subtle = js.Global().Get("crypto").Get("subtle")
	// Each value that crosses costs a finalizer, so these cross once.
	nameEd25519, formatRaw, toVerify = js.ValueOf("Ed25519"), js.ValueOf("raw"), js.ValueOf([]any{"verify"})
	// One object serves both to import a key and to verify with it.
	p256SHA256 = js.ValueOf(map[string]any{"name": "ECDSA", "namedCurve": "P-256", "hash": "SHA-256"})
)

func call(method string, args ...any) (js.Value, error) {
	return jsbridge.Await(subtle.Call(method, args...))
}

// must is for calls that no input can make fail.
func must(result js.Value, err error) js.Value {
	if err != nil {
		panic(err)
	}
	return result
}

type sealer struct{ key js.Value }

// NewSealer takes an AES key.
func NewSealer(key []byte) (Sealer, error) {
	imported, err := call("importKey", formatRaw, jsbridge.ToJS(key), "AES-GCM", false, []any{"encrypt", "decrypt"})
	return sealer{imported}, err
}

func (s sealer) run(method string, nonce, input, additionalData []byte) (js.Value, error) {
	mode := map[string]any{"name": "AES-GCM", "iv": jsbridge.ToJS(nonce), "additionalData": jsbridge.ToJS(additionalData)}
	return call(method, mode, s.key, jsbridge.ToJS(input))
}

func (s sealer) Seal(dst, _, plaintext, additionalData []byte) []byte {
	nonce := make([]byte, nonceSize)
	_, _ = rand.Read(nonce) // documented never to fail
	return append(append(dst, nonce...), jsbridge.FromBuffer(must(s.run("encrypt", nonce, plaintext, additionalData)))...)
}

func (s sealer) Open(dst, _, sealed, additionalData []byte) ([]byte, error) {
	if len(sealed) < nonceSize {
		return nil, errors.New("the sealed text is shorter than its nonce")
	}
	plaintext, err := s.run("decrypt", sealed[:nonceSize], sealed[nonceSize:], additionalData)
	if err != nil {
		return nil, err
	}
	return append(dst, jsbridge.FromBuffer(plaintext)...), nil
}

type signer struct {
	key    js.Value
	public ed25519.PublicKey
}

// NewSigner returns the Ed25519 key of a 32-byte seed.
func NewSigner(seed []byte) crypto.Signer {
	key := must(call("importKey", "pkcs8", jsbridge.ToJS(append([]byte(pkcs8Prefix), seed...)), nameEd25519, true, []any{"sign"}))
	return signer{key, publicHalf(key, "x")}
}

// publicHalf joins fields of a private key's JWK, since exporting it is WebCrypto's only way to its public half.
func publicHalf(key js.Value, fields ...string) (public []byte) {
	jwk := must(call("exportKey", "jwk", key))
	for _, field := range fields {
		var err error
		if public, err = base64.RawURLEncoding.AppendDecode(public, []byte(jwk.Get(field).String())); err != nil {
			panic(err) // a JWK is in base64url
		}
	}
	return public
}

// importPoint refuses the other forms of a point, as Go's library does. WebCrypto refuses one that is off the curve.
func importPoint(point []byte, algorithm, usages js.Value) (js.Value, error) {
	if len(point) != pointSize || point[0] != uncompressed {
		return js.Value{}, errors.New("the public key is not an uncompressed point")
	}
	return call("importKey", formatRaw, jsbridge.ToJS(point), algorithm, true, usages)
}

func (s signer) Public() crypto.PublicKey { return s.public }

func (s signer) Sign(_ io.Reader, message []byte, _ crypto.SignerOpts) ([]byte, error) {
	signature, err := call("sign", nameEd25519, s.key, jsbridge.ToJS(message))
	if err != nil {
		return nil, err
	}
	return jsbridge.FromBuffer(signature), nil
}

// Verify checks a signature of 64 bytes: Ed25519 for a key of 32, and otherwise ECDSA with P-256 and SHA-256.
func Verify(publicKey, message, signature []byte) bool {
	var key js.Value
	var err error
	algorithm := p256SHA256
	if len(publicKey) == ed25519.PublicKeySize {
		algorithm = nameEd25519
		key, err = call("importKey", formatRaw, jsbridge.ToJS(publicKey), algorithm, false, toVerify)
	} else {
		key, err = importPoint(publicKey, algorithm, toVerify)
	}
	if err != nil {
		return false
	}
	valid, err := call("verify", algorithm, key, jsbridge.ToJS(signature), jsbridge.ToJS(message))
	return err == nil && valid.Bool()
}
