package conformance

import (
	"regexp"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/protocol"
)

const day = 24 * time.Hour

func (s *suite) stepUp(p person, minAge time.Duration) (*client.Claims, error) {
	return s.verifier().VerifyStepUp(s.Context(), s.signIn(accepted, s.genuine(p)).Token, "nonce", p.User, minAge)
}

func deviceAndAge(s *suite) {
	enrolled := time.Now().Add(-2 * day)
	old, row := s.enrollElsewhere(s.twin)
	row.Created, row.Attempts = enrolled.UnixMicro(), wornOut
	s.importRows(row)
	first, err := s.stepUp(old, day)
	require.NoError(s, err)
	assert.Equal(s, enrolled.Unix(), first.EnrolledAt.Unix())
	_, err = s.stepUp(old, -time.Second)
	require.ErrorContains(s, err, "negative")

	// A renewal keeps both, and so does a copy of its row, which moves neither once it is stored.
	next := s.renew(old)
	exported := s.export()[next.ID()]
	assert.Equal(s, row.Created, exported.Created)
	exported.Created = 1e12
	s.importRows(exported)
	renewed, err := s.stepUp(next, day)
	require.NoError(s, err)
	assert.Equal(s, []any{next.ID(), first.Device, first.EnrolledAt}, []any{renewed.Credential, renewed.Device, renewed.EnrolledAt})
	assert.Equal(s, []any{first.Device, enrolled.UnixMilli()}, []any{s.info(next).Device, s.info(next).CreatedAt})

	// Another face inherits nothing by replacing it.
	thief := person{face: s.faces.Stranger()}
	thief.Credential, err = s.device().Enroll(s.Context(), client.Enrollment{Grant: s.grant(next.User), Replaces: next.ID(), Embeddings: [][]float32{thief.face}})
	require.NoError(s, err)
	assert.NotEqual(s, first.Device, s.info(thief).Device)
	claims, err := s.stepUp(thief, day)
	var tooRecent *client.EnrolledTooRecentlyError
	require.ErrorAs(s, err, &tooRecent)
	assert.Nil(s, claims)
	assert.InDelta(s, day.Seconds(), tooRecent.RetryAfter.Seconds(), 60)
	_, err = s.stepUp(thief, 0)
	require.NoError(s, err)

	undated, row := s.enrollElsewhere(s.twin)
	row.Created = 0
	s.importRows(row)
	_, err = s.stepUp(undated, 0)
	require.ErrorContains(s, err, "does not say when")
}

// deviceIDOpensNothing goes further than the id, and tries the whole grant id that starts with it.
func deviceIDOpensNothing(s *suite) {
	p := s.enroll(newUser())
	grantID := s.export()[p.ID()].Grant
	require.Equal(s, grantID[:24], s.info(p).Device)

	// A grant that claims the device's line would give another face its id.
	parts := strings.Split(s.grant(p.User), ".")
	payload, err := protocol.Decode(parts[1])
	require.NoError(s, err)
	parts[1] = protocol.Encode(regexp.MustCompile(`"id":"\w{24}`).ReplaceAll(payload, []byte(`"id":"`+grantID[:24])))
	s.expect(protocol.CodeBadGrant, protocol.PathEnroll, s.enrollRequest(s.newDevice(p.User, p.Origin), strings.Join(parts, ".")))

	_, err = s.admin().Revoke(s.Context(), protocol.RevokeRequest{User: p.User, Credential: grantID})
	require.ErrorContains(s, err, string(protocol.CodeUnknownCredential))
	probe := s.genuine(p)
	probe.Credential, probe.Challenge = grantID, s.challengeFor(grantID)
	s.signIn(protocol.CodeUnknownCredential, probe)
	assert.NotEqual(s, s.info(p).Device, s.info(s.enroll(newUser())).Device)
}
