package server

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/faceveil/faceveil/internal/primitive"
	"github.com/faceveil/faceveil/protocol"
)

const (
	maxSecrets = 8
	keySize    = 32
)

// ErrWrongSecret is wrapped by the error of a start whose secrets are not those of the database.
var ErrWrongSecret = errors.New("wrong secret")

// purpose is both the label that derives a MAC key and the label of the bytes that it covers.
type purpose string

const (
	forChallenge purpose = "faceveil/v1/challenge"
	forGrant     purpose = "faceveil/v1/grant"
	forRenewal   purpose = "faceveil/v1/renewal"
)

// secretKeys holds everything that derives from one secret.
type secretKeys struct {
	id      string
	sealer  primitive.Sealer
	macKeys map[purpose][]byte
	// These are lazy because a Worker instance should not pay for curve arithmetic until it needs it.
	signer    func() crypto.Signer
	recipient func() primitive.Recipient
}

// keyring holds the keys of each secret. The first writes.
type keyring []*secretKeys

func newKeyring(secrets []Secret) (keyring, error) {
	if len(secrets) == 0 || len(secrets) > maxSecrets {
		return nil, fmt.Errorf("a server needs 1 to %d secrets, and has %d", maxSecrets, len(secrets))
	}
	var ring keyring
	for i, secret := range secrets {
		if secret.reveal == nil {
			return nil, fmt.Errorf("secret %d is empty: use GenerateSecret or ParseSecrets", i+1)
		}
		keys, err := deriveKeys(secret)
		if err != nil {
			return nil, err
		}
		if ring.find(keys.id) != nil {
			return nil, fmt.Errorf("secret %d repeats an earlier one", i+1)
		}
		ring = append(ring, keys)
	}
	return ring, nil
}

func deriveKeys(secret Secret) (*secretKeys, error) {
	sealer, err := primitive.NewSealer(secret.derive("faceveil/v1/seal", keySize))
	if err != nil {
		return nil, err
	}
	return &secretKeys{
		id:     secret.ID(),
		sealer: sealer,
		macKeys: map[purpose][]byte{
			forChallenge: secret.derive(string(forChallenge), keySize),
			forGrant:     secret.derive(string(forGrant), keySize),
			forRenewal:   secret.derive(string(forRenewal), keySize),
		},
		signer: sync.OnceValue(func() crypto.Signer {
			return primitive.NewSigner(secret.derive("faceveil/v1/token", ed25519.SeedSize))
		}),
		recipient: sync.OnceValue(func() primitive.Recipient {
			return primitive.NewRecipient(secret.derive("faceveil/v1/template-key", keySize))
		}),
	}, nil
}

func (ring keyring) writer() *secretKeys { return ring[0] }

func (ring keyring) find(id string) *secretKeys {
	for _, keys := range ring {
		if keys.id == id {
			return keys
		}
	}
	return nil
}

func (k *secretKeys) mac(use purpose, fields ...string) []byte {
	mac := hmac.New(sha256.New, k.macKeys[use])
	mac.Write(protocol.Frame(string(use), fields...))
	return mac.Sum(nil)
}

// authentic reports whether any of the secrets made the tag.
func (ring keyring) authentic(tag []byte, use purpose, fields ...string) bool {
	return slices.ContainsFunc(ring, func(keys *secretKeys) bool { return hmac.Equal(tag, keys.mac(use, fields...)) })
}

// checkSecrets fails if a record would not open. The register catches a wrong secret while there are no records.
// It returns whether the first secret is in the register.
func (r *Records) checkSecrets(ctx context.Context) (bool, error) {
	sealing, registered, err := r.store.SecretIDs(ctx)
	if err != nil {
		return false, fmt.Errorf("reading the database: %w", err)
	}
	held := func(id string) bool { return r.keys.find(id) != nil }
	if missing := slices.DeleteFunc(slices.Clone(sealing), held); len(missing) > 0 {
		return false, fmt.Errorf("%w: records are sealed under secret %s, which is not among those given; "+
			"keep a secret in the list until resealing has left it no records", ErrWrongSecret, strings.Join(missing, " and "))
	}
	if len(sealing) == 0 && len(registered) > 0 && !slices.ContainsFunc(registered, held) {
		return false, fmt.Errorf("%w: this database has been used with secret %s, which is not among those given; "+
			"it holds no records, so if that secret is lost, start with a new database", ErrWrongSecret, strings.Join(registered, " and "))
	}
	return slices.Contains(registered, r.keys.writer().id), nil
}

// registerSecret checks again unless it claims the database, since another first start may have done so meanwhile.
func (r *Records) registerSecret(ctx context.Context) error {
	id := r.keys.writer().id
	if claimed, err := r.store.ClaimSecret(ctx, id); claimed || err != nil {
		return err
	}
	if _, err := r.checkSecrets(ctx); err != nil {
		return err
	}
	return r.store.RegisterSecret(ctx, id)
}
