//go:build unix

package backends_test

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/conformance"
	"github.com/faceveil/faceveil/e2e/pgtest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// balancer sends each request to the next node, and drains a node before it is replaced.
type balancer struct {
	turn  atomic.Int64
	mu    sync.RWMutex
	nodes []*node
}

func (b *balancer) RoundTrip(r *http.Request) (*http.Response, error) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	r = r.Clone(r.Context())
	r.URL.Host = b.nodes[int(b.turn.Add(1))%len(b.nodes)].URL[len("http://"):]
	return http.DefaultTransport.RoundTrip(r)
}

func (b *balancer) swap(i int, next *node) (old *node) {
	b.mu.Lock()
	defer b.mu.Unlock()
	old, b.nodes[i] = b.nodes[i], next
	return old
}

func TestBackendsRollingRotationUnderLoad(t *testing.T) {
	s, db := newSite(t), pgtest.Start(t).URL
	old, next := s.secrets[0], server.GenerateSecret()
	front := &balancer{nodes: []*node{s.serve(db), s.serve(db)}}
	endpoint := client.Endpoint{URL: "http://127.0.0.1", HTTP: &http.Client{Transport: front}}
	device, admin := &client.Client{Endpoint: endpoint}, client.NewAdmin("", conformance.AdminToken)
	admin.Endpoint = endpoint

	var signIns atomic.Int64
	running, stop := context.WithCancel(t.Context())
	load, running := errgroup.WithContext(running)
	defer func() {
		stop()
		assert.NoError(t, load.Wait())
	}()
	for range 8 {
		first := s.enroll(front.nodes[0])
		load.Go(func() error {
			// Each keeps enrolling further devices, and signs in with all of them in turn.
			for i, credentials := 0, []*client.Credential{first.Credential}; running.Err() == nil; i++ {
				if i%10 == 9 {
					grant, err := admin.Grant(t.Context(), protocol.GrantRequest{User: first.User})
					if err != nil {
						return err
					}
					credential, err := device.Enroll(t.Context(), client.Enrollment{Grant: grant.Grant, Embeddings: [][]float32{first.face}})
					if err != nil {
						return err
					}
					credentials = append(credentials, credential)
				}
				if _, err := device.SignIn(t.Context(), credentials[i%len(credentials)], first.face, ""); err != nil {
					return err
				}
				signIns.Add(1)
			}
			return nil
		})
	}
	roll := func(secrets ...server.Secret) {
		s.secrets = secrets
		for i := range front.nodes {
			require.Zero(t, front.swap(i, s.serve(db)).stop(syscall.SIGTERM))
			goal := signIns.Load() + 150
			require.Eventually(t, func() bool { return signIns.Load() > goal || running.Err() != nil }, time.Minute, 5*time.Millisecond)
		}
	}
	roll(old, next)
	roll(next, old)
	s.secrets = []server.Secret{next}
	s.fails(2, "wrong secret", serveArgs(db)...)
	t.Log(s.run("reseal", "--server", front.nodes[0].URL, "--batch=7"))
	assert.Regexp(t, old.ID()+` +0 +reads`, s.run("secrets", "--server", front.nodes[1].URL))
	roll(next)
	t.Logf("%d sign-ins", signIns.Load())
}

func TestBackendsPostgresGoesAway(t *testing.T) {
	s, cluster := newSite(t), pgtest.Start(t)
	nodes := []*node{s.serve(cluster.URL), s.serve(cluster.URL)}
	p := s.enroll(nodes[0])
	require.Equal(t, protocol.CodeNoMatch, client.CodeOf(p.impostor().signIn(t.Context(), nodes[1].URL)))

	// A database that says nothing is as bad as one that is gone.
	holder, err := pgx.Connect(t.Context(), cluster.URL)
	require.NoError(t, err)
	defer holder.Close(t.Context())
	_, err = holder.Exec(t.Context(), "BEGIN; LOCK TABLE faceveil_credentials")
	require.NoError(t, err)
	assert.Equal(t, protocol.CodeUnavailable, client.CodeOf(p.signIn(t.Context(), nodes[0].URL)))

	cluster.Stop()
	for _, n := range nodes {
		assert.Equal(t, protocol.CodeUnavailable, client.CodeOf(p.signIn(t.Context(), n.URL)))
		assert.Equal(t, protocol.CodeUnavailable, client.CodeOf(p.impostor().signIn(t.Context(), n.URL)))
		assert.Equal(t, protocol.CodeUnavailable, client.CodeOf(p.revoke(t.Context(), n)))
		assert.Equal(t, http.StatusServiceUnavailable, statusOf(t, n.URL+protocol.PathReady))
		assert.Equal(t, http.StatusOK, statusOf(t, n.URL+protocol.PathLive))
	}

	cluster.Resume()
	var list protocol.CredentialList
	require.Eventually(t, func() bool {
		list, err = nodes[0].admin().Credentials(t.Context(), protocol.UserRequest{User: p.User})
		return err == nil
	}, time.Minute, 20*time.Millisecond)
	assert.Equal(t, 1, list.Credentials[0].LifetimeFailures)
	for _, n := range nodes {
		require.Eventually(t, func() bool { return p.signIn(t.Context(), n.URL) == nil }, time.Minute, 20*time.Millisecond)
		assert.Equal(t, http.StatusOK, statusOf(t, n.URL+protocol.PathReady))
	}
}

func TestBackendsReadOnlyPostgresIsNotReady(t *testing.T) {
	s, cluster := newSite(t), pgtest.Start(t)
	n := s.serve(cluster.URL)
	s.enroll(n)
	operator, err := pgx.Connect(t.Context(), cluster.URL)
	require.NoError(t, err)
	defer operator.Close(t.Context())
	setReadOnly := func(value string, status int) {
		for _, query := range []string{"ALTER SYSTEM SET default_transaction_read_only = " + value, "SELECT pg_reload_conf()"} {
			_, err = operator.Exec(t.Context(), query)
			require.NoError(t, err)
		}
		require.Eventually(t, func() bool { return statusOf(t, n.URL+protocol.PathReady) == status }, 20*time.Second, 20*time.Millisecond)
	}
	setReadOnly("on", http.StatusServiceUnavailable)
	assert.Contains(t, s.run("export", "--db", cluster.URL), `{"rows":1}`, "a replica serves for an export")
	setReadOnly("off", http.StatusOK)
}

func statusOf(t *testing.T, url string) int {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}
