package service

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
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
	"github.com/faceveil/faceveil/server/sqlstore"
)

func open(t *testing.T, options Options) *Service {
	options.Addr, options.Stdout, options.Stderr = "127.0.0.1:0", io.Discard, t.Output()
	options.Policies, options.AdminTokens = []server.Policy{servertest.Policy}, []string{servertest.AdminToken}
	if options.DB == "" {
		options.DB = sqlstore.Memory
	}
	s, err := Open(t.Context(), options)
	require.NoError(t, err)
	return s
}

// run returns a function that shuts the service down.
func run(t *testing.T, s *Service) func() {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		assert.NoError(t, s.Run(ctx))
		assert.NoError(t, s.Close())
	})
	stop := func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func get(t *testing.T, url, token string) (status int, body string) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func TestRateLimitAndMetrics(t *testing.T) {
	s := open(t, Options{RateLimit: 0.001})
	run(t, s)
	status, _ := get(t, s.URL+metricsPath, "wrong")
	assert.Equal(t, http.StatusUnauthorized, status)
	status, body := get(t, s.URL+protocol.PathSecrets, "wrong")
	assert.Equal(t, http.StatusTooManyRequests, status)
	assert.Contains(t, body, `"retryAfter":1000`)
	for _, path := range []string{protocol.PathLive, protocol.PathReady, protocol.PathKeys} {
		status, _ = get(t, s.URL+path, "")
		assert.Equal(t, http.StatusOK, status, path)
	}
	get(t, s.URL+"/made-up", "")
	get(t, s.URL+protocol.PathSecrets, servertest.AdminToken)

	_, metrics := get(t, s.URL+metricsPath, servertest.AdminToken)
	assert.Contains(t, metrics, `faceveil_requests_total{code="rate_limited",route="/v1/admin/secrets"} 1`)
	assert.Contains(t, metrics, `faceveil_requests_total{code="ok",route="/v1/admin/secrets"} 1`)
	assert.NotContains(t, metrics, "made-up")
}

func TestSeparateAdminListener(t *testing.T) {
	s := open(t, Options{AdminAddr: "127.0.0.1:0"})
	run(t, s)
	admin := "http://" + s.admin.Addr().String()
	for _, c := range []struct {
		url, token string
		status     int
	}{
		{s.URL + protocol.PathSecrets, servertest.AdminToken, http.StatusNotFound},
		{s.URL + metricsPath, servertest.AdminToken, http.StatusNotFound},
		{s.URL + protocol.PathReady, "", http.StatusOK},
		{admin + protocol.PathSecrets, "", http.StatusUnauthorized},
		{admin + protocol.PathSecrets, servertest.AdminToken, http.StatusOK},
		{admin + metricsPath, "", http.StatusOK},
	} {
		status, _ := get(t, c.url, c.token)
		assert.Equal(t, c.status, status, c.url)
	}
}

func TestShutdownFinishesARequest(t *testing.T) {
	s, arrived, release := open(t, Options{}), make(chan struct{}), make(chan struct{})
	api := s.Handler
	s.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-release
		api.ServeHTTP(w, r)
	})
	stop := run(t, s)
	go func() {
		defer close(release)
		<-arrived
		go stop()
		assert.Eventually(t, func() bool {
			conn, err := net.Dial("tcp", s.public.Addr().String())
			return err != nil || conn.Close() != nil
		}, time.Minute, 5*time.Millisecond)
	}()
	status, _ := get(t, s.URL+protocol.PathReady, "")
	assert.Equal(t, http.StatusOK, status)
}

func TestExpiryRunsAtStart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "faceveil.db")
	longAgo := servertest.Start(t, server.Config{Store: servertest.OpenStore(t, path), Now: func() time.Time { return time.Now().Add(-48 * time.Hour) }})
	credential := longAgo.Enroll(t, "user", [][]float32{synthetic.New(1, 512).Stranger()})
	run(t, open(t, Options{DB: path, Secrets: longAgo.Config.Secrets[0].Text(), ExpireAfter: 24 * time.Hour}))
	assert.Eventually(t, func() bool {
		row, err := longAgo.Store.Get(t.Context(), credential.ID())
		return err == nil && row.Destroyed()
	}, time.Minute, 5*time.Millisecond)
}

func TestTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "both.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	require.NoError(t, os.WriteFile(path, both, 0o600))

	s := open(t, Options{TLSCert: path, TLSKey: path})
	run(t, s)
	require.True(t, strings.HasPrefix(s.URL, "https://"))
	admin := client.NewAdmin(s.URL, servertest.AdminToken)
	admin.HTTP = lender.Client()
	_, err = admin.Secrets(t.Context())
	assert.NoError(t, err)
}

func TestAMistypedDatabaseURLStaysOutOfErrors(t *testing.T) {
	for _, db := range []string{"postgre://user:hunter2@127.0.0.1/db", "dbname=db password=hunter2"} {
		_, _, err := OpenRecords(t.Context(), db, "", false, io.Discard)
		require.ErrorContains(t, err, "postgres:// URL")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestLoadPolicies(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.json")
	require.NoError(t, os.WriteFile(path, []byte("\uFEFF{\"Model\": \"m\",\r\n\"dim\": 8, \"minCosine\": 0.9}\r\n"), 0o600))
	policies, err := LoadPolicies([]string{path, "face-api"})
	require.NoError(t, err)
	builtin, err := LoadPolicies(nil)
	require.NoError(t, err)
	require.Len(t, builtin, 2)
	assert.Equal(t, []any{"sface", false, "face-api", true}, []any{builtin[0].Model, builtin[0].SignInOnly, builtin[1].Model, builtin[1].SignInOnly})
	builtin[1].SignInOnly = false // its name opens it
	assert.Equal(t, []server.Policy{{Model: "m", Dim: 8, MinCosine: 0.9}, builtin[1]}, policies)

	require.NoError(t, os.WriteFile(path, []byte("{}"), 0o600))
	_, err = LoadPolicies([]string{path})
	assert.ErrorContains(t, err, "policy.json")
}
