//go:build !js

package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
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

// hangUpStore ends a request's context as soon as its row is stored, and destroys nothing for one that has ended.
type hangUpStore struct {
	server.Store
	hangUp func()
}

func (s hangUpStore) Enroll(ctx context.Context, row protocol.Row, lastErasure int64) (bool, error) {
	defer s.hangUp()
	return s.Store.Enroll(ctx, row, lastErasure)
}

func (s hangUpStore) Destroy(ctx context.Context, ids []string, activeBefore int64) ([]protocol.Row, error) {
	if err := ctx.Err(); err != nil {
		return nil, err // SQLite's writer does this only sometimes
	}
	return s.Store.Destroy(ctx, ids, activeBefore)
}

func TestADeviceThatHangsUpStopsNoDestruction(t *testing.T) {
	node := servertest.Start(t, server.Config{Store: servertest.OpenStore(t, sqlstore.Memory)})
	earlier := node.Enroll(t, "user", [][]float32{face})
	device, err := client.NewCredential(earlier.Account)
	require.NoError(t, err)

	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	config := node.Config
	config.Store = hangUpStore{node.Store, hangUp}
	enrollment := client.Enrollment{Grant: node.NewGrant(t, "user"), Embeddings: [][]float32{face}, Replaces: earlier.ID()}
	sendEnrollment(ctx, t, servertest.Start(t, config), device, enrollment)
	assert.Equal(t, []string{device.ID()}, liveIDs(t, node))
}

func sendEnrollment(ctx context.Context, t *testing.T, node http.Handler, device *client.Credential, enrollment client.Enrollment) (status int) {
	request, err := device.EnrollRequest(enrollment)
	require.NoError(t, err)
	return post(ctx, t, node, protocol.PathEnroll, request)
}

func post(ctx context.Context, t *testing.T, node http.Handler, path string, request any) (status int) {
	body, err := json.Marshal(request)
	require.NoError(t, err)
	reply := httptest.NewRecorder()
	node.ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodPost, path, bytes.NewReader(body)))
	return reply.Code
}

func TestAnExpiredGrantConfirmsButRevokesNothing(t *testing.T) {
	var clock clock
	node := servertest.Start(t, server.Config{Store: servertest.OpenStore(t, sqlstore.Memory), Now: clock.now})
	grant, err := node.Grant(t.Context(), protocol.GrantRequest{User: "user"})
	require.NoError(t, err)
	enrollment := client.Enrollment{Grant: grant.Grant, Embeddings: [][]float32{face}}
	first, err := node.Client.Enroll(t.Context(), enrollment)
	require.NoError(t, err)

	clock.advance(time.Hour)
	second := node.Enroll(t, "user", enrollment.Embeddings)
	enrollment.Replaces = second.ID()
	assert.Equal(t, http.StatusOK, sendEnrollment(t.Context(), t, node, first, enrollment))
	assert.Zero(t, signIn(t, node, second, face))
}

func TestAGrantFromAFastClockDoesNotLast(t *testing.T) {
	var clock clock
	node := servertest.Start(t, server.Config{Store: servertest.OpenStore(t, sqlstore.Memory), Now: clock.now})
	clock.advance(year)
	grant := node.NewGrant(t, "user")
	clock.advance(time.Hour - year)
	_, err := node.Client.Enroll(t.Context(), client.Enrollment{Grant: grant, Embeddings: [][]float32{face}})
	assert.Equal(t, protocol.CodeGrantExpired, client.CodeOf(err))
}
