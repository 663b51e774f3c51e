package conformance

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/protocol"
)

// keyOf returns the end of a grant or a challenge, from its last dot.
func keyOf(text string) string { return text[strings.LastIndex(text, "."):] }

// handmade is a device that signs whatever it is given. A new one has a P-256 key, as in a browser.
type handmade struct {
	*suite
	// person lends its transform key, its account and its face.
	person    person
	sign      func(message []byte) string
	publicKey []byte
}

func (s *suite) newHandmade() handmade {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(s, err)
	publicKey, err := key.PublicKey.Bytes()
	require.NoError(s, err)
	sign := func(message []byte) string {
		digest := sha256.Sum256(message)
		sigR, sigS, err := ecdsa.Sign(rand.Reader, key, digest[:])
		require.NoError(s, err)
		return protocol.Encode(slices.Concat(sigR.FillBytes(make([]byte, 32)), sigS.FillBytes(make([]byte, 32))))
	}
	return handmade{s, s.newDevice(newUser(), Origins[0]), sign, publicKey}
}

// A filler makes the template field of a request.
type filler func(grantOrChallenge string, bound []byte) string

func verbatim(text string) filler { return func(string, []byte) string { return text } }

func (h handmade) encrypting(plain []byte) filler {
	return func(grantOrChallenge string, bound []byte) string {
		return servertest.Encrypt(h, plain, grantOrChallenge, bound)
	}
}

func (h handmade) showing(face []float32) filler {
	template, err := h.person.Protect(face)
	require.NoError(h, err)
	plain, err := template.MarshalBinary()
	require.NoError(h, err)
	return h.encrypting(plain)
}

func (h handmade) enrollment(grant string, fill filler) protocol.EnrollRequest {
	request := protocol.EnrollRequest{Grant: grant, Profile: h.person.Profile, PublicKey: protocol.Encode(h.publicKey)}
	request.Template = fill(grant, request.SignedBytes(Origins[0]))
	request.Signature = h.sign(request.SignedBytes(Origins[0]))
	return request
}

func (h handmade) answer(challenge, nonce string, fill filler) protocol.SignInRequest {
	request := protocol.SignInRequest{Credential: protocol.CredentialID(h.publicKey), Challenge: challenge, Nonce: nonce}
	request.Template = fill(challenge, request.SignedBytes(Origins[0]))
	request.Signature = h.sign(request.SignedBytes(Origins[0]))
	return request
}

func (h handmade) attempt(fill filler) protocol.SignInRequest {
	return h.answer(h.challengeFor(protocol.CredentialID(h.publicKey)), "", fill)
}

func templatesAreEncrypted(s *suite) {
	h := s.newHandmade()
	template, err := h.person.Protect(h.person.face)
	require.NoError(s, err)
	text, err := template.MarshalText()
	require.NoError(s, err)
	right := h.showing(h.person.face)
	changed := func(change func(message []byte) []byte) filler {
		return func(grantOrChallenge string, bound []byte) string {
			message, err := protocol.Decode(strings.TrimPrefix(right(grantOrChallenge, bound), protocol.EncryptedPrefix))
			require.NoError(s, err)
			return protocol.EncryptedPrefix + protocol.Encode(change(message))
		}
	}
	refused := map[string]struct {
		fill  filler
		cause string
	}{
		"plain":            {verbatim(string(text)), "not encrypted"},
		"not base64url":    {verbatim(protocol.EncryptedPrefix + "!"), "does not decrypt"},
		"only the prefix":  {verbatim(protocol.EncryptedPrefix), "does not decrypt"},
		"only the key":     {changed(func(m []byte) []byte { return m[:protocol.PointSize] }), "does not decrypt"},
		"off the curve":    {changed(func(m []byte) []byte { m[1]++; return m }), "does not decrypt"},
		"a hybrid point":   {changed(func(m []byte) []byte { m[0] = 6 | m[64]&1; return m }), "does not decrypt"},
		"a changed symbol": {changed(func(m []byte) []byte { m[500]++; return m }), "does not decrypt"},
		"no template":      {h.encrypting([]byte("something else")), "not a faceveil template"},
	}
	grant := s.grant(h.person.User)
	for name, c := range refused {
		assert.Contains(s, s.expect(protocol.CodeBadTemplate, protocol.PathEnroll, h.enrollment(grant, c.fill)).Message, c.cause, name)
	}
	s.expect(accepted, protocol.PathEnroll, h.enrollment(grant, right))
	for name, c := range refused {
		assert.Contains(s, s.signIn(protocol.CodeBadTemplate, h.attempt(c.fill)).Message, c.cause, name)
	}
	assert.Zero(s, s.info(h.person).LifetimeFailures)
	s.signIn(accepted, h.attempt(right))
}

// templatesAreBound gives a thief the device's keys and its logged requests.
func templatesAreBound(s *suite) {
	h := s.newHandmade()
	right := h.showing(h.person.face)
	enrollment := h.enrollment(s.grant(h.person.User), right)
	s.expect(accepted, protocol.PathEnroll, enrollment)
	logged := h.attempt(right)

	s.signIn(protocol.CodeBadTemplate, h.answer(logged.Challenge, "another nonce", verbatim(logged.Template)))
	s.signIn(accepted, logged)
	thief := s.newHandmade()
	for _, template := range []string{enrollment.Template, logged.Template} {
		s.signIn(protocol.CodeBadTemplate, h.attempt(verbatim(template)))
		s.expect(protocol.CodeBadTemplate, protocol.PathEnroll, thief.enrollment(s.grant(thief.person.User), verbatim(template)))
	}
	assert.Zero(s, s.info(h.person).LifetimeFailures)
}

func templateKeyRotates(s *suite) {
	p := s.enroll(newUser())
	issue := func(twin *servertest.Server) string {
		challenge, err := twin.Client.Challenge(s.Context(), p.ID())
		require.NoError(s, err)
		return challenge
	}
	current := keyOf(issue(s.twin))
	assert.Equal(s, current, keyOf(s.challenge(p)), "every node derives the same key")
	assert.Equal(s, current, keyOf(s.grant(p.User)))

	// A node that has not yet moved to the first secret gives out another key, which works while that secret is held.
	older := issue(s.startTwin(s.target.Secrets[1:2], Policy))
	assert.NotEqual(s, current, keyOf(older))
	s.signIn(accepted, s.signed(p, older, p.face))

	h, dropped := s.newHandmade(), issue(s.startTwin(nil, Policy))
	s.expect(protocol.CodeBadTemplate, protocol.PathEnroll, h.enrollment(s.grant(p.User), func(_ string, bound []byte) string {
		return h.showing(p.face)(dropped, bound)
	}))
}

func p256(s *suite) {
	old, row := s.enrollElsewhere(s.twin)
	row.Attempts = wornOut
	s.importRows(row)
	h := s.newHandmade()
	right, grant := h.showing(old.face), s.grant(old.User)
	for code, change := range map[protocol.Code]func(point []byte){
		protocol.CodeBadSignature: func(point []byte) { point[1]++ },
		protocol.CodeBadRequest:   func(point []byte) { point[0] = 6 | point[64]&1 },
	} {
		damaged := h
		damaged.publicKey = slices.Clone(h.publicKey)
		change(damaged.publicKey)
		s.expect(code, protocol.PathEnroll, damaged.enrollment(grant, right))
	}

	// An Ed25519 credential renews to a P-256 one.
	renewal := h.enrollment(s.offer(old), right)
	renewal.Endorsement = s.signWith(old, renewal.SignedBytes(Origins[0]))
	s.expect(accepted, protocol.PathEnroll, renewal)
	assert.Equal(s, h.publicKey, s.export()[protocol.CredentialID(h.publicKey)].PublicKey)

	forger := h
	forger.sign = s.newHandmade().sign
	s.signIn(protocol.CodeBadSignature, forger.attempt(right))
	zeros := h.attempt(right)
	zeros.Signature = protocol.Encode(make([]byte, 64))
	s.signIn(protocol.CodeBadSignature, zeros)
	s.signIn(protocol.CodeNoMatch, h.attempt(h.showing(s.faces.Stranger())))
	assert.Equal(s, 1, s.info(old).LifetimeFailures)
	s.signIn(accepted, h.attempt(right))
}
