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

// lateStore lets something happen just before each insert of a credential.
type lateStore struct {
	server.Store
	meanwhile func()
}

func (s *lateStore) Insert(ctx context.Context, rows ...protocol.Row) (int, error) {
	if !rows[0].Destroyed() {
		s.meanwhile()
	}
	return s.Store.Insert(ctx, rows...)
}

func TestAnEnrollmentDoesNotOutrunAnErasure(t *testing.T) {
	var clock clock
	store, user := &lateStore{Store: servertest.OpenStore(t, sqlstore.Memory)}, protocol.UserRequest{User: "user"}
	node := servertest.Start(t, server.Config{Store: store, Now: clock.now})
	store.meanwhile = func() {
		clock.advance(time.Second)
		_, err := node.Erase(t.Context(), user)
		assert.NoError(t, err)
	}
	grant, err := node.Grant(t.Context(), protocol.GrantRequest{User: user.User})
	require.NoError(t, err)
	_, err = node.Client.Enroll(t.Context(), client.Enrollment{Grant: grant.Grant, Embeddings: [][]float32{face}})
	assert.Equal(t, protocol.CodeRevoked, client.CodeOf(err))
	list, err := node.Credentials(t.Context(), user)
	require.NoError(t, err)
	assert.Empty(t, list.Credentials)
}

// hangUpStore ends a request's context as soon as its row is stored, and destroys nothing for one that has ended.
type hangUpStore struct {
	server.Store
	hangUp func()
}

func (s hangUpStore) Insert(ctx context.Context, rows ...protocol.Row) (int, error) {
	defer s.hangUp()
	return s.Store.Insert(ctx, rows...)
}

func (s hangUpStore) Destroy(ctx context.Context, ids []string, activeBefore int64) ([]protocol.Row, error) {
	if err := ctx.Err(); err != nil {
		return nil, err // SQLite's writer does this only sometimes
	}
	return s.Store.Destroy(ctx, ids, activeBefore)
}

func TestADeviceThatHangsUpStopsNoDestruction(t *testing.T) {
	for name, erased := range map[string]bool{"replacement": false, "erasure": true} {
		t.Run(name, func(t *testing.T) {
			var clock clock
			user := protocol.UserRequest{User: "user"}
			node := servertest.Start(t, server.Config{Store: servertest.OpenStore(t, sqlstore.Memory), Now: clock.now})
			earlier := node.Enroll(t, user.User, [][]float32{face})
			device, err := client.NewCredential(earlier.Account)
			require.NoError(t, err)
			grant, err := node.Grant(t.Context(), protocol.GrantRequest{User: user.User})
			require.NoError(t, err)

			ctx, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			config, want := node.Config, []string{device.ID()}
			config.Store = hangUpStore{node.Store, hangUp}
			if erased {
				want = nil
				config.Store = &lateStore{config.Store, func() {
					clock.advance(time.Second)
					_, err := node.Erase(t.Context(), user)
					assert.NoError(t, err)
				}}
			}
			enrollment := client.Enrollment{Grant: grant.Grant, Embeddings: [][]float32{face}, Replaces: earlier.ID()}
			sendEnrollment(ctx, t, servertest.Start(t, config), device, enrollment)

			list, err := node.Credentials(t.Context(), user)
			require.NoError(t, err)
			var live []string
			for _, credential := range list.Credentials {
				live = append(live, credential.ID)
			}
			assert.Equal(t, want, live)
		})
	}
}

func sendEnrollment(ctx context.Context, t *testing.T, node http.Handler, device *client.Credential, enrollment client.Enrollment) (status int) {
	request, err := device.EnrollRequest(enrollment)
	require.NoError(t, err)
	body, err := json.Marshal(request)
	require.NoError(t, err)
	reply := httptest.NewRecorder()
	node.ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodPost, protocol.PathEnroll, bytes.NewReader(body)))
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
