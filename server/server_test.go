//go:build !js

package server_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/sqlstore"
)

var (
	face     = synthetic.New(1, servertest.Policy.Dim).Stranger()
	stranger = synthetic.New(2, servertest.Policy.Dim).Stranger()
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

// clock stands still until it is moved.
type clock struct{ elapsed atomic.Int64 }

func (c *clock) now() time.Time          { return time.Unix(1_800_000_000, c.elapsed.Load()) }
func (c *clock) advance(d time.Duration) { c.elapsed.Add(int64(d)) }

// signIn returns the zero Error for a success.
func signIn(t *testing.T, node *servertest.Server, credential *client.Credential, embedding []float32) protocol.Error {
	t.Helper()
	_, err := node.Client.SignIn(t.Context(), credential, embedding, "")
	if err == nil {
		return protocol.Error{}
	}
	var refusal *protocol.Error
	require.ErrorAs(t, err, &refusal)
	return *refusal
}

func TestTenFailuresTakeFifteenAndAHalfMinutes(t *testing.T) {
	var clock clock
	node := servertest.Start(t, server.Config{Now: clock.now})
	credential := node.Enroll(t, "user", [][]float32{face})
	for i, wait := range []int{0, 0, 0, 0, 30, 60, 120, 240, 480} {
		clock.advance(time.Second)
		refusal := signIn(t, node, credential, stranger)
		require.Equal(t, protocol.CodeNoMatch, refusal.Code)
		require.Equal(t, []int{wait, 9 - i}, []int{refusal.RetryAfter, refusal.AttemptsLeft})
		if wait > 0 {
			clock.advance(time.Duration(wait-1) * time.Second)
			refusal = signIn(t, node, credential, face)
			require.Equal(t, protocol.CodeWait, refusal.Code)
			require.Equal(t, 1, refusal.RetryAfter)
		}
	}
	clock.advance(time.Second)
	assert.Equal(t, protocol.CodeDisabled, signIn(t, node, credential, stranger).Code)
	clock.advance(year)
	assert.Equal(t, protocol.CodeDisabled, signIn(t, node, credential, face).Code)
}

// staleStore shows each request the row as it was at enrolment, as if all of them had read it at once.
type staleStore struct {
	server.Store
	reads  atomic.Int64
	counts atomic.Int64
}

func (s *staleStore) Get(ctx context.Context, id string) (protocol.Row, error) {
	row, err := s.Store.Get(ctx, id)
	if s.reads.Add(1) == 1 {
		row.Attempts = protocol.Attempts{}
	}
	return row, err
}

func (s *staleStore) Count(ctx context.Context, attempt server.Attempt) (protocol.Attempts, bool, error) {
	s.counts.Add(1)
	return s.Store.Count(ctx, attempt)
}

func TestALostRaceHidesTheMatch(t *testing.T) {
	var clock clock
	store := &staleStore{Store: servertest.OpenStore(t, sqlstore.Memory)}
	node := servertest.Start(t, server.Config{Store: store, Now: clock.now})
	credential := node.Enroll(t, "user", [][]float32{face})
	for range protocol.FailuresBeforeWait {
		signIn(t, node, credential, stranger)
	}
	var refusals []protocol.Error
	for _, embedding := range [][]float32{face, stranger} {
		store.reads.Store(0)
		store.counts.Store(0)
		refusals = append(refusals, signIn(t, node, credential, embedding))
		assert.Equal(t, []int64{2, 1}, []int64{store.reads.Load(), store.counts.Load()}, "both do the same work")
	}
	assert.Equal(t, protocol.CodeWait, refusals[0].Code)
	assert.Equal(t, refusals[0], refusals[1])
}

func TestARecordCopiedInTheDatabaseDoesNotOpen(t *testing.T) {
	path := filepath.Join(t.TempDir(), "faceveil.db")
	node := servertest.Start(t, server.Config{Store: servertest.OpenStore(t, path), Log: slog.New(slog.DiscardHandler)})
	victim, thief := node.Enroll(t, "victim", [][]float32{face}), node.Enroll(t, "thief", [][]float32{stranger})
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer db.Close()

	_, err = db.Exec("UPDATE faceveil_credentials SET (record, public_key) = (SELECT record, public_key FROM faceveil_credentials WHERE id = ?) WHERE id = ?", thief.ID(), victim.ID())
	require.NoError(t, err)
	assert.Equal(t, protocol.CodeBadSignature, signIn(t, node, victim, face).Code)
	_, err = db.Exec("UPDATE faceveil_credentials SET user_id = 'victim' WHERE id = ?", thief.ID())
	require.NoError(t, err)
	assert.Equal(t, protocol.CodeBadRecord, signIn(t, node, thief, stranger).Code)

	first, second := node.Enroll(t, "first", [][]float32{face}), node.Enroll(t, "second", [][]float32{face})
	_, err = db.Exec("UPDATE faceveil_credentials SET record = (SELECT record FROM faceveil_credentials WHERE id = ?) WHERE id = ?", first.ID(), second.ID())
	require.NoError(t, err)
	assert.Equal(t, protocol.CodeBadRecord, signIn(t, node, second, face).Code)
}

func TestChangedSettingsApplyToExistingCredentials(t *testing.T) {
	node := servertest.Start(t, server.Config{})
	credential, sample := node.Enroll(t, "user", [][]float32{face}), synthetic.New(3, len(face)).Near(face, 0.6)
	require.Zero(t, signIn(t, node, credential, sample))

	config := node.Config
	config.Policies = []server.Policy{{Model: "test", Dim: len(face), MinCosine: 0.7}}
	assert.Equal(t, protocol.CodeNoMatch, signIn(t, servertest.Start(t, config), credential, sample).Code)
	config.Origins = []string{"https://new.example.com"}
	assert.Equal(t, protocol.CodeWrongOrigin, signIn(t, servertest.Start(t, config), credential, face).Code)
}

func TestEachServedSchemeSignsIn(t *testing.T) {
	for scheme, minScore := range map[string]float64{"cosine": 0.6, "euclidean": 0.6, "grp": 0.3, "urp": 0.15, "sign:k=131072": 0.7} {
		node := servertest.Start(t, server.Config{Policies: []server.Policy{{Model: "m", Dim: len(face), Scheme: scheme, MinScore: minScore}}})
		credential := node.Enroll(t, "user", [][]float32{face})
		assert.Zero(t, signIn(t, node, credential, synthetic.New(3, len(face)).Near(face, 0.95)), scheme)
		assert.Equal(t, protocol.CodeNoMatch, signIn(t, node, credential, stranger).Code, scheme)
	}
}

func TestExpiry(t *testing.T) {
	var clock clock
	node := servertest.Start(t, server.Config{Store: servertest.OpenStore(t, sqlstore.Memory), Now: clock.now})
	used, guessed := node.Enroll(t, "used", [][]float32{face}), node.Enroll(t, "guessed", [][]float32{face})
	for range 300 {
		node.Enroll(t, "idle", [][]float32{face})
	}
	clock.advance(20 * day)
	signIn(t, node, used, face)
	signIn(t, node, guessed, stranger)
	fresh := node.Enroll(t, "fresh", [][]float32{face})
	clock.advance(20 * day)

	_, err := node.Expire(t.Context(), 0)
	require.Error(t, err)
	expired, err := node.Expire(t.Context(), 30*day)
	require.NoError(t, err)
	assert.Equal(t, 301, expired)
	assert.Equal(t, protocol.CodeRevoked, signIn(t, node, guessed, face).Code)
	assert.Zero(t, signIn(t, node, used, face))
	assert.Zero(t, signIn(t, node, fresh, face))
}

func TestAuditTrail(t *testing.T) {
	var log bytes.Buffer
	logger := slog.New(slog.NewJSONHandler(&log, nil))
	node := servertest.Start(t, server.Config{Audit: logger, Log: logger, AdminTokens: []string{"the-first-admin-token", "the-second-admin-token"}})
	credential := node.Enroll(t, "ann\"}", [][]float32{face})
	signIn(t, node, credential, face)
	signIn(t, node, credential, stranger)
	forger := *credential
	forger.Origin = "https://other.example.com"
	require.Equal(t, protocol.CodeBadSignature, signIn(t, node, &forger, face).Code)
	_, err := client.NewAdmin(node.URL, "the-second-admin-token").Erase(t.Context(), protocol.UserRequest{User: credential.User})
	require.NoError(t, err)

	var summary []string
	for line := range strings.Lines(log.String()) {
		var record map[string]any
		require.NoError(t, json.Unmarshal([]byte(line), &record))
		for key := range record {
			assert.Contains(t, strings.Fields("time level msg event credential grant user admin origin profile consent jti failures lifetimeFailures version"), key)
		}
		text, err := json.Marshal([]any{record["event"], record["user"] == credential.User, record["admin"]})
		require.NoError(t, err)
		summary = append(summary, string(text))
	}
	assert.Equal(t, []string{`["grant",true,1]`, `["enroll",true,null]`, `["sign_in",true,null]`, `["no_match",true,null]`, `["erase",false,2]`}, summary)
}

func TestUnderAPrefix(t *testing.T) {
	node := servertest.Start(t, server.Config{})
	credential := node.Enroll(t, "user", [][]float32{face})
	for _, prefix := range []string{"/auth/face", "/auth/face/"} {
		front := httptest.NewServer(http.StripPrefix(prefix, node.Public()))
		_, err := client.New(front.URL+prefix).SignIn(t.Context(), credential, face, "")
		require.NoError(t, err)
		_, err = client.NewAdmin(front.URL+prefix, servertest.AdminToken).Secrets(t.Context())
		assert.Equal(t, protocol.CodeNotFound, client.CodeOf(err))
		front.Close()
	}
}
