package conformance

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/protocol"
)

// accepted is the code of a request that succeeded.
const accepted protocol.Code = ""

type person struct {
	*client.Credential
	face []float32
}

func newUser() string { return "user-" + rand.Text() }

// outcome is what came of a raw request.
type outcome struct {
	protocol.Error
	protocol.PasskeyResponse
	Token    string
	User     string
	Renewal  *protocol.Renewal
	Profiles []protocol.OfferedProfile
	header   http.Header
}

// send makes a raw request. Headers come as name, value. It may be called from any goroutine.
func (s *suite) send(method, path string, body []byte, headers ...string) (result outcome) {
	request, err := http.NewRequestWithContext(s.Context(), method, s.endpoint().URL+path, bytes.NewReader(body))
	if err != nil {
		return noReply(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.http.Do(request)
	if err != nil {
		return noReply(err)
	}
	defer response.Body.Close()
	result.header = response.Header
	if response.StatusCode != http.StatusNoContent {
		assert.NoError(s, json.NewDecoder(response.Body).Decode(&result))
	}
	return result
}

// noReply has a code that no case expects.
func noReply(err error) outcome {
	return outcome{Code: protocol.Code(err.Error())}
}

func (s *suite) post(path string, message any, headers ...string) outcome {
	body, err := json.Marshal(message)
	if err != nil {
		return noReply(err)
	}
	return s.send(http.MethodPost, path, body, headers...)
}

func (s *suite) expect(code protocol.Code, path string, message any, headers ...string) outcome {
	s.Helper()
	result := s.post(path, message, headers...)
	require.Equal(s, code, result.Code, result.Message)
	return result
}

// race posts all the messages at once, and counts the codes.
func race[Message any](s *suite, path string, messages []Message) map[protocol.Code]int {
	var mu sync.Mutex
	var group sync.WaitGroup
	counts := map[protocol.Code]int{}
	for _, message := range messages {
		group.Go(func() {
			code := s.post(path, message).Code
			mu.Lock()
			defer mu.Unlock()
			counts[code]++
		})
	}
	group.Wait()
	return counts
}

func (s *suite) grant(user string) string {
	reply, err := s.admin().Grant(s.Context(), protocol.GrantRequest{User: user, Origin: Origins[0], Consent: "v3"})
	require.NoError(s, err)
	return reply.Grant
}

// newDevice returns a key that is not yet enrolled.
func (s *suite) newDevice(user, origin string) person {
	profile, _, err := Policy.Resolve()
	require.NoError(s, err)
	credential, err := client.NewCredential(client.Account{User: user, Origin: origin, Profile: profile.String()})
	require.NoError(s, err)
	return person{credential, s.faces.Stranger()}
}

func (s *suite) enrollRequest(p person, grant string) protocol.EnrollRequest {
	request, err := p.EnrollRequest(client.Enrollment{Grant: grant, Label: "laptop", Embeddings: [][]float32{p.face}})
	require.NoError(s, err)
	return request
}

func (s *suite) enroll(user string) person {
	p := s.newDevice(user, Origins[0])
	s.expect(accepted, protocol.PathEnroll, s.enrollRequest(p, s.grant(user)))
	return p
}

// enrollElsewhere enrols on a twin, and returns the row that it stored.
func (s *suite) enrollElsewhere(twin *servertest.Server) (person, protocol.Row) {
	face := s.faces.Stranger()
	p := person{twin.Enroll(s, newUser(), [][]float32{face}), face}
	row, err := twin.Store.Get(s.Context(), p.ID())
	require.NoError(s, err)
	return p, row
}

func (s *suite) importRows(rows ...protocol.Row) protocol.ImportResponse {
	reply, err := s.admin().Import(s.Context(), protocol.ImportRequest{Rows: rows})
	require.NoError(s, err)
	return reply
}

// enrollWith gives the backend a credential that has a history.
func (s *suite) enrollWith(history protocol.Attempts) person {
	p, row := s.enrollElsewhere(s.twin)
	row.Attempts = history
	require.Equal(s, 1, s.importRows(row).Added)
	return p
}

func (s *suite) challenge(p person) string { return s.challengeFor(p.ID()) }

func (s *suite) challengeFor(id string) string {
	// Some backends count time in milliseconds, and give two nodes the same one.
	time.Sleep(2 * time.Millisecond)
	challenge, err := s.device().Challenge(s.Context(), id)
	require.NoError(s, err)
	return challenge
}

// challengeAt returns the challenge of a node whose clock is off by this much.
func (s *suite) challengeAt(p person, offset time.Duration) string {
	s.twinOffset.Store(int64(offset))
	defer s.twinOffset.Store(0)
	challenge, err := s.twin.Client.Challenge(s.Context(), p.ID())
	require.NoError(s, err)
	return challenge
}

func (s *suite) signed(p person, challenge string, embedding []float32) protocol.SignInRequest {
	template, err := p.Protect(embedding)
	require.NoError(s, err)
	request, err := p.SignInRequest(challenge, "nonce", template)
	require.NoError(s, err)
	return request
}

// signWith signs any bytes with the key in the person's credential file.
func (s *suite) signWith(p person, message []byte) string {
	var file struct{ Seed string }
	require.NoError(s, json.Unmarshal(p.Bytes(), &file))
	seed, err := protocol.Decode(file.Seed)
	require.NoError(s, err)
	_, signingSeed := protocol.DeriveKeys([protocol.SeedSize]byte(seed))
	return protocol.Encode(ed25519.Sign(ed25519.NewKeyFromSeed(signingSeed), message))
}

func (s *suite) genuine(p person) protocol.SignInRequest {
	return s.signed(p, s.challenge(p), s.faces.Near(p.face, 0.8))
}

func (s *suite) guess(p person) protocol.SignInRequest {
	return s.signed(p, s.challenge(p), s.faces.Stranger())
}

func (s *suite) signIn(code protocol.Code, request protocol.SignInRequest, headers ...string) outcome {
	s.Helper()
	return s.expect(code, protocol.PathSignIn, request, headers...)
}

func (s *suite) list(user string) []protocol.CredentialInfo {
	list, err := s.admin().Credentials(s.Context(), protocol.UserRequest{User: user})
	require.NoError(s, err)
	return list.Credentials
}

// info describes the user's only credential.
func (s *suite) info(p person) protocol.CredentialInfo {
	s.Helper()
	list := s.list(p.User)
	require.Len(s, list, 1)
	return list[0]
}
