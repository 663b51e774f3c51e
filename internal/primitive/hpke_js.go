package primitive

import (
	"crypto/hmac"
	"crypto/sha256"
	"slices"
	"syscall/js"

	"github.com/faceveil/faceveil/internal/jsbridge"
	"github.com/faceveil/faceveil/internal/keyschedule"
)

// p256Prefix, followed by a scalar, is the PKCS #8 form of a P-256 private key without its public half (RFC 5915).
const p256Prefix = "\x30\x41\x02\x01\x00\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07" +
	"\x04\x27\x30\x25\x02\x01\x01\x04\x20"

var keyECDH, noUsage = js.ValueOf(map[string]any{"name": "ECDH", "namedCurve": "P-256"}), js.ValueOf([]any{})

type recipient struct {
	key    js.Value
	public []byte
}

// NewRecipient returns the key that DeriveKeyPair makes of a seed.
func NewRecipient(seed []byte) Recipient {
	private := []byte(p256Prefix + keyschedule.PrivateKey(hmacSHA256, string(seed)))
	key := must(call("importKey", "pkcs8", jsbridge.ToJS(private), keyECDH, true, []any{"deriveBits"}))
	point := publicHalf(key, "x", "y")
	return recipient{key, append([]byte{uncompressed}, point...)}
}

func (r recipient) PublicKey() []byte { return slices.Clone(r.public) }

func (r recipient) Open(info, message, additionalData []byte) ([]byte, error) {
	if len(message) < pointSize {
		return nil, errShortMessage
	}
	encapsulated, ciphertext := message[:pointSize], message[pointSize:]
	sender, err := importPoint(encapsulated, keyECDH, noUsage)
	if err != nil {
		return nil, err
	}
	dh, err := call("deriveBits", map[string]any{"name": "ECDH", "public": sender}, r.key, 256)
	if err != nil {
		return nil, err
	}
	key, nonce := keyschedule.FirstMessage(hmacSHA256, string(jsbridge.FromBuffer(dh)), string(encapsulated), string(r.public), string(info))
	cipher, err := NewSealer([]byte(key))
	if err != nil {
		return nil, err
	}
	return cipher.Open(nil, nil, append([]byte(nonce), ciphertext...), additionalData)
}

func hmacSHA256(key, message string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return string(mac.Sum(nil))
}
