package client

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/protocol"
)

const credentialFormat = "faceveil-credential-1"

// Account is the public part of a credential. It is fixed at enrolment, and never taken from the server again.
type Account struct {
	Server  string `json:"server"`
	User    string `json:"user"`
	Origin  string `json:"origin"`
	Profile string `json:"profile"`
}

// Credential is one user's key on one device, for one server. It holds nothing of the face.
// Only Bytes and Key give out its secrets: printing it, or marshalling it as JSON, does not.
type Credential struct {
	Account
	id string
	// secrets is a function so that reflection cannot print them.
	secrets func() *secrets
}

type secrets struct {
	seed      [protocol.SeedSize]byte
	key       core.Key
	protector *core.Protector
	signer    ed25519.PrivateKey
}

type credentialFile struct {
	Format string `json:"format"`
	Account
	Seed string `json:"seed"`
}

// NewCredential draws a fresh key. Client.Enroll calls it; call it yourself only to use another transport.
func NewCredential(account Account) (*Credential, error) {
	var seed [protocol.SeedSize]byte
	_, _ = rand.Read(seed[:]) // documented never to fail
	return fromSeed(account, seed)
}

// ParseCredential reads what Bytes wrote.
func ParseCredential(data []byte) (*Credential, error) {
	var file credentialFile
	if json.Unmarshal(data, &file) != nil || file.Format != credentialFormat {
		return nil, errors.New("this is not a credential in the format " + credentialFormat)
	}
	seed, err := protocol.Decode(file.Seed)
	if err != nil || len(seed) != protocol.SeedSize {
		return nil, errors.New("the credential's seed is damaged")
	}
	return fromSeed(file.Account, [protocol.SeedSize]byte(seed))
}

func fromSeed(account Account, seed [protocol.SeedSize]byte) (*Credential, error) {
	profile, err := core.ParseProfile(account.Profile)
	if err != nil {
		return nil, err
	}
	if profile.Scheme.Baseline() {
		return nil, fmt.Errorf("scheme %s is a baseline for measurements, and unsafe to enrol with", profile.Scheme.Name())
	}
	transformKey, signingSeed := protocol.DeriveKeys(seed)
	s := &secrets{seed: seed, signer: ed25519.NewKeyFromSeed(signingSeed)}
	if s.key, err = core.NewKey(transformKey); err != nil {
		return nil, err
	}
	if s.protector, err = core.NewProtector(s.key, profile); err != nil {
		return nil, err
	}
	return &Credential{Account: account, id: protocol.CredentialID(s.publicKey()), secrets: func() *secrets { return s }}, nil
}

func (s *secrets) publicKey() []byte { return s.signer.Public().(ed25519.PublicKey) }

// Bytes returns the stored form, which includes the secret seed. Keep it where only this user can read it.
func (c *Credential) Bytes() []byte {
	// Strings always marshal.
	data, _ := json.MarshalIndent(credentialFile{credentialFormat, c.Account, protocol.Encode(c.secrets().seed[:])}, "", "  ")
	return append(data, '\n')
}

// ID is the name by which the server knows the credential.
func (c *Credential) ID() string { return c.id }

// Model names the model whose embeddings the credential takes.
func (c *Credential) Model() string { return c.secrets().protector.Profile().Model }

// Key returns the transform key. With it, a template gives away the face.
func (c *Credential) Key() core.Key { return c.secrets().key }

// Protect returns the template of an embedding under this credential's key.
func (c *Credential) Protect(embedding []float32) (core.Template, error) {
	return c.secrets().protector.Protect(embedding)
}

// EnrollRequest returns the signed request that Client.Enroll sends, once the samples have passed core.CheckOnePerson.
func (c *Credential) EnrollRequest(enrollment Enrollment) (protocol.EnrollRequest, error) {
	template, err := c.secrets().protector.Enroll(enrollment.Embeddings)
	if err != nil {
		return protocol.EnrollRequest{}, err
	}
	request := protocol.EnrollRequest{
		Grant: enrollment.Grant, Profile: c.Profile, Label: enrollment.Label, Replaces: enrollment.Replaces,
		PublicKey: protocol.Encode(c.secrets().publicKey()),
	}
	if request.Template, err = encrypt(template, request.Grant, request.BoundBytes(c.Origin)); err != nil {
		return protocol.EnrollRequest{}, err
	}
	request.Signature = c.sign(request.SignedBytes(c.Origin))
	return request, nil
}

// RenewRequest returns the signed request that Client.Renew sends, for this credential to replace old.
func (c *Credential) RenewRequest(old *Credential, grant string, embeddings [][]float32) (protocol.EnrollRequest, error) {
	request, err := c.EnrollRequest(Enrollment{Grant: grant, Embeddings: embeddings})
	request.Endorsement = old.sign(request.SignedBytes(old.Origin))
	return request, err
}

// SignInRequest returns the signed request that Client.SignIn sends.
func (c *Credential) SignInRequest(challenge, nonce string, template core.Template) (request protocol.SignInRequest, err error) {
	request = protocol.SignInRequest{Credential: c.id, Challenge: challenge, Nonce: nonce}
	if request.Template, err = encrypt(template, challenge, request.BoundBytes(c.Origin)); err != nil {
		return protocol.SignInRequest{}, err
	}
	request.Signature = c.sign(request.SignedBytes(c.Origin))
	return request, nil
}

// standingRequest has no template, so the server refuses it uncounted, in a way that shows whether it has the credential.
func (c *Credential) standingRequest(challenge string) protocol.SignInRequest {
	request := protocol.SignInRequest{Credential: c.id, Challenge: challenge}
	request.Signature = c.sign(request.SignedBytes(c.Origin))
	return request
}

func (c *Credential) sign(message []byte) string {
	return protocol.Encode(ed25519.Sign(c.secrets().signer, message))
}
