//go:build !js

package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/maintain"
	"github.com/faceveil/faceveil/server/sqlstore"
)

// policyOf reads "MODEL[/SCHEME][>RENEWTO]", after a "!" if it is for sign-in only.
func policyOf(text string) server.Policy {
	policy := servertest.Policy
	text, policy.SignInOnly = strings.CutPrefix(text, "!")
	text, policy.RenewTo, _ = strings.Cut(text, ">")
	policy.Model, policy.Scheme, _ = strings.Cut(text, "/")
	return policy
}

func policiesOf(list string) (policies []server.Policy) {
	for text := range strings.FieldsSeq(list) {
		policies = append(policies, policyOf(text))
	}
	return policies
}

// upgrade enrols under one policy, and returns a node that serves others on the same store.
func upgrade(t *testing.T, config server.Config, from, to string) (*servertest.Server, *client.Credential) {
	config.Store, config.Policies = servertest.OpenStore(t, sqlstore.Memory), policiesOf(from)
	before := servertest.Start(t, config)
	config = before.Config
	config.Policies = policiesOf(to)
	return servertest.Start(t, config), before.Enroll(t, "user", [][]float32{face})
}

func offerTo(t *testing.T, node *servertest.Server, credential *client.Credential) *protocol.Renewal {
	reply, err := node.Client.SignIn(t.Context(), credential, face, "")
	require.NoError(t, err)
	return reply.Renewal
}

func renewTo(t *testing.T, node *servertest.Server, old *client.Credential, offer *protocol.Renewal, model string) (*client.Credential, error) {
	return node.Client.Renew(t.Context(), old, client.Renewal{Offer: offer, Model: model, Embeddings: [][]float32{face}})
}

func liveIDs(t *testing.T, node *servertest.Server) (ids []string) {
	list, err := node.Credentials(t.Context(), protocol.UserRequest{User: "user"})
	require.NoError(t, err)
	for _, credential := range list.Credentials {
		ids = append(ids, credential.ID)
	}
	return ids
}

func TestWhichRenewalsAreOffered(t *testing.T) {
	const own = "a/sign:k=4096"
	for _, c := range []struct {
		served  string
		wornOut bool
		want    string
	}{
		{served: own + " a b"},
		{served: "b " + own},
		{served: own + ">b"},
		{served: "!b " + own + ">b"},
		{served: "!a " + own},
		{served: "a/sign:k=16384 " + own},
		{served: "a " + own, want: "a"},
		{served: "!" + own + " a", want: "a"},
		{served: own + ">b b", want: "b"},
		{served: "b/sign:k=16384 b/sign:k=4096 b " + own + ">b", want: "b/sign:k=4096 b"},
		{served: "!" + own, wornOut: true, want: own},
		{served: "a b " + own + ">b", wornOut: true, want: "b a " + own},
	} {
		node, credential := upgrade(t, server.Config{}, own, c.served)
		if c.wornOut {
			node.WearOut(t, credential.ID())
		}
		var got, want []string
		for _, policy := range policiesOf(c.want) {
			profile, _, err := policy.Resolve()
			require.NoError(t, err)
			want = append(want, profile.String())
		}
		if offer := offerTo(t, node, credential); offer != nil {
			for _, profile := range offer.Profiles {
				got = append(got, profile.Profile)
			}
			next, err := renewTo(t, node, credential, offer, offer.Profiles[0].Model)
			require.NoError(t, err)
			assert.Equal(t, got[0], next.Profile)
			assert.Nil(t, offerTo(t, node, next), c.served)
		}
		assert.Equal(t, want, got, c.served)
	}
}

func TestRenewalsMayNotGoRound(t *testing.T) {
	config := server.Config{Origins: []string{servertest.Origin}, Policies: policiesOf("a>b b>c c>d")}
	require.NoError(t, config.Check())
	for _, circle := range []string{"a>a", "a>b b>a", "c>a b>c a>b"} {
		config.Policies = policiesOf(circle)
		assert.ErrorContains(t, config.Check(), "renewTo leads back", circle)
	}
}

func TestARenewalTakesOnlyAnOfferedProfile(t *testing.T) {
	node, old := upgrade(t, server.Config{}, "a", "b c a>b")
	offer := offerTo(t, node, old)
	_, err := renewTo(t, node, old, offer, "")
	require.ErrorIs(t, err, client.ErrNoRenewal, "the samples are of the old model")
	for _, model := range []string{"a", "c"} {
		offer.Profiles[0].Profile = model + "/512/sign:k=8192,proj=hadamard"
		_, err = renewTo(t, node, old, offer, model)
		assert.Equal(t, protocol.CodeUnknownProfile, client.CodeOf(err))
	}
	offer.Profiles[0].Profile = "b/512/sign:k=65536"
	_, err = renewTo(t, node, old, offer, "b")
	assert.ErrorIs(t, err, client.ErrNoRenewal, "a device takes no other scheme")
}

func TestTheOlderBuiltinModelTakesNoEnrollment(t *testing.T) {
	embeddings := [][]float32{synthetic.New(1, 128).Stranger()}
	before := servertest.Start(t, server.Config{Policies: servertest.Builtin(t, "face-api")})
	newGrant := func() string {
		reply, err := before.Grant(t.Context(), protocol.GrantRequest{User: "user"})
		require.NoError(t, err)
		return reply.Grant
	}
	spent := client.Enrollment{Grant: newGrant(), Embeddings: embeddings}
	old, err := before.Client.Enroll(t.Context(), spent)
	require.NoError(t, err)
	config := before.Config
	config.Policies, err = server.BuiltinPolicies()
	require.NoError(t, err)
	node := servertest.Start(t, config)

	models, err := node.Client.Models(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"sface"}, models)
	for model, message := range map[string]string{"": "name the model", "face-api": "for sign-in only"} {
		_, err = node.Client.Enroll(t.Context(), client.Enrollment{Grant: newGrant(), Model: model, Embeddings: embeddings})
		require.ErrorContains(t, err, message)
	}
	device, err := client.NewCredential(old.Account)
	require.NoError(t, err)
	assert.Equal(t, protocol.CodeUnknownProfile.Status(), sendEnrollment(t.Context(), t, node, device, client.Enrollment{Grant: newGrant(), Embeddings: embeddings}))
	assert.Equal(t, http.StatusOK, sendEnrollment(t.Context(), t, node, old, spent), "a repeat still confirms")

	reply, err := node.Client.SignIn(t.Context(), old, embeddings[0], "")
	require.NoError(t, err)
	next, err := node.Client.Renew(t.Context(), old, client.Renewal{Offer: reply.Renewal, Model: "sface", Embeddings: embeddings})
	require.NoError(t, err)
	assert.Equal(t, []string{next.ID()}, liveIDs(t, node))
}

// watchedStore calls before ahead of each query on credentials, and fails the query with its error.
type watchedStore struct {
	server.Store
	before func(query string) error
}

func (s watchedStore) Get(ctx context.Context, id string) (protocol.Row, error) {
	if err := s.before("Get"); err != nil {
		return protocol.Row{}, err
	}
	return s.Store.Get(ctx, id)
}

func (s watchedStore) OfUser(ctx context.Context, user string) ([]protocol.Row, error) {
	if err := s.before("OfUser"); err != nil {
		return nil, err
	}
	return s.Store.OfUser(ctx, user)
}

func (s watchedStore) Insert(ctx context.Context, rows ...protocol.Row) (int, error) {
	if err := s.before("Insert"); err != nil {
		return 0, err
	}
	return s.Store.Insert(ctx, rows...)
}

func (s watchedStore) Destroy(ctx context.Context, ids []string, activeBefore int64) ([]protocol.Row, error) {
	if err := s.before("Destroy"); err != nil {
		return nil, err
	}
	return s.Store.Destroy(ctx, ids, activeBefore)
}

func watch(t *testing.T, node *servertest.Server, before func(query string) error) *servertest.Server {
	config := node.Config
	config.Store, config.Log = watchedStore{node.Store, before}, slog.New(slog.DiscardHandler)
	return servertest.Start(t, config)
}

func TestOnlyTheFirstSignInAfterARenewalCostsAQuery(t *testing.T) {
	node, old := upgrade(t, server.Config{}, "a", "b a>b")
	var queries []string
	watched := watch(t, node, func(query string) error { queries = append(queries, query); return nil })
	_, err := watched.Client.Models(t.Context())
	require.NoError(t, err)
	next, err := renewTo(t, node, old, offerTo(t, watched, old), "b")
	require.NoError(t, err)
	offerTo(t, watched, next)
	offerTo(t, watched, next)
	assert.Equal(t, []string{"Get", "Get", "OfUser", "Get"}, queries)
}

// The renewal has read the old credential. Its insert comes before each query of the revocation in turn, or after
// them all, and then it either goes on or crashes.
func TestNoRenewalOutlivesARevocation(t *testing.T) {
	for name, end := range map[string]func(*servertest.Server, string) (protocol.Destroyed, error){
		"revoke": func(node *servertest.Server, id string) (protocol.Destroyed, error) {
			return node.Revoke(t.Context(), protocol.RevokeRequest{User: "user", Credential: id})
		},
		"erase": func(node *servertest.Server, _ string) (protocol.Destroyed, error) {
			return node.Erase(t.Context(), protocol.UserRequest{User: "user"})
		},
	} {
		for step := range 6 {
			for _, crash := range []error{nil, errors.New("crashed")} {
				t.Run(fmt.Sprint(name, "/", step, "/", crash), func(t *testing.T) {
					node, old := upgrade(t, server.Config{}, "a", "b a>b")
					paused, resume, done := make(chan struct{}, 10), make(chan struct{}), make(chan struct{})
					renewing := watch(t, node, func(query string) error {
						if query == "Insert" {
							paused <- struct{}{}
							<-resume
						}
						return map[string]error{"Destroy": crash}[query]
					})
					offer := offerTo(t, node, old)
					go func() {
						defer close(done)
						_, _ = renewTo(t, renewing, old, offer, "b") // it may win or lose
					}()
					<-paused
					finish, queries := sync.OnceFunc(func() { close(resume); <-done }), 0
					_, err := end(watch(t, node, func(string) error {
						if queries++; queries > step {
							finish()
						}
						return nil
					}), old.ID())
					finish()
					require.NoError(t, err)
					assert.Empty(t, liveIDs(t, node))
				})
			}
		}
	}
}

func TestTheFirstIDEndsALongLine(t *testing.T) {
	node, first := upgrade(t, server.Config{}, "a", "a>b b>c c>d d")
	current := first
	for _, model := range []string{"b", "c", "d"} {
		next, err := renewTo(t, node, current, offerTo(t, node, current), model)
		require.NoError(t, err)
		current = next
	}
	reply, err := node.Revoke(t.Context(), protocol.RevokeRequest{User: "user", Credential: first.ID()})
	require.NoError(t, err)
	assert.Equal(t, 1, reply.Destroyed)
	assert.Equal(t, protocol.CodeRevoked, signIn(t, node, current, face).Code)
}

func TestARenewalIsLoggedAndRestored(t *testing.T) {
	var clock clock
	var log, backup bytes.Buffer
	node, old := upgrade(t, server.Config{Now: clock.now, Audit: slog.New(slog.NewJSONHandler(&log, nil))}, "a", "b a>b")
	_, err := maintain.Job{Records: node, Batch: 10}.Export(t.Context(), &backup)
	require.NoError(t, err)
	clock.advance(time.Hour)
	offer := offerTo(t, node, old)
	log.Reset()
	next, err := renewTo(t, node, old, offer, "b")
	require.NoError(t, err)

	type record struct{ Event, Credential, User, Replaces, Profile string }
	var records []record
	for line := range bytes.Lines(log.Bytes()) {
		records = append(records, record{})
		require.NoError(t, json.Unmarshal(line, &records[len(records)-1]))
	}
	assert.Equal(t, []record{{"renew", next.ID(), "user", old.ID(), next.Profile}, {Event: "revoke", Credential: old.ID()}}, records)
	expired, err := node.Expire(t.Context(), time.Minute)
	require.NoError(t, err)
	assert.Zero(t, expired, "the new row counts as used")

	restored := servertest.Start(t, server.Config{Secrets: node.Config.Secrets, Policies: node.Config.Policies, Now: clock.now})
	job := maintain.Job{Records: restored, Batch: 10}
	_, err = job.Import(t.Context(), &backup)
	require.NoError(t, err)
	require.Equal(t, []string{old.ID()}, liveIDs(t, restored))
	_, err = job.Restore(t.Context(), &log)
	require.NoError(t, err)
	assert.Empty(t, liveIDs(t, restored))
}
