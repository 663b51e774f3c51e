//go:build !js

package server_test

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/sqlstore"
)

// owner signs in five times a day, and tries again after each of the 8% of samples that are rejected.
type owner struct {
	clock      clock
	node       *servertest.Server
	credential *client.Credential
	random     *rand.Rand
}

func newOwner(t *testing.T) *owner {
	o := &owner{random: rand.New(rand.NewPCG(1, 1))}
	o.node = servertest.Start(t, server.Config{Store: servertest.OpenStore(t, sqlstore.Memory), Now: o.clock.now})
	o.credential = o.node.Enroll(t, "user", [][]float32{face})
	return o
}

func (o *owner) visit(t *testing.T) (rejections int, last protocol.Code) {
	o.clock.advance(day / 5)
	for ; o.random.Float64() < 0.08; rejections++ {
		signIn(t, o.node, o.credential, stranger)
		o.clock.advance(20 * time.Second)
	}
	return rejections, signIn(t, o.node, o.credential, face).Code
}

func TestAnHonestUserGathersNoFailures(t *testing.T) {
	o, total := newOwner(t), 0
	for range 5 * 365 {
		rejections, code := o.visit(t)
		require.Empty(t, code)
		total += rejections
	}
	require.Greater(t, total, protocol.MaxLifetimeFailures)
	row, err := o.node.Store.Get(t.Context(), o.credential.ID())
	require.NoError(t, err)
	assert.Zero(t, row.LifetimeFailures)
}

func TestGuessesBetweenTheOwnersSignInsAllCount(t *testing.T) {
	o, guesses := newOwner(t), 0
	for code := protocol.Code(""); code != protocol.CodeDisabled; {
		require.Less(t, guesses, protocol.MaxLifetimeFailures)
		o.clock.advance(time.Second)
		signIn(t, o.node, o.credential, stranger)
		guesses++
		_, code = o.visit(t)
	}
}

func TestOnlyFourGuessesJustBeforeTheOwnerAreForgiven(t *testing.T) {
	for _, c := range []struct {
		guesses, counted int
		lead             time.Duration
	}{{4, 0, 179 * time.Second}, {4, 4, 181 * time.Second}, {5, 5, time.Minute}} {
		o := newOwner(t)
		for range c.guesses {
			o.clock.advance(time.Millisecond)
			signIn(t, o.node, o.credential, stranger)
		}
		o.clock.advance(c.lead)
		require.Zero(t, signIn(t, o.node, o.credential, face))
		row, err := o.node.Store.Get(t.Context(), o.credential.ID())
		require.NoError(t, err)
		assert.Equal(t, c.counted, row.LifetimeFailures, c)
	}
}

// forgetfulStore counts each attempt, and loses its answer.
type forgetfulStore struct{ server.Store }

func (s forgetfulStore) Count(ctx context.Context, attempt server.Attempt) (protocol.Attempts, bool, error) {
	_, _, err := s.Store.Count(ctx, attempt)
	return protocol.Attempts{}, false, cmp.Or(err, io.ErrUnexpectedEOF)
}

func TestALostAnswerHidesNoDisabling(t *testing.T) {
	var clock clock
	var audit bytes.Buffer
	node := servertest.Start(t, server.Config{
		Store: forgetfulStore{servertest.OpenStore(t, sqlstore.Memory)}, Now: clock.now,
		Log: slog.New(slog.DiscardHandler), Audit: slog.New(slog.NewTextHandler(&audit, nil)),
	})
	credential := node.Enroll(t, "user", [][]float32{face})
	for range protocol.MaxFailuresInARow {
		assert.NotContains(t, audit.String(), "disable")
		clock.advance(day)
		require.Equal(t, protocol.CodeUnavailable, signIn(t, node, credential, stranger).Code)
	}
	assert.Contains(t, audit.String(), "disable")
}

func signedAttempt(t *testing.T, node *servertest.Server, credential *client.Credential, embedding []float32) protocol.SignInRequest {
	challenge, err := node.Client.Challenge(t.Context(), credential.ID())
	require.NoError(t, err)
	template, err := credential.Protect(embedding)
	require.NoError(t, err)
	request, err := credential.SignInRequest(challenge, "", template)
	require.NoError(t, err)
	return request
}

func TestACorrectedClockLocksNobodyOutAndAllowsNoReplay(t *testing.T) {
	for _, jump := range []time.Duration{30 * time.Second, time.Hour, year} {
		o := newOwner(t)
		replay := func(request protocol.SignInRequest) int {
			return post(t.Context(), t, o.node, protocol.PathSignIn, request)
		}
		o.clock.advance(jump)
		passed := signedAttempt(t, o.node, o.credential, face)
		require.Equal(t, http.StatusOK, replay(passed))
		for range protocol.FailuresBeforeWait {
			signIn(t, o.node, o.credential, stranger)
		}
		o.clock.advance(time.Second)
		duringTheWait := signedAttempt(t, o.node, o.credential, face)
		require.Equal(t, protocol.CodeWait.Status(), replay(duringTheWait))

		o.clock.advance(-jump)
		for range 2 {
			assert.Zero(t, signIn(t, o.node, o.credential, face), jump)
		}
		o.clock.advance(jump) // the recorded challenges are fresh again
		assert.Equal(t, protocol.CodeChallengeUsed.Status(), replay(passed), jump)
		assert.Equal(t, protocol.CodeChallengeUsed.Status(), replay(duringTheWait), jump)
		assert.Zero(t, signIn(t, o.node, o.credential, face), jump)
	}
}
