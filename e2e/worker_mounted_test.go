package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// mountedWorker runs workerd.Mounted.
type mountedWorker struct {
	*workerd.Worker
	// face is the URL under which faceveil is mounted.
	face string
}

func startMounted(tb testing.TB, script string, options workerd.Options) mountedWorker {
	options.Edit = workerd.Application(tb, script)
	worker := workerd.Start(tb, options)
	face := worker.URL + "/auth/face"
	worker.Admin, worker.Client = client.NewAdmin(face, servertest.AdminToken), client.New(face)
	return mountedWorker{worker, face}
}

type object = map[string]any

// call runs a function inside the Worker, and returns its value or its FaceveilError.
func (w mountedWorker) call(tb testing.TB, nameAndArgs ...any) (result struct {
	Value         any
	Code, Message string
},
) {
	tb.Helper()
	body, err := json.Marshal(nameAndArgs)
	require.NoError(tb, err)
	_, reply := askEdge(tb, http.MethodPost, w.URL+"/call", string(body))
	require.NoError(tb, json.Unmarshal([]byte(reply), &result), reply)
	return result
}

func (w mountedWorker) value(tb testing.TB, nameAndArgs ...any) any {
	tb.Helper()
	result := w.call(tb, nameAndArgs...)
	require.Empty(tb, result.Code, result.Message)
	return result.Value
}

func (w mountedWorker) enroll(tb testing.TB, name string) edgeUser {
	tb.Helper()
	user := edgeUser{url: w.face, name: name, face: synthetic.New(1, servertest.Policy.Dim).Stranger()}
	var err error
	user.credential, err = w.Client.Enroll(tb.Context(), client.Enrollment{Grant: w.value(tb, "grant", name).(string), Embeddings: [][]float32{user.face}})
	require.NoError(tb, err)
	return user
}

func (u edgeUser) token(tb testing.TB) string {
	tb.Helper()
	reply, err := client.New(u.url).SignIn(tb.Context(), u.credential, u.face, "nonce")
	require.NoError(tb, err)
	return reply.Token
}

func TestBackendsMountedWorker(t *testing.T) {
	secret := server.GenerateSecret()
	worker := startMounted(t, workerd.Mounted, workerd.Options{Vars: object{"FACEVEIL_SECRET": secret.Text()}})
	for _, c := range []struct {
		name string
		run  func(*testing.T, mountedWorker, server.Secret)
	}{
		{"the admin client", testMountedAdmin},
		{"no admin routes by default", testMountedAdminRoutes},
		{"bad settings", testMountedSettings},
		{"expiry and its log", testMountedExpiry},
		{"faceveil/server", testServerEntryInWorker},
	} {
		worker.value(t, "change", object{})
		t.Run(c.name, func(t *testing.T) { c.run(t, worker, secret) })
	}
}

func testMountedAdmin(t *testing.T, worker mountedWorker, secret server.Secret) {
	ada := worker.enroll(t, "ada")
	assert.Equal(t, protocol.CodeNoMatch, client.CodeOf(ada.impostor().signIn(t.Context())))
	token := ada.token(t)
	verified := worker.value(t, "verify", token, object{"nonce": "nonce", "user": "ada", "minAgeSeconds": 0}).(object)
	assert.Equal(t, worker.value(t, "credentials", "ada").([]any)[0].(object)["device"], verified["device"])
	assert.Equal(t, "enrolled_too_recently", worker.call(t, "verify", token, object{"nonce": "nonce", "minAgeSeconds": 3600}).Code)
	assert.Equal(t, "invalid_token", worker.call(t, "verify", token, object{"nonce": "other"}).Code)
	assert.Equal(t, "unknown_credential", worker.call(t, "revoke", "bob", ada.credential.ID()).Code)
	assert.EqualValues(t, 1, worker.value(t, "started"), "one instance served all of that")

	// A secret that is withdrawn stops counting at once, though the isolate stays.
	next := server.GenerateSecret().Text()
	worker.value(t, "change", object{"secret": next + "," + secret.Text(), "issuer": "bank"})
	token = ada.token(t)
	worker.value(t, "verify", token, object{"nonce": "nonce"})
	worker.value(t, "change", object{"issuer": "bank"})
	assert.Equal(t, "invalid_token", worker.call(t, "verify", token, object{"nonce": "nonce"}).Code)

	assert.Equal(t, true, worker.value(t, "revoke", "ada", ada.credential.ID()))
	assert.Equal(t, protocol.CodeRevoked, client.CodeOf(ada.signIn(t.Context())))
	worker.enroll(t, "ada")
	assert.EqualValues(t, 1, worker.value(t, "erase", "ada"))
}

func testMountedAdminRoutes(t *testing.T, worker mountedWorker, _ server.Secret) {
	status := func(url, token string) int {
		status, _ := askEdge(t, http.MethodPost, url, `{"user":"ada"}`, "Authorization", "Bearer "+token)
		return status
	}
	// The Worker's variables hold this token, under the standalone Worker's name for it.
	for _, token := range []string{servertest.AdminToken, "", "undefined"} {
		for _, path := range []string{protocol.PathGrant, protocol.PathExport, "/v1/%61dmin/grant", "/" + protocol.PathGrant} {
			assert.Equal(t, http.StatusNotFound, status(worker.face+path, token), path)
		}
	}
	for _, outside := range []string{"", "/auth/faces", "/auth"} {
		assert.Equal(t, http.StatusNotFound, status(worker.URL+outside+protocol.PathChallenge, ""), outside)
	}
	refused, _ := askEdge(t, http.MethodGet, worker.face+protocol.PathProfiles, "", "Origin", "https://other.example.com")
	assert.Equal(t, http.StatusForbidden, refused)
	refused, _ = askEdge(t, http.MethodPost, worker.face+protocol.PathSignIn, strings.Repeat(" ", protocol.MaxBody+1))
	assert.Equal(t, http.StatusRequestEntityTooLarge, refused)
	// workerd drops a connection whose body it left unread, and the next request could pick that one.
	http.DefaultClient.CloseIdleConnections()

	worker.value(t, "change", object{"adminToken": servertest.AdminToken})
	assert.Equal(t, http.StatusUnauthorized, status(worker.face+protocol.PathGrant, "another token, long enough"))
	assert.Equal(t, http.StatusOK, status(worker.face+protocol.PathGrant, servertest.AdminToken))
	worker.value(t, "grant", "ada")
}

func testMountedSettings(t *testing.T, worker mountedWorker, _ server.Secret) {
	for message, settings := range map[string]object{
		"secret is missing":                         {"secret": nil},
		"secret is not the secret of this database": {"secret": server.GenerateSecret().Text()},
		"the binding db is missing":                 {"db": "STORE"},
		"the binding rateLimiter is missing":        {"rateLimiter": nil},
		"expireDays must be a whole number":         {"expireDays": -1},
		"origin, adminToken or policy is not valid": {"adminToken": "short"},
	} {
		worker.value(t, "change", settings)
		status, body := askEdge(t, http.MethodGet, worker.face+protocol.PathProfiles, "")
		assert.Equal(t, http.StatusServiceUnavailable, status, message)
		assert.Contains(t, body, message)
		assert.Contains(t, worker.call(t, "grant", "ada").Message, message)
	}
}

func testMountedExpiry(t *testing.T, worker mountedWorker, secret server.Secret) {
	const unused = 120 // more than one invocation may log
	fresh := worker.enroll(t, "fresh")
	longAgo := servertest.Start(t, server.Config{
		Store: servertest.OpenStore(t, ":memory:"), Secrets: []server.Secret{secret}, Now: func() time.Time { return time.Now().AddDate(0, 0, -31) },
	})
	for range unused {
		longAgo.Enroll(t, "unused", [][]float32{fresh.face})
	}
	old, err := longAgo.Export(t.Context(), protocol.BatchRequest{})
	require.NoError(t, err)
	worker.value(t, "change", object{"adminToken": servertest.AdminToken})
	_, err = worker.Admin.Import(t.Context(), protocol.ImportRequest{Rows: old.Rows})
	require.NoError(t, err)
	require.True(t, worker.Cron(t))
	assert.Len(t, worker.value(t, "credentials", "unused"), unused, "nothing expires by default")

	worker.value(t, "change", object{"expireDays": 30})
	require.True(t, worker.Cron(t))
	assert.Empty(t, worker.value(t, "credentials", "unused"))
	require.NoError(t, fresh.signIn(t.Context()))
	require.Eventually(t, func() bool { return strings.Count(worker.Log(), `"event":"expire"`) == unused }, time.Minute, 10*time.Millisecond)
	assert.NotContains(t, worker.Log(), "may be cut short")
}

func testServerEntryInWorker(t *testing.T, worker mountedWorker, _ server.Secret) {
	native := servertest.Start(t, server.Config{})
	options := object{"server": native.URL, "origin": servertest.Origin, "adminToken": servertest.AdminToken}
	user := edgeUser{url: native.URL, face: synthetic.New(1, servertest.Policy.Dim).Stranger()}
	var err error
	grant := worker.value(t, "remote", options, "grant", "ada").(string)
	user.credential, err = native.Client.Enroll(t.Context(), client.Enrollment{Grant: grant, Embeddings: [][]float32{user.face}})
	require.NoError(t, err)
	assert.Equal(t, "ada", worker.value(t, "remote", options, "verify", user.token(t), object{"nonce": "nonce"}).(object)["user"])
}

func TestBackendsMountedWorkerLimitsEachAddress(t *testing.T) {
	const limit = 5
	worker := startMounted(t, workerd.Mounted, workerd.Options{RateLimit: limit})
	// Enough requests to pass the limit even if a new period starts among them.
	refusals := func(address func(int) string) (refused int) {
		for i := range 3 * limit {
			if status, _ := askEdge(t, http.MethodGet, worker.face+protocol.PathProfiles, "", "CF-Connecting-IP", address(i)); status == http.StatusTooManyRequests {
				refused++
			}
			worker.value(t, "grant", "ada") // the application's own calls are not counted
		}
		return refused
	}
	assert.Positive(t, refusals(func(int) string { return "192.0.2.1" }))
	assert.Zero(t, refusals(func(i int) string { return fmt.Sprint("203.0.113.", i) }))
}

func TestBackendsMountedWorkerNeedsItsLogRelay(t *testing.T) {
	worker := startMounted(t, strings.Replace(workerd.Mounted, "export { LogRelay }", "import {}", 1), workerd.Options{})
	status, body := askEdge(t, http.MethodGet, worker.face+protocol.PathReady, "")
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.Contains(t, body, "must export LogRelay")
	assert.Contains(t, worker.call(t, "erase", "ada").Message, "must export LogRelay")
	assert.False(t, worker.Cron(t))
}

// BenchmarkMountedSignIn takes turns between the two Workers, so that a busy machine slows both alike.
func BenchmarkMountedSignIn(b *testing.B) {
	const rounds = 5
	mounted := startMounted(b, workerd.Mounted, workerd.Options{})
	mounted.value(b, "change", object{"adminToken": servertest.AdminToken})
	workers, total := map[string]*workerd.Worker{"mounted-ms": mounted.Worker, "standalone-ms": workerd.Start(b, workerd.Options{})}, map[string]float64{}
	for round := range rounds + 1 {
		for name, worker := range workers {
			if cpu := signInCPU(b, worker, servertest.Policy.Dim); round > 0 {
				total[name] += cpu / rounds
			}
		}
	}
	for name, cpu := range total {
		b.ReportMetric(cpu, name)
	}
	b.ReportMetric(0, "ns/op")
}
