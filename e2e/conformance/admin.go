package conformance

import (
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server/maintain"
)

func (s *suite) revoke(p person) int {
	reply, err := s.admin().Revoke(s.Context(), protocol.RevokeRequest{User: p.User, Credential: p.ID()})
	require.NoError(s, err)
	return reply.Destroyed
}

// export returns the stored rows by id.
func (s *suite) export() map[string]protocol.Row {
	rows := map[string]protocol.Row{}
	for request := (protocol.BatchRequest{Limit: 17}); ; {
		reply, err := s.admin().Export(s.Context(), request)
		require.NoError(s, err)
		for _, row := range reply.Rows {
			require.NotContains(s, rows, row.ID)
			rows[row.ID] = row
		}
		if request.After = reply.Next; reply.Next == "" {
			return rows
		}
	}
}

func (s *suite) assertOnlyIDsRemain(p person) {
	s.Helper()
	row := s.export()[p.ID()]
	assert.Equal(s, protocol.Row{ID: p.ID(), Grant: row.Grant}, row)
}

func revocation(s *suite) {
	p := s.newDevice(newUser(), Origins[0])
	grant := s.grant(p.User)
	enrollment := s.enrollRequest(p, grant)
	s.expect(accepted, protocol.PathEnroll, enrollment)
	second := s.enroll(p.User)

	_, err := s.admin().Revoke(s.Context(), protocol.RevokeRequest{User: newUser(), Credential: p.ID()})
	assert.Equal(s, protocol.CodeUnknownCredential, client.CodeOf(err))
	s.signIn(accepted, s.genuine(p))

	signedBefore := s.genuine(p)
	assert.Equal(s, 1, s.revoke(p))
	assert.Equal(s, 0, s.revoke(p))
	s.signIn(protocol.CodeRevoked, signedBefore)
	s.expect(protocol.CodeRevoked, protocol.PathEnroll, enrollment)
	s.expect(protocol.CodeRevoked, protocol.PathEnroll, s.enrollRequest(p, s.grant(p.User)))
	s.expect(protocol.CodeGrantUsed, protocol.PathEnroll, s.enrollRequest(s.newDevice(p.User, Origins[0]), grant))
	s.assertOnlyIDsRemain(p)
	assert.Equal(s, second.ID(), s.info(p).ID)
	s.signIn(accepted, s.genuine(second))
}

func erasure(s *suite) {
	user := newUser()
	devices, bystander := []person{s.enroll(user), s.enroll(user)}, s.enroll(user+"2")
	unspent, bystanders := s.grant(user), s.grant(bystander.User)
	s.twinOffset.Store(int64(3 * time.Second))
	ahead, err := s.twin.Grant(s.Context(), protocol.GrantRequest{User: user, Origin: Origins[0]})
	require.NoError(s, err)
	for _, want := range []int{2, 0} {
		reply, err := s.admin().Erase(s.Context(), protocol.UserRequest{User: user})
		require.NoError(s, err)
		assert.Equal(s, want, reply.Destroyed)
	}
	for _, grant := range []string{unspent, ahead.Grant} {
		s.expect(protocol.CodeGrantExpired, protocol.PathEnroll, s.enrollRequest(s.newDevice(user, Origins[0]), grant))
	}
	s.expect(accepted, protocol.PathEnroll, s.enrollRequest(s.newDevice(bystander.User, Origins[0]), bystanders))
	assert.Empty(s, s.list(user))
	for _, p := range devices {
		s.signIn(protocol.CodeRevoked, s.genuine(p))
		s.assertOnlyIDsRemain(p)
	}
	s.signIn(accepted, s.genuine(bystander))
	s.signIn(accepted, s.genuine(s.enroll(user)))
}

func adminToken(s *suite) {
	p := s.enroll(newUser())
	token := s.signIn(accepted, s.genuine(p)).Token
	for _, header := range []string{"", "Bearer", AdminToken, "Bearer " + AdminToken[1:], "Bearer " + AdminToken + "x", "Bearer " + token} {
		assert.Equal(s, protocol.CodeUnauthorized, s.send(http.MethodGet, protocol.PathSecrets, nil, "Authorization", header).Code)
		for _, path := range []string{
			protocol.PathGrant, protocol.PathCredentials, protocol.PathRevoke, protocol.PathErase,
			protocol.PathReseal, protocol.PathExport, protocol.PathImport,
		} {
			s.expect(protocol.CodeUnauthorized, path, protocol.UserRequest{User: p.User}, "Authorization", header)
		}
	}
	assert.Len(s, s.list(p.User), 1)
}

func copiedRecord(s *suite) {
	_, row := s.enrollElsewhere(s.twin)
	_, other := s.enrollElsewhere(s.twin)
	for name, change := range map[string]func(*protocol.Row){
		"record":     func(r *protocol.Row) { r.Record = other.Record },
		"id":         func(r *protocol.Row) { r.ID = other.ID },
		"user":       func(r *protocol.Row) { r.User = other.User },
		"origin":     func(r *protocol.Row) { r.Origin = Origins[1] },
		"public key": func(r *protocol.Row) { r.PublicKey = other.PublicKey },
		"profile":    func(r *protocol.Row) { r.Profile = "x" + r.Profile },
		"secret":     func(r *protocol.Row) { r.Secret = s.target.Secrets[1].ID() },
	} {
		changed := row
		change(&changed)
		_, err := s.admin().Import(s.Context(), protocol.ImportRequest{Rows: []protocol.Row{other, changed}})
		assert.Equal(s, protocol.CodeBadRecord, client.CodeOf(err), name)
	}
	assert.Empty(s, s.list(other.User), "a refused batch adds nothing")
}

func exportAndImport(s *suite) {
	p, row := s.enrollElsewhere(s.twin)
	// Odd numbers of this size show any rounding on the way through the database.
	row.Label, row.LastUsed = "kiosk", 1_700_000_000_000_001
	row.Attempts = protocol.Attempts{Failures: 2, LifetimeFailures: 7, LastChallenge: 1_700_000_000_000_003, WaitUntil: 1_700_000_000_000_005}
	assert.Equal(s, protocol.ImportResponse{Added: 1}, s.importRows(row))
	assert.Equal(s, row, s.export()[row.ID])

	s.signIn(protocol.CodeNoMatch, s.guess(p))
	assert.Zero(s, s.importRows(row))
	assert.Equal(s, 8, s.info(p).LifetimeFailures, "an import resets no count")

	withoutRecord := row
	withoutRecord.Record = nil
	_, err := s.admin().Import(s.Context(), protocol.ImportRequest{Rows: []protocol.Row{withoutRecord}})
	assert.Equal(s, protocol.CodeBadRequest, client.CodeOf(err))
	s.signIn(accepted, s.genuine(p))

	assert.Equal(s, protocol.ImportResponse{Destroyed: 1}, s.importRows(protocol.Row{ID: row.ID, Grant: row.Grant}))
	assert.Zero(s, s.importRows(row))
	s.signIn(protocol.CodeRevoked, s.genuine(p))
}

// reseal uses more rows than fit in one statement.
func reseal(s *suite) {
	current, old := s.target.Secrets[0].ID(), s.target.Secrets[1].ID()
	twin := s.startTwin(s.target.Secrets[1:2], Policy)
	people, rows := make([]person, 120), make([]protocol.Row, 120)
	for i := range people {
		people[i], rows[i] = s.enrollElsewhere(twin)
	}
	require.Equal(s, len(rows), s.importRows(rows...).Added)
	s.signIn(accepted, s.genuine(people[0]))
	s.revoke(people[1])
	list, err := s.admin().Secrets(s.Context())
	require.NoError(s, err)
	assert.Contains(s, list.Secrets, protocol.SecretUse{ID: old, Records: 119, Held: true})

	resealed, err := maintain.Job{Records: s.admin(), Batch: 100}.Reseal(s.Context())
	require.NoError(s, err)
	assert.Equal(s, 119, resealed)
	stored := s.export()
	for _, p := range slices.Delete(people, 1, 2) {
		assert.Equal(s, current, stored[p.ID()].Secret)
		s.signIn(accepted, s.genuine(p))
	}

	var remains []protocol.Row
	for _, row := range rows {
		remains = append(remains, protocol.Row{ID: row.ID, Grant: row.Grant})
	}
	assert.Equal(s, protocol.ImportResponse{Destroyed: 119}, s.importRows(remains...))
}
