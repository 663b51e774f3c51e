//go:build !js

package server_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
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

func overTheLimit(*http.Request) time.Duration { return time.Second }

func TestOnlyADeviceSpendsItsAllowance(t *testing.T) {
	var drawn, wait atomic.Int64
	node := servertest.Start(t, server.Config{Throttle: overTheLimit, ThrottleDevice: func(string) time.Duration {
		drawn.Add(1)
		return time.Duration(wait.Load())
	}})
	credential := node.Enroll(t, "user", [][]float32{face})
	recorded := signedAttempt(t, node, credential, face)
	require.Equal(t, http.StatusOK, post(t.Context(), t, node, protocol.PathSignIn, recorded))
	require.EqualValues(t, 2, drawn.Load())

	forger := *credential
	forger.Origin = "https://other.example.com"
	assert.Equal(t, protocol.CodeRateLimited, signIn(t, node, &forger, face).Code)
	assert.Equal(t, protocol.CodeChallengeUsed.Status(), post(t.Context(), t, node, protocol.PathSignIn, recorded))
	enrolled, err := node.Client.IsEnrolled(t.Context(), credential) // whose challenge stays unused
	require.NoError(t, err)
	assert.True(t, enrolled)
	assert.EqualValues(t, 2, drawn.Load())

	wait.Store(int64(time.Minute))
	assert.Equal(t, 60, signIn(t, node, credential, face).RetryAfter)
	assert.Equal(t, http.StatusTooManyRequests, sendEnrollment(t.Context(), t, node, credential, client.Enrollment{Grant: node.NewGrant(t, "user"), Embeddings: [][]float32{face}}))

	config := node.Config
	config.ThrottleDevice = nil
	assert.Equal(t, protocol.CodeRateLimited, signIn(t, servertest.Start(t, config), credential, face).Code)
}

func TestAFloodHoldsFewOfTheStoresConnections(t *testing.T) {
	node := servertest.Start(t, server.Config{Throttle: overTheLimit, ThrottleDevice: func(string) time.Duration { return 0 }})
	forged := signedAttempt(t, node, node.Enroll(t, "user", [][]float32{face}), face)
	forged.Nonce = "changed"
	var reads atomic.Int64
	release := make(chan struct{})
	stalled := watch(t, node, func(string) error { reads.Add(1); <-release; return nil })
	var flood sync.WaitGroup
	for range 50 {
		flood.Go(func() {
			assert.Equal(t, http.StatusTooManyRequests, post(t.Context(), t, stalled, protocol.PathSignIn, forged))
		})
	}
	assert.Never(t, func() bool { return reads.Load() > 4 }, 200*time.Millisecond, 10*time.Millisecond)
	close(release)
	flood.Wait()
	assert.EqualValues(t, 50, reads.Load())
}

// stalledBody reports that it is being read, and then waits.
type stalledBody struct{ reading, release chan struct{} }

func (b stalledBody) Read([]byte) (int, error) {
	b.reading <- struct{}{}
	<-b.release
	return 0, io.EOF
}

func TestAFloodHoldsABoundedNumberOfBodies(t *testing.T) {
	node := servertest.Start(t, server.Config{Throttle: overTheLimit, ThrottleDevice: func(string) time.Duration { return 0 }})
	body := stalledBody{make(chan struct{}, 1), make(chan struct{})}
	send := func() int {
		reply, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, protocol.PathSignIn, body)
		request.Header.Set("Content-Type", "application/json")
		node.ServeHTTP(reply, request)
		return reply.Code
	}
	var flood sync.WaitGroup
	for range 4096 {
		flood.Go(func() { send() })
		<-body.reading
	}
	assert.Equal(t, http.StatusTooManyRequests, send())
	assert.Empty(t, body.reading, "the body is not read")
	close(body.release)
	flood.Wait()
}

type pingedStore struct {
	server.Store
	pings int
	fault error
}

func (s *pingedStore) Ping(context.Context) error {
	s.pings++
	return s.fault
}

func TestProbesAndKeysAreNeverRefusedForTheirRate(t *testing.T) {
	var clock clock
	store := &pingedStore{Store: servertest.OpenStore(t, sqlstore.Memory)}
	node := servertest.Start(t, server.Config{Store: store, Now: clock.now, Throttle: overTheLimit, Log: slog.New(slog.DiscardHandler)})
	expect := func(path string, status int) {
		for range 3 {
			reply := httptest.NewRecorder()
			node.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
			assert.Equal(t, status, reply.Code, path)
		}
	}
	expect(protocol.PathKeys, http.StatusOK)
	expect(protocol.PathReady, http.StatusOK)
	store.fault = errors.New("away")
	clock.advance(time.Second)
	expect(protocol.PathReady, http.StatusServiceUnavailable)
	assert.Equal(t, 2, store.pings)
}
