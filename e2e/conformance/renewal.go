package conformance

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/protocol"
)

var wornOut = protocol.Attempts{LifetimeFailures: protocol.ReenrollAtFailures}

// offer signs in, and returns the renewal's grant.
func (s *suite) offer(p person) string {
	s.Helper()
	renewal := s.signIn(accepted, s.genuine(p)).Renewal
	require.NotNil(s, renewal)
	return renewal.Grant
}

// renewRequest returns new keys for the same face, and the request that would put them in place of old.
func (s *suite) renewRequest(old person, grant string) (person, protocol.EnrollRequest) {
	next := person{s.newDevice(old.User, old.Origin).Credential, old.face}
	request, err := next.RenewRequest(old.Credential, grant, [][]float32{old.face})
	require.NoError(s, err)
	return next, request
}

func (s *suite) renew(old person) person {
	next, request := s.renewRequest(old, s.offer(old))
	s.expect(accepted, protocol.PathEnroll, request)
	return next
}

func profiles(s *suite) {
	models, err := s.device().Models(s.Context())
	require.NoError(s, err)
	assert.Equal(s, []string{Policy.Model}, models)
	assert.InDelta(s, 0.75*Policy.MinCosine, s.send(http.MethodGet, protocol.PathProfiles, nil).Profiles[0].LinkCosine, 0.01)
	assert.Equal(s, Origins[0], s.send(http.MethodGet, protocol.PathProfiles, nil, "Origin", Origins[0]).header.Get("Access-Control-Allow-Origin"))
	assert.Equal(s, protocol.CodeWrongOrigin, s.send(http.MethodGet, protocol.PathProfiles, nil, "Origin", "https://evil.example.net").Code)
}

func renewal(s *suite) {
	assert.Nil(s, s.signIn(accepted, s.genuine(s.enrollWith(protocol.Attempts{LifetimeFailures: protocol.ReenrollAtFailures - 1}))).Renewal)

	old, row := s.enrollElsewhere(s.twin)
	row.Label, row.Consent, row.Created, row.Attempts = "kiosk", "v2", 1_700_000_000_000_000, wornOut
	row.Grant = row.Grant[:24] + "ffffffff" // the count wraps
	s.importRows(row)
	assert.Nil(s, s.signIn(protocol.CodeNoMatch, s.guess(old)).Renewal)
	grant := s.offer(old)
	next, request := s.renewRequest(old, grant)
	for range 2 {
		s.expect(accepted, protocol.PathEnroll, request)
	}
	info := s.info(next)
	assert.WithinDuration(s, time.Now(), time.UnixMilli(info.LastUsedAt), time.Minute)
	assert.Equal(s, protocol.CredentialInfo{
		ID: next.ID(), Device: row.Grant[:24], Label: "kiosk", Profile: old.Profile, Origin: old.Origin, Consent: "v2", Status: protocol.StatusActive,
		CreatedAt: 1_700_000_000_000, LastUsedAt: info.LastUsedAt,
	}, info)
	assert.Equal(s, row.Grant[:24]+"00000000", s.export()[next.ID()].Grant)
	s.assertOnlyIDsRemain(old)
	s.signIn(protocol.CodeRevoked, s.genuine(old))
	assert.Nil(s, s.signIn(accepted, s.genuine(next)).Renewal)

	// A repeat neither swaps the face nor clears the count, and other keys get nothing.
	thief := person{next.Credential, s.faces.Stranger()}
	swap, err := thief.RenewRequest(old.Credential, grant, [][]float32{thief.face})
	require.NoError(s, err)
	s.signIn(protocol.CodeNoMatch, s.genuine(thief))
	s.expect(accepted, protocol.PathEnroll, swap)
	s.signIn(protocol.CodeNoMatch, s.genuine(thief))
	assert.Equal(s, 2, s.info(next).LifetimeFailures)
	_, again := s.renewRequest(old, grant)
	s.expect(protocol.CodeRevoked, protocol.PathEnroll, again)
}

func renewalGrants(s *suite) {
	old, row := s.enrollElsewhere(s.twin)
	row.Attempts = wornOut
	s.importRows(row)
	sibling, grant := s.enroll(old.User), s.offer(old)
	try := func(code protocol.Code, endorser person, grant string) {
		s.Helper()
		_, request := s.renewRequest(endorser, grant)
		s.expect(code, protocol.PathEnroll, request)
	}
	s.expect(protocol.CodeBadGrant, protocol.PathEnrollOptions, protocol.EnrollOptionsRequest{Grant: grant})
	try(protocol.CodeBadSignature, sibling, grant)
	try(protocol.CodeBadRequest, old, s.grant(old.User))
	try(protocol.CodeBadGrant, old, "fvr1"+s.grant(old.User)[4:])
	for code, enrollment := range map[protocol.Code]client.Enrollment{
		protocol.CodeBadGrant:   {Grant: "fvg1" + grant[4:]},
		protocol.CodeBadRequest: {Grant: grant},
	} {
		enrollment.Embeddings = [][]float32{old.face}
		request, err := s.newDevice(old.User, old.Origin).EnrollRequest(enrollment)
		require.NoError(s, err)
		s.expect(code, protocol.PathEnroll, request)
	}
	replacing, err := old.EnrollRequest(client.Enrollment{Grant: grant, Replaces: sibling.ID(), Embeddings: [][]float32{old.face}})
	require.NoError(s, err)
	replacing.Endorsement = replacing.Signature
	s.expect(protocol.CodeBadRequest, protocol.PathEnroll, replacing)
	sameKey, err := old.RenewRequest(old.Credential, grant, [][]float32{old.face})
	require.NoError(s, err)
	s.expect(protocol.CodeKeyUsed, protocol.PathEnroll, sameKey)
	_, request := s.renewRequest(old, grant)
	s.expect(protocol.CodeWrongOrigin, protocol.PathEnroll, request, "Origin", Origins[1])

	// The twin holds the same credential, and signs it in some time ago.
	past := s.startTwin(s.target.Secrets, Policy)
	_, err = past.Store.Insert(s.Context(), row)
	require.NoError(s, err)
	s.twinOffset.Store(int64(-(protocol.GrantSeconds + 1) * time.Second))
	reply, err := past.Client.SignIn(s.Context(), old.Credential, old.face, "")
	require.NoError(s, err)
	try(protocol.CodeGrantExpired, old, reply.Renewal.Grant)

	assert.Len(s, s.list(old.User), 2)
	s.expect(accepted, protocol.PathEnroll, request)
}

// endings are the ways to end a credential whose id the caller knows. Each returns how many others it leaves the user.
var endings = map[string]func(*suite, person) (left int){
	"revoke": func(s *suite, p person) int { s.revoke(p); return 0 },
	"erase": func(s *suite, p person) int {
		_, err := s.admin().Erase(s.Context(), protocol.UserRequest{User: p.User})
		require.NoError(s, err)
		return 0
	},
	"replace": func(s *suite, p person) int {
		_, err := s.device().Enroll(s.Context(), client.Enrollment{Grant: s.grant(p.User), Replaces: p.ID(), Embeddings: [][]float32{p.face}})
		require.NoError(s, err)
		return 1
	},
}

func renewalAndRevocation(s *suite) {
	for name, end := range endings {
		old := s.enrollWith(wornOut)
		_, request := s.renewRequest(old, s.offer(old))
		left := end(s, old)
		s.expect(protocol.CodeRevoked, protocol.PathEnroll, request)
		assert.Len(s, s.list(old.User), left, name)

		old = s.enrollWith(wornOut)
		next := s.renew(old)
		left = end(s, old)
		s.signIn(protocol.CodeRevoked, s.genuine(next))
		assert.Len(s, s.list(old.User), left, name)
	}

	// An earlier id ends its own line, for its own user, once.
	old := s.enrollWith(wornOut)
	sibling, next := s.enroll(old.User), s.renew(old)
	reply, err := s.admin().Revoke(s.Context(), protocol.RevokeRequest{User: newUser(), Credential: old.ID()})
	require.NoError(s, err)
	assert.Zero(s, reply.Destroyed)
	s.signIn(accepted, s.genuine(next))
	assert.Equal(s, []int{1, 0}, []int{s.revoke(old), s.revoke(old)})
	assert.Equal(s, sibling.ID(), s.info(old).ID)

	old = s.enrollWith(protocol.Attempts{LifetimeFailures: protocol.MaxLifetimeFailures - 1})
	_, request := s.renewRequest(old, s.offer(old))
	s.signIn(protocol.CodeDisabled, s.guess(old))
	s.expect(protocol.CodeDisabled, protocol.PathEnroll, request)
	assert.Equal(s, old.ID(), s.info(old).ID)
}

func renewalRace(s *suite) {
	old := s.enrollWith(wornOut)
	grants, requests := []string{s.offer(old), s.offer(old)}, make([]protocol.EnrollRequest, 20)
	for i := range requests {
		_, requests[i] = s.renewRequest(old, grants[i%2])
	}
	counts := race(s, protocol.PathEnroll, requests)
	assert.Equal(s, []int{1, 19}, []int{counts[accepted], counts[protocol.CodeGrantUsed] + counts[protocol.CodeRevoked]}, counts)
	assert.NotEqual(s, old.ID(), s.info(old).ID)

	old = s.enrollWith(wornOut)
	next, request := s.renewRequest(old, s.offer(old))
	assert.Equal(s, map[protocol.Code]int{accepted: 20}, race(s, protocol.PathEnroll, slices.Repeat([]protocol.EnrollRequest{request}, 20)))
	assert.Equal(s, next.ID(), s.info(old).ID)
}

func renewalRacesRevocation(s *suite) {
	for name, end := range endings {
		outcomes := map[protocol.Code]int{}
		for round := range 10 {
			old := s.enrollWith(wornOut)
			next, request := s.renewRequest(old, s.offer(old))
			var renewing sync.WaitGroup
			renewing.Go(func() {
				time.Sleep(time.Duration(round) * time.Millisecond)
				outcomes[s.post(protocol.PathEnroll, request).Code]++
			})
			left := end(s, old)
			renewing.Wait()
			assert.Len(s, s.list(old.User), left, name)
			assert.Contains(s, []protocol.Code{protocol.CodeRevoked, protocol.CodeUnknownCredential}, s.post(protocol.PathSignIn, s.genuine(next)).Code, name)
		}
		s.Log(name, outcomes)
		assert.Equal(s, 10, outcomes[accepted]+outcomes[protocol.CodeRevoked]+outcomes[protocol.CodeGrantUsed], outcomes)
	}
}

// renewalCutShort imports what a crash between the two writes leaves: the old row and the new, both live.
func renewalCutShort(s *suite) {
	for name, finish := range map[string]func(old, next person, request protocol.EnrollRequest) (left int){
		"repeat": func(_, _ person, request protocol.EnrollRequest) int {
			s.expect(accepted, protocol.PathEnroll, request)
			return 1
		},
		"sign-in": func(_, next person, _ protocol.EnrollRequest) int { s.signIn(accepted, s.genuine(next)); return 1 },
		"failed sign-in": func(_, next person, _ protocol.EnrollRequest) int {
			s.signIn(protocol.CodeNoMatch, s.guess(next))
			return 1
		},
		"revoke the old": func(old, _ person, _ protocol.EnrollRequest) int { s.revoke(old); return 0 },
		"revoke the new": func(_, next person, _ protocol.EnrollRequest) int { s.revoke(next); return 0 },
	} {
		old, row := s.enrollElsewhere(s.twin)
		row.Attempts = wornOut
		s.importRows(row)
		next, request := s.renewRequest(old, s.offer(old))
		// The twin carries out the renewal, and the backend gets only the new row.
		_, err := s.twin.Client.Renew(s.Context(), old.Credential, client.Renewal{
			Offer: &protocol.Renewal{Grant: request.Grant, Profiles: []protocol.OfferedProfile{{Profile: old.Profile}}}, Embeddings: [][]float32{old.face},
			Save: func(saved *client.Credential) (err error) {
				next.Credential = saved
				request, err = saved.RenewRequest(old.Credential, request.Grant, [][]float32{old.face})
				return err
			},
		})
		require.NoError(s, err)
		renewed, err := s.twin.Store.Get(s.Context(), next.ID())
		require.NoError(s, err)
		s.importRows(renewed)
		require.Len(s, s.list(old.User), 2)

		left := finish(old, next, request)
		assert.Len(s, s.list(old.User), left, name)
		s.signIn(protocol.CodeRevoked, s.genuine(old))
	}
}
