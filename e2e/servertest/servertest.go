// Package servertest runs a real server on loopback for the length of a test.
package servertest

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/database"
)

// The defaults of Start.
const (
	Origin     = "https://app.example.com"
	AdminToken = "admin-token-of-the-tests"
)

// Policy suits the people of package synthetic, at 512 values.
var Policy = server.Policy{Model: "test", Dim: 512, MinCosine: 0.46}

// Server is a running server, with clients for it.
type Server struct {
	*server.Server
	// Config has its defaults filled in. Starting another server from it gives a second node.
	Config server.Config
	Store  server.Store
	URL    string
	Admin  *client.Admin
	Client *client.Client
}

// Start serves the config, after filling what it leaves empty. The default store is a new SQLite file.
func Start(tb testing.TB, config server.Config) *Server {
	tb.Helper()
	if config.Store == nil {
		config.Store = OpenStore(tb, filepath.Join(tb.TempDir(), "faceveil.db"))
	}
	config.Secrets = orOnly(config.Secrets, server.GenerateSecret())
	config.Policies = orOnly(config.Policies, Policy)
	config.Origins = orOnly(config.Origins, Origin)
	config.AdminTokens = orOnly(config.AdminTokens, AdminToken)
	config.Audit = cmp.Or(config.Audit, slog.New(slog.DiscardHandler))
	config.Log = cmp.Or(config.Log, slog.New(slog.NewTextHandler(tb.Output(), nil)))
	handler, err := server.New(tb.Context(), config)
	require.NoError(tb, err)
	listener := httptest.NewServer(handler)
	tb.Cleanup(listener.Close)
	return &Server{
		Server: handler, Config: config, Store: config.Store, URL: listener.URL,
		Admin: client.NewAdmin(listener.URL, config.AdminTokens[0]), Client: client.New(listener.URL),
	}
}

func orOnly[T any](list []T, fallback T) []T {
	if len(list) == 0 {
		return []T{fallback}
	}
	return list
}

// OpenStore opens what database.Open does, until the test ends.
func OpenStore(tb testing.TB, name string) server.Store {
	tb.Helper()
	store, err := database.Open(tb.Context(), name)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, store.Close()) })
	return store
}

// Builtin returns built-in policies as --policy names them, and so open to enrolment. With no name, they are the defaults.
func Builtin(tb testing.TB, models ...string) []server.Policy {
	tb.Helper()
	policies, err := server.SelectPolicies(models, func(string) (server.Policy, error) { return server.Policy{}, errors.New("not built in") })
	require.NoError(tb, err)
	return policies
}

// NewGrant returns a grant for a user on the first origin.
func (s *Server) NewGrant(tb testing.TB, user string) string {
	tb.Helper()
	reply, err := s.Admin.Grant(tb.Context(), protocol.GrantRequest{User: user, Origin: s.Config.Origins[0]})
	require.NoError(tb, err)
	return reply.Grant
}

// Enroll enrols a user on the first origin, under the first policy for embeddings of this length.
func (s *Server) Enroll(tb testing.TB, user string, embeddings [][]float32) *client.Credential {
	tb.Helper()
	at := slices.IndexFunc(s.Config.Policies, func(policy server.Policy) bool { return policy.Dim == len(embeddings[0]) })
	require.GreaterOrEqual(tb, at, 0, "no policy has this length")
	credential, err := s.Client.Enroll(tb.Context(), client.Enrollment{Grant: s.NewGrant(tb, user), Model: s.Config.Policies[at].Model, Embeddings: embeddings})
	require.NoError(tb, err)
	return credential
}

// WearOut gives a credential so many lifetime failures that a match offers a renewal.
func (s *Server) WearOut(tb testing.TB, credentialID string) {
	tb.Helper()
	row, err := s.Store.Get(tb.Context(), credentialID)
	require.NoError(tb, err)
	row.LifetimeFailures = protocol.ReenrollAtFailures
	_, err = s.Import(tb.Context(), protocol.ImportRequest{Rows: []protocol.Row{row}})
	require.NoError(tb, err)
}
