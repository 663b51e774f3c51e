package conformance

import (
	"crypto/ed25519"
	"crypto/rand"
	"fmt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/protocol"
)

// passkeyOwner is a person with a passkey. The server cannot tell how keys were derived, so these are drawn.
type passkeyOwner struct {
	*suite
	person
	handle protocol.Handle
}

func (s *suite) newPasskeyOwner() passkeyOwner {
	var random [protocol.HandleRandomSize]byte
	_, _ = rand.Read(random[:])
	p := s.newDevice(newUser(), Origins[0])
	return passkeyOwner{s, p, protocol.NewHandle(random, protocol.Site{Origin: p.Origin}, p.Profile)}
}

func (o passkeyOwner) keys(renewed bool) handmade {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(o, err)
	key := protocol.PasskeyKey{Handle: o.handle, Renewed: renewed, Synced: renewed, Signing: [32]byte(public)}
	sign := func(message []byte) string { return protocol.Encode(ed25519.Sign(private, message)) }
	return handmade{o.suite, o.person, sign, key.Bytes()}
}

func (o passkeyOwner) question() protocol.PasskeyRequest {
	return protocol.PasskeyRequest{Handle: protocol.Encode(o.handle[:])}
}

func (o passkeyOwner) assertFinds(h handmade) {
	o.Helper()
	want := protocol.PasskeyResponse{Credential: protocol.CredentialID(h.publicKey), Profile: o.Profile, PublicKey: protocol.Encode(h.publicKey)}
	assert.Equal(o, want, o.expect(accepted, protocol.PathPasskey, o.question()).PasskeyResponse)
}

// wearOut returns the grant that a match then offers.
func (o passkeyOwner) wearOut(h handmade) string {
	row := o.export()[protocol.CredentialID(h.publicKey)]
	row.Attempts = wornOut
	o.importRows(row)
	return o.signIn(accepted, h.attempt(h.showing(o.face))).Renewal.Grant
}

func (o passkeyOwner) renewal(old, next handmade, grant string) protocol.EnrollRequest {
	request := next.enrollment(grant, next.showing(o.face))
	request.Endorsement = old.sign(request.SignedBytes(o.Origin))
	return request
}

// renewedElsewhere returns the remains of the first credential and the row of its renewal, which the backend has not seen.
func (o passkeyOwner) renewedElsewhere() (remains, live protocol.Row, keys handmade) {
	there := passkeyOwner{o.another(), o.person, o.handle}
	first, second := there.keys(false), there.keys(true)
	there.expect(accepted, protocol.PathEnroll, first.enrollment(o.grant(o.User), first.showing(o.face)))
	there.expect(accepted, protocol.PathEnroll, there.renewal(first, second, there.wearOut(first)))
	rows := there.export()
	return rows[o.handle.FirstCredential()], rows[protocol.CredentialID(second.publicKey)], second
}

// another returns a suite that speaks to a new twin.
func (s *suite) another() *suite {
	return &suite{T: s.T, target: &Target{URLs: []string{s.startTwin(s.target.Secrets, Policy).URL}}, http: s.http}
}

func passkeys(s *suite) {
	o := s.newPasskeyOwner()
	s.expect(protocol.CodeUnknownCredential, protocol.PathPasskey, o.question())
	for _, handle := range []string{"", "fvp1", protocol.Encode(make([]byte, protocol.HandleSize)), o.question().Handle + "="} {
		s.expect(protocol.CodeBadRequest, protocol.PathPasskey, protocol.PasskeyRequest{Handle: handle})
	}

	first, grant := o.keys(false), s.grant(o.User)
	right := first.showing(o.face)
	s.expect(protocol.CodeBadRequest, protocol.PathEnroll, o.keys(true).enrollment(grant, right))
	request := first.enrollment(grant, right)
	for range 2 {
		s.expect(accepted, protocol.PathEnroll, request)
	}
	// Whoever has seen the handle, and even the grant, gets the same id with another key, and must gain nothing by it.
	for _, again := range []string{grant, s.grant(o.User), s.grant(newUser())} {
		s.expect(protocol.CodeKeyUsed, protocol.PathEnroll, o.keys(false).enrollment(again, right))
	}
	s.signIn(protocol.CodeBadSignature, o.keys(false).attempt(right))
	o.assertFinds(first)
	s.expect(protocol.CodeWrongOrigin, protocol.PathPasskey, o.question(), "Origin", Origins[1])

	assert.Equal(s, o.User, s.expect(accepted, protocol.PathStanding, first.attempt(verbatim(""))).User)
	s.signIn(protocol.CodeNoMatch, first.attempt(first.showing(s.faces.Stranger())))
	s.signIn(accepted, first.attempt(right))
	assert.Equal(s, &protocol.PasskeyInfo{Handle: o.question().Handle}, s.info(o.person).Passkey)
	assert.Nil(s, s.info(s.enroll(newUser())).Passkey)

	_, err := s.admin().Erase(s.Context(), protocol.UserRequest{User: o.User})
	require.NoError(s, err)
	s.expect(protocol.CodeRevoked, protocol.PathPasskey, o.question())
	s.expect(protocol.CodeRevoked, protocol.PathEnroll, o.keys(false).enrollment(s.grant(o.User), right))
}

func passkeyRenewal(s *suite) {
	o := s.newPasskeyOwner()
	first, second, third := o.keys(false), o.keys(true), o.keys(true)
	// The count in the grant id is about to wrap, so the later credential has the lower one.
	elsewhere := s.another()
	elsewhere.expect(accepted, protocol.PathEnroll, first.enrollment(s.grant(o.User), first.showing(o.face)))
	row := elsewhere.export()[o.handle.FirstCredential()]
	row.Grant, row.Attempts = row.Grant[:24]+"ffffffff", wornOut
	s.importRows(row)

	grant := o.wearOut(first)
	for _, next := range []handmade{s.newPasskeyOwner().keys(true), s.newPasskeyOwner().keys(false), o.keys(false), s.newHandmade()} {
		s.expect(protocol.CodeBadRequest, protocol.PathEnroll, o.renewal(first, next, grant))
	}

	// As after a crash in the middle of a renewal, the backend has both rows.
	elsewhere = s.another()
	elsewhere.importRows(row)
	elsewhere.expect(accepted, protocol.PathEnroll, o.renewal(first, second, grant))
	s.importRows(elsewhere.export()[protocol.CredentialID(second.publicKey)])
	require.Len(s, s.list(o.User), 2)
	o.assertFinds(second)

	s.expect(accepted, protocol.PathEnroll, o.renewal(second, third, o.wearOut(second)))
	o.assertFinds(third)
	assert.True(s, s.info(o.person).Passkey.Synced)
	s.signIn(protocol.CodeRevoked, first.attempt(first.showing(o.face)))
	s.signIn(accepted, third.attempt(third.showing(o.face)))

	_, err := s.admin().Revoke(s.Context(), protocol.RevokeRequest{User: o.User, Credential: row.ID})
	require.NoError(s, err)
	s.expect(protocol.CodeRevoked, protocol.PathPasskey, o.question())

	// An import that has brought only the remains of a renewed credential must not have its passkey deleted.
	moved := s.newPasskeyOwner()
	remains, live, keys := moved.renewedElsewhere()
	s.importRows(remains)
	s.expect(protocol.CodeUnknownCredential, protocol.PathPasskey, moved.question())
	s.importRows(live)
	moved.assertFinds(keys)

	// A single device's credential cannot come to be listed as a passkey's.
	old := s.enrollWith(wornOut)
	next := s.newPasskeyOwner().keys(true)
	request := next.enrollment(s.offer(old), next.showing(old.face))
	request.Endorsement = s.signWith(old, request.SignedBytes(old.Origin))
	s.expect(protocol.CodeBadRequest, protocol.PathEnroll, request)
}

// The counts start with "aa", which a Danish database sorts after "ff".
func passkeyAfterManyRenewals(s *suite) {
	for _, renewals := range []int{1, 6, 7, 8, 9, 40} {
		o := s.newPasskeyOwner()
		remains, live, keys := o.renewedElsewhere()
		grant := func(count int) string { return fmt.Sprintf("%saa%06x", remains.Grant[:24], count) }
		remains.Grant, live.Grant = grant(0), grant(renewals)
		rows := []protocol.Row{remains, live}
		for count := 1; count < renewals; count++ {
			rows = append(rows, protocol.Row{ID: protocol.CredentialID([]byte(grant(count))), Grant: grant(count)})
		}
		s.importRows(rows...)
		o.assertFinds(keys)

		_, err := s.admin().Revoke(s.Context(), protocol.RevokeRequest{User: o.User, Credential: live.ID})
		require.NoError(s, err)
		s.expect(protocol.CodeRevoked, protocol.PathPasskey, o.question())
	}
}
