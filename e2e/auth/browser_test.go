package auth_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
)

// A browser is a jar of cookies.
type browser struct {
	t    testing.TB
	app  *app
	http *http.Client
	// bearer, if set, is a session token to send in place of a cookie.
	bearer string
	// origin, if set, is that of a page other than the application's.
	origin string
}

func (a *app) newBrowser(t testing.TB) *browser {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &browser{t: t, app: a, http: &http.Client{Jar: jar, CheckRedirect: stay}}
}

// A reply has the fields of every route.
type reply struct {
	status int
	header http.Header
	body   []byte

	Code, Message, Grant, Nonce, Token, URL string
	Count, Resets                           int
	User                                    struct{ ID, Name string }
}

// send takes a URL, a path under /test/ or one of Better Auth's routes. With no body, it is a GET.
func (b *browser) send(target string, body object) (r reply) {
	if strings.HasPrefix(target, "/test/") {
		target = b.app.origin + target
	} else if strings.HasPrefix(target, "/") {
		target = b.app.origin + "/api/auth" + target
	}
	method, content := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		content, _ = json.Marshal(body) // only strings, numbers and times
	}
	request, err := http.NewRequestWithContext(b.t.Context(), method, target, bytes.NewReader(content))
	require.NoError(b.t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Origin": {cmp.Or(b.origin, b.app.origin)}}
	if b.bearer != "" {
		request.Header.Set("Authorization", "Bearer "+b.bearer)
	}
	response, err := b.http.Do(request)
	require.NoError(b.t, err)
	defer response.Body.Close()
	r.status, r.header = response.StatusCode, response.Header
	r.body, err = io.ReadAll(response.Body)
	require.NoError(b.t, err)
	_ = json.Unmarshal(r.body, &r) // lists and empty bodies have no fields
	return r
}

func (b *browser) must(target string, body object) reply {
	b.t.Helper()
	r := b.send(target, body)
	require.Less(b.t, r.status, http.StatusBadRequest, "%s: %s", target, r.body)
	return r
}

// refused also checks that the reason is a sentence, since the element shows it.
func (b *browser) refused(code, target string, body object) reply {
	b.t.Helper()
	r := b.send(target, body)
	assert.GreaterOrEqual(b.t, r.status, http.StatusBadRequest)
	assert.Equal(b.t, code, r.Code, "%s: %s", target, r.body)
	assert.Regexp(b.t, `^[A-Z][\w ,.’-]+\.$`, r.Message)
	return r
}

// who is the id of the session's user, if there is one.
func (b *browser) who() string { return b.must("/get-session", nil).User.ID }

// A face is one person enrolled on one device.
type face struct {
	*client.Credential
	sample []float32
}

// enroll makes a face that was enrolled so long ago.
func (b *browser) enroll(ago time.Duration) face {
	b.t.Helper()
	b.app.behind.Store(int64(ago))
	defer b.app.behind.Store(0)
	sample := b.app.people.Stranger()
	credential, err := b.app.api.Client.Enroll(b.t.Context(), client.Enrollment{
		Grant: b.must("/face/grant", object{}).Grant, Embeddings: [][]float32{sample},
	})
	require.NoError(b.t, err)
	return face{credential, sample}
}

// proof is what the element gives onToken.
func (b *browser) proof(f face, nonce string) object {
	b.t.Helper()
	signedIn, err := b.app.api.Client.SignIn(b.t.Context(), f.Credential, f.sample, nonce)
	require.NoError(b.t, err)
	return object{"token": signedIn.Token, "nonce": nonce}
}

func (b *browser) signInProof(f face) object {
	b.t.Helper()
	return b.proof(f, b.must("/face/begin-sign-in", object{}).Nonce)
}

func (b *browser) confirmation(f face, action string) object {
	b.t.Helper()
	return with(b.proof(f, b.must("/face/begin-confirmation", object{"action": action}).Nonce), action)
}

func with(proof object, action string) object {
	return object{"token": proof["token"], "nonce": proof["nonce"], "action": action}
}

func (a *app) signInByFace(t testing.TB, f face) *browser {
	t.Helper()
	b := a.newBrowser(t)
	b.must("/sign-in/face", b.signInProof(f))
	return b
}
