package server

import (
	"cmp"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

const (
	secretSize   = 32
	secretIDSize = 8
	// minDistinctBytes refuses placeholders. Random secrets fall below it less than once in 2^100.
	minDistinctBytes = 8
)

// Secret is 32 random bytes from which all of a server's keys derive. Printing one shows only its id.
type Secret struct {
	// reveal is a function so that reflection cannot print the bytes.
	reveal func() []byte
}

// GenerateSecret returns a new random secret.
func GenerateSecret() Secret {
	raw := make([]byte, secretSize)
	_, _ = rand.Read(raw) // documented never to fail
	return Secret{func() []byte { return raw }}
}

// ParseSecrets reads a comma-separated list, as in FACEVEIL_SECRET. Each secret is in base64 or hexadecimal.
func ParseSecrets(list string) ([]Secret, error) {
	if strings.TrimSpace(list) == "" {
		return nil, errors.New("the list of secrets is empty")
	}
	var secrets []Secret
	for i, text := range strings.Split(list, ",") {
		raw, err := decodeSecret(strings.TrimSpace(text))
		if err != nil || len(raw) != secretSize {
			return nil, fmt.Errorf("secret %d is malformed: it must be %d random bytes in base64 or hexadecimal", i+1, secretSize)
		}
		distinct := map[byte]bool{}
		for _, b := range raw {
			distinct[b] = true
		}
		if len(distinct) < minDistinctBytes {
			return nil, fmt.Errorf("secret %d is not random", i+1)
		}
		secrets = append(secrets, Secret{func() []byte { return raw }})
	}
	return secrets, nil
}

func decodeSecret(text string) ([]byte, error) {
	if len(text) == hex.EncodedLen(secretSize) {
		return hex.DecodeString(text)
	}
	return base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(text))
}

// Text returns the secret itself, in a form that ParseSecrets reads, or "" for the zero Secret.
func (s Secret) Text() string {
	if s.reveal == nil {
		return ""
	}
	return base64.StdEncoding.EncodeToString(s.reveal())
}

// ID names the secret in records and tokens, and reveals nothing of it. That of the zero Secret is "".
func (s Secret) ID() string {
	if s.reveal == nil {
		return ""
	}
	return hex.EncodeToString(s.derive("faceveil/v1/secret-id", secretIDSize))
}

func (s Secret) String() string { return "secret " + cmp.Or(s.ID(), "(empty)") }

func (s Secret) derive(label string, size int) []byte {
	key, err := hkdf.Expand(sha256.New, s.reveal(), label, size)
	if err != nil {
		panic(err) // only for sizes far beyond those used here
	}
	return key
}
