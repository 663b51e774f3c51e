package conformance

import (
	"net/http"
	"strings"

	"github.com/stretchr/testify/assert"

	"github.com/faceveil/faceveil/protocol"
)

func malformedRequests(s *suite) {
	admin := []string{"Authorization", "Bearer " + AdminToken}
	for _, path := range []string{protocol.PathEnrollOptions, protocol.PathEnroll, protocol.PathChallenge, protocol.PathSignIn, protocol.PathStanding, protocol.PathPasskey, protocol.PathGrant, protocol.PathExport} {
		for _, body := range []string{
			"", "{", "[]", "7", "\xff\xfe", "{} {}", `{"embedding":[0.125]}`, `{"grant":1,"credential":1,"user":1}`, strings.Repeat("[", 100_000),
		} {
			result := s.send(http.MethodPost, path, []byte(body), admin...)
			assert.Equal(s, protocol.CodeBadRequest, result.Code, "%s %.20q", path, body)
			assert.NotContains(s, result.Message, "0.125")
		}
		assert.Equal(s, protocol.CodeTooLarge, s.send(http.MethodPost, path, make([]byte, protocol.MaxBody+1), admin...).Code, path)
		assert.Equal(s, protocol.CodeMethodNotAllowed, s.send(http.MethodGet, path, nil, admin...).Code, path)
	}
	assert.Equal(s, protocol.CodeNotFound, s.send(http.MethodGet, "/v1/nothing", nil).Code)

	for _, user := range []string{``, `a\u0000b`, `a\nb`, `a\ud800`, "a\xff", strings.Repeat("é", protocol.MaxText/2+1)} {
		for _, path := range []string{protocol.PathCredentials, protocol.PathErase} {
			assert.Equal(s, protocol.CodeBadRequest, s.send(http.MethodPost, path, []byte(`{"user":"`+user+`"}`), admin...).Code, "%.20q", user)
		}
	}
	s.expect(protocol.CodeBadRequest, protocol.PathExport, protocol.BatchRequest{Limit: -1}, admin...)
	s.expect(protocol.CodeBadRequest, protocol.PathExport, protocol.BatchRequest{After: "\x00"}, admin...)

	p := s.enroll(newUser())
	for _, change := range []func(*protocol.SignInRequest){
		func(r *protocol.SignInRequest) { r.Credential = "' OR 1=1 --" },
		func(r *protocol.SignInRequest) { r.Nonce = strings.Repeat("n", protocol.MaxNonce+1) },
		func(r *protocol.SignInRequest) { r.Signature = r.Signature[2:] },
	} {
		request := s.genuine(p)
		change(&request)
		s.signIn(protocol.CodeBadRequest, request)
	}
	for _, change := range []func(*protocol.EnrollRequest){
		func(r *protocol.EnrollRequest) { r.PublicKey = "AAAA" },
		func(r *protocol.EnrollRequest) { r.Label = strings.Repeat("l", protocol.MaxText+1) },
		func(r *protocol.EnrollRequest) { r.Replaces = "x" },
	} {
		request := s.enrollRequest(s.newDevice(p.User, Origins[0]), s.grant(p.User))
		change(&request)
		s.expect(protocol.CodeBadRequest, protocol.PathEnroll, request)
	}
	assert.Zero(s, s.info(p).LifetimeFailures)
}
