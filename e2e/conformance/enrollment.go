package conformance

import (
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/protocol"
)

func enrollAndSignIn(s *suite) {
	user, label := newUser()+`'; -- Zoë <b>"$1?`, "Zoë's 📱"
	samples := s.faces.People(1, 4, 0.7)[0]
	credential, err := s.device().Enroll(s.Context(), client.Enrollment{Grant: s.grant(user), Label: label, Embeddings: samples[:3]})
	require.NoError(s, err)
	p := person{credential, samples[3]}
	assert.Zero(s, s.info(p).LastUsedAt)

	reply, err := s.device().SignIn(s.Context(), credential, p.face, "n-1")
	require.NoError(s, err)
	claims, err := s.verifier().Verify(s.Context(), reply.Token, "n-1")
	require.NoError(s, err)
	assert.Equal(s, user, claims.Subject)
	assert.Equal(s, credential.ID(), claims.Credential)
	assert.NotEmpty(s, claims.ID)
	assert.Equal(s, time.Minute, claims.ExpiresAt.Sub(claims.IssuedAt.Time))

	assert.Equal(s, 9, s.signIn(protocol.CodeNoMatch, s.guess(p)).AttemptsLeft)
	info := s.info(p)
	assert.WithinDuration(s, time.Now(), time.UnixMilli(info.CreatedAt), time.Minute)
	assert.WithinDuration(s, time.Now(), time.UnixMilli(info.LastUsedAt), time.Minute)
	assert.Equal(s, info.CreatedAt/1000, claims.EnrolledAt.Unix())
	info.CreatedAt, info.LastUsedAt = 0, 0
	assert.Equal(s, protocol.CredentialInfo{
		ID: credential.ID(), Device: claims.Device, Label: label, Profile: credential.Profile, Origin: Origins[0], Consent: "v3",
		Status: protocol.StatusActive, Failures: 1, LifetimeFailures: 1,
	}, info)
	assert.Equal(s, accepted, s.send(http.MethodGet, protocol.PathLive, nil).Code)
	assert.Equal(s, accepted, s.send(http.MethodGet, protocol.PathReady, nil).Code)
}

func enrollmentRetry(s *suite) {
	p := s.newDevice(newUser(), Origins[0])
	grant := s.grant(p.User)
	request := s.enrollRequest(p, grant)
	s.expect(accepted, protocol.PathEnroll, request)
	s.signIn(protocol.CodeNoMatch, s.guess(p))
	s.expect(accepted, protocol.PathEnroll, request)

	// Whoever has the key and the spent grant cannot swap in another face, or clear the count.
	thief := person{p.Credential, s.faces.Stranger()}
	s.expect(accepted, protocol.PathEnroll, s.enrollRequest(thief, grant))
	s.expect(protocol.CodeKeyUsed, protocol.PathEnroll, s.enrollRequest(thief, s.grant(newUser())))
	s.signIn(protocol.CodeNoMatch, s.genuine(thief))
	assert.Equal(s, 2, s.info(p).Failures)
	s.signIn(accepted, s.genuine(p))
}

func grants(s *suite) {
	user := newUser()
	try := func(code protocol.Code, grant string) {
		s.Helper()
		s.expect(code, protocol.PathEnroll, s.enrollRequest(s.newDevice(user, Origins[0]), grant))
	}
	request := protocol.GrantRequest{User: user, Origin: Origins[0]}

	foreign, err := s.startTwin(nil, Policy).Grant(s.Context(), request)
	require.NoError(s, err)
	try(protocol.CodeBadGrant, foreign.Grant)
	try(protocol.CodeBadGrant, keyOf(s.grant(user)))

	s.twinOffset.Store(int64(-(protocol.GrantSeconds + 1) * time.Second))
	expired, err := s.twin.Grant(s.Context(), request)
	require.NoError(s, err)
	try(protocol.CodeGrantExpired, expired.Grant)
	s.expect(protocol.CodeGrantExpired, protocol.PathEnrollOptions, protocol.EnrollOptionsRequest{Grant: expired.Grant})

	grant, others := s.grant(user), s.grant(newUser())
	spliced := strings.Split(grant, ".")
	spliced[1] = strings.Split(others, ".")[1]
	try(protocol.CodeBadGrant, strings.Join(spliced, "."))
	try(protocol.CodeBadGrant, strings.Replace(grant, keyOf(grant), keyOf(foreign.Grant), 1))
	s.expect(protocol.CodeBadGrant, protocol.PathEnrollOptions, protocol.EnrollOptionsRequest{})
	unsigned := s.enrollRequest(s.newDevice(user, Origins[0]), grant)
	unsigned.Label = "changed on the way"
	s.expect(protocol.CodeBadSignature, protocol.PathEnroll, unsigned)
	require.Empty(s, s.list(user))

	try(accepted, grant)
	try(protocol.CodeGrantUsed, grant)
	assert.Len(s, s.list(user), 1)
}

func grantRace(s *suite) {
	user := newUser()
	grant := s.grant(user)
	requests := make([]protocol.EnrollRequest, 20)
	for i := range requests {
		requests[i] = s.enrollRequest(s.newDevice(user, Origins[0]), grant)
	}
	assert.Equal(s, map[protocol.Code]int{accepted: 1, protocol.CodeGrantUsed: 19}, race(s, protocol.PathEnroll, requests))
	assert.Len(s, s.list(user), 1)
}

func replacement(s *suite) {
	old, bystander := s.enroll(newUser()), s.enroll(newUser())
	for _, replaced := range []person{old, bystander} {
		_, err := s.device().Enroll(s.Context(), client.Enrollment{Grant: s.grant(old.User), Replaces: replaced.ID(), Embeddings: [][]float32{old.face}})
		require.NoError(s, err)
	}
	s.signIn(protocol.CodeRevoked, s.genuine(old))
	s.signIn(accepted, s.genuine(bystander))
	assert.Len(s, s.list(old.User), 2)
}

func origins(s *suite) {
	const allowOrigin, stranger = "Access-Control-Allow-Origin", "https://evil.example.net"
	p := s.enroll(newUser())

	preflight := s.send(http.MethodOptions, protocol.PathSignIn, nil, "Origin", Origins[0], "Access-Control-Request-Method", "POST")
	assert.Equal(s, Origins[0], preflight.header.Get(allowOrigin))
	assert.Equal(s, "Content-Type", preflight.header.Get("Access-Control-Allow-Headers"))
	for code, refused := range map[protocol.Code]outcome{
		protocol.CodeWrongOrigin:  s.send(http.MethodOptions, protocol.PathSignIn, nil, "Origin", stranger),
		protocol.CodeUnauthorized: s.send(http.MethodOptions, protocol.PathGrant, nil, "Origin", Origins[0]),
	} {
		assert.Equal(s, code, refused.Code)
		assert.Empty(s, refused.header.Get(allowOrigin))
	}

	for _, origin := range []string{stranger, "null", Origins[0] + ".evil.example.net"} {
		assert.Empty(s, s.signIn(protocol.CodeWrongOrigin, s.genuine(p), "Origin", origin).header.Get(allowOrigin))
	}
	// An allowed origin is still not the credential's, whether it shows in the header or in the signature.
	s.signIn(protocol.CodeWrongOrigin, s.genuine(p), "Origin", Origins[1])
	elsewhere := *p.Credential
	elsewhere.Origin = Origins[1]
	s.signIn(protocol.CodeBadSignature, s.genuine(person{&elsewhere, p.face}))
	s.expect(protocol.CodeWrongOrigin, protocol.PathEnroll, s.enrollRequest(s.newDevice(p.User, Origins[1]), s.grant(p.User)), "Origin", Origins[1])
	s.expect(protocol.CodeBadSignature, protocol.PathEnroll, s.enrollRequest(s.newDevice(p.User, Origins[1]), s.grant(p.User)))
	assert.Zero(s, s.info(p).LifetimeFailures)

	assert.Equal(s, Origins[0], s.signIn(accepted, s.genuine(p), "Origin", Origins[0]).header.Get(allowOrigin))
	assert.Equal(s, Origins[0], s.signIn(protocol.CodeNoMatch, s.guess(p), "Origin", Origins[0]).header.Get(allowOrigin))

	_, err := s.admin().Grant(s.Context(), protocol.GrantRequest{User: p.User, Origin: stranger})
	assert.Equal(s, protocol.CodeWrongOrigin, client.CodeOf(err))
	_, err = s.admin().Grant(s.Context(), protocol.GrantRequest{User: p.User})
	assert.ErrorContains(s, err, "origin is missing")
}
