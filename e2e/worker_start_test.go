package e2e

import (
	"encoding/hex"
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

var record = flag.Bool("record", false, "make TestRecordRehearsal write the requests that the Worker plays at its top level")

const rehearsalToken = "token-of-the-rehearsal-alone"

// recording is the file that wasm/worker/loader/rehearsal.ts plays.
type recording struct {
	Variables map[string]any `json:"variables"`
	Steps     []playedStep   `json:"steps"`
}

type playedStep struct {
	Seconds int64             `json:"seconds"`
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
	Results []string          `json:"results"`
	Status  int               `json:"status"`
}

func recordingPath(tb testing.TB) string {
	return filepath.Join(webtest.Root(tb), "wasm", "worker", "loader", "recording.json")
}

// seenStep is a request that wasm/worker/testdata/record.ts has seen.
type seenStep struct {
	Seconds            int64
	Method, Path, Body string
	Status             int
	Queries            []struct {
		Text   string `json:"text"`
		Args   []any  `json:"args"`
		Result string `json:"result"`
	}
}

func askEdgeFor[Reply any](tb testing.TB, url string) (reply Reply) {
	tb.Helper()
	_, body := askEdge(tb, http.MethodGet, url, "")
	require.NoError(tb, json.Unmarshal([]byte(body), &reply), body)
	return reply
}

func TestRecordRehearsal(t *testing.T) {
	if !*record {
		t.Skip("it runs with -record")
	}
	// The recording is public, so its secret is one that nobody would take for a real one.
	played := recording{Variables: object{
		"FACEVEIL_SECRET": strings.Repeat("0123456789abcdef", 4), "FACEVEIL_ADMIN_TOKEN": servertest.AdminToken,
		"FACEVEIL_ORIGIN": servertest.Origin, "FACEVEIL_POLICY": "sface", "FACEVEIL_EXPIRE_DAYS": 0,
	}}
	ctx, worker := t.Context(), workerd.Start(t, workerd.Options{Entry: "record.ts", Vars: played.Variables})
	for _, path := range []string{protocol.PathReady, protocol.PathKeys, protocol.PathProfiles} {
		askEdge(t, http.MethodGet, worker.URL+path, "")
	}
	policy := servertest.Builtin(t, "sface")[0]
	user := newEdgeUser(t, worker, 1, policy.Dim)
	require.NoError(t, user.signIn(ctx))
	require.Equal(t, protocol.CodeNoMatch, client.CodeOf(user.impostor().signIn(ctx)))
	_, err := worker.Admin.Credentials(ctx, protocol.UserRequest{User: user.name})
	require.NoError(t, err)
	require.NoError(t, user.revoke(ctx))

	delete(played.Variables, "FACEVEIL_POLICY") // the defaults take more code to read
	played.Variables["FACEVEIL_ADMIN_TOKEN"] = rehearsalToken
	for _, seen := range askEdgeFor[[]seenStep](t, worker.URL+"/steps") {
		step := playedStep{
			Seconds: seen.Seconds, Method: seen.Method, URL: "https://faceveil.invalid" + seen.Path, Body: seen.Body, Results: []string{}, Status: seen.Status,
			Headers: map[string]string{"authorization": "Bearer " + rehearsalToken, "origin": servertest.Origin, "cf-connecting-ip": "192.0.2.1"},
		}
		for _, query := range seen.Queries {
			step.Results = append(step.Results, query.Result)
		}
		played.Steps = append(played.Steps, step)
	}
	text, err := json.MarshalIndent(played, "", "  ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(recordingPath(t), text, 0o644))
	webtest.Run(t, filepath.Join(webtest.Root(t), "web"), "npx", "--no", "--", "prettier", "--config", ".prettierrc.json", "--write", recordingPath(t))
}

// startReport is what wasm/worker/testdata/start.ts has seen.
type startReport struct {
	Statuses, StatusesInARequest []int
	Instances                    []struct{ AtTopLevel, InRequests []string }
	Secure, Marks                []string
}

// The two isolates have the same settings and get the same requests. One has the clock of Cloudflare's top level.
func TestBackendsWorkerRehearsesAndServesWithFreshRandomness(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(recordingPath(t))
	require.NoError(t, err)
	var played recording
	require.NoError(t, json.Unmarshal(text, &played))
	var statuses []int
	for _, step := range played.Steps {
		statuses = append(statuses, step.Status)
	}

	secret := server.GenerateSecret()
	vars, drawn := object{"FACEVEIL_SECRET": secret.Text()}, map[string]bool{}
	isNew := func(what, value string) {
		assert.False(t, drawn[what+value], "%s repeats", what)
		drawn[what+value] = true
	}
	for _, wrangler := range []bool{false, true} {
		worker := workerd.Start(t, workerd.Options{Entry: "start.ts", Vars: vars, Wrangler: wrangler})
		status, _ := askEdge(t, http.MethodPost, worker.URL+protocol.PathGrant, `{"user": "ada"}`, "Authorization", "Bearer "+rehearsalToken)
		assert.Equal(t, http.StatusUnauthorized, status, "the rehearsal's settings are gone")
		keys := askEdgeFor[protocol.KeySet](t, worker.URL+protocol.PathKeys).Keys
		require.Len(t, keys, 1)
		assert.Equal(t, secret.ID(), keys[0].ID)

		began := time.Now()
		token := newEdgeUser(t, worker, 1, servertest.Policy.Dim).token(t)
		exported, err := worker.Admin.Export(t.Context(), protocol.BatchRequest{})
		require.NoError(t, err)
		require.Len(t, exported.Rows, 1)
		row := exported.Rows[0]
		assert.WithinRange(t, time.UnixMicro(row.Created), began.Add(-time.Second), time.Now(), "the clock is the real one")
		nonce := hex.EncodeToString(row.Record[1:13])
		isNew("a grant's id", row.Grant)
		isNew("a record's nonce", nonce)
		isNew("a token's id", tokenID(t, token))

		askEdge(t, http.MethodGet, worker.URL+protocol.PathProfiles, "", "Origin", "mark-of-the-page", "mark-of-the-name", "1")
		report := askEdgeFor[startReport](t, worker.URL+"/start")
		assert.Equal(t, statuses, report.Statuses, "go test ./e2e -run TestRecordRehearsal -record brings the recording up to date")
		assert.Equal(t, []string{"mark-of-the-page"}, slices.Compact(report.Marks), "no header's name that a stranger chose reaches Go's maps")
		assert.Empty(t, report.StatusesInARequest)
		require.Len(t, report.Instances, 2, "each rehearsal has one, and no request has started another")
		serving := report.Instances[0]
		assert.Len(t, serving.AtTopLevel[0], 64)
		isNew("the runtime's seed", serving.AtTopLevel[0])
		assert.Equal(t, report.Secure, serving.InRequests, "each draw in a request is WebCrypto's")
		assert.Subset(t, report.Secure, []string{row.Grant, nonce})
		worker.Stop()
	}
}

func tokenID(t *testing.T, token string) string {
	payload, err := protocol.Decode(strings.Split(token, ".")[1])
	require.NoError(t, err)
	var claims struct{ JTI string }
	require.NoError(t, json.Unmarshal(payload, &claims))
	require.NotEmpty(t, claims.JTI)
	return claims.JTI
}
