// Package keyschedule is the part of HPKE (RFC 9180) that WebCrypto lacks, for the base mode of one suite:
// DHKEM(P-256, HKDF-SHA256), HKDF-SHA256 and AES-256-GCM. The caller does the curve, the cipher and the hash,
// so the browser module links none of them. Native programs use crypto/hpke.
package keyschedule

// HMAC is HMAC-SHA-256. It is never given an empty key, which WebCrypto refuses.
type HMAC func(key, message string) string

const (
	version     = "HPKE-v1"
	kemSuite    = "KEM\x00\x10"
	cipherSuite = "HPKE\x00\x10\x00\x01\x00\x02"
	baseMode    = "\x00"
	// noSalt stands for the empty salt, since HMAC pads its key with zeros.
	noSalt = "\x00"

	hashSize, scalarSize, keySize, nonceSize = 32, 32, 32, 12

	curveOrder = "\xff\xff\xff\xff\x00\x00\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff" +
		"\xbc\xe6\xfa\xad\xa7\x17\x9e\x84\xf3\xb9\xca\xc2\xfc\x63\x25\x51"
)

// FirstMessage returns the key and the nonce of a context's first message (sections 4.1 and 5.1).
// It takes the result of ECDH, and the sender's and the recipient's public keys.
func FirstMessage(mac HMAC, dh, sender, recipient, info string) (key, nonce string) {
	shared := mac.expand(mac.extract(noSalt, kemSuite, "eae_prk", dh), kemSuite, "shared_secret", sender+recipient, hashSize)
	context := baseMode + mac.extract(noSalt, cipherSuite, "psk_id_hash", "") + mac.extract(noSalt, cipherSuite, "info_hash", info)
	secret := mac.extract(shared, cipherSuite, "secret", "")
	return mac.expand(secret, cipherSuite, "key", context, keySize), mac.expand(secret, cipherSuite, "base_nonce", context, nonceSize)
}

// PrivateKey returns the scalar of DeriveKeyPair (section 7.1.3).
func PrivateKey(mac HMAC, seed string) string {
	prk := mac.extract(noSalt, kemSuite, "dkp_prk", seed)
	for counter := byte(0); ; counter++ {
		scalar := mac.expand(prk, kemSuite, "candidate", string([]byte{counter}), scalarSize)
		if scalar < curveOrder && scalar != string(make([]byte, scalarSize)) {
			return scalar
		}
	}
}

func (mac HMAC) extract(salt, suite, label, input string) string {
	return mac(salt, version+suite+label+input)
}

// expand gives at most one hash's length, which is HKDF's first block.
func (mac HMAC) expand(prk, suite, label, info string, size byte) string {
	return mac(prk, string([]byte{0, size})+version+suite+label+info+"\x01")[:size]
}
