// Package server verifies protected templates and issues tokens. A Server is an http.Handler that keeps no
// state of its own, so any number of them can share one Store and one list of secrets.
//
// Mount it under a prefix with http.StripPrefix. It never logs a request body, a template or a score.
package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/faceveil/faceveil/protocol"
)

const minAdminTokenLength = 16

// Config describes a Server. Store, Secrets, Policies and Origins are required.
type Config struct {
	Store Store
	// Secrets seal records and sign challenges, grants and tokens. The first writes, and all read.
	Secrets []Secret
	// Policies are in order of preference, for new devices and for renewals.
	Policies []Policy
	// Origins are the sites that may enrol and sign in, such as "https://app.example.com".
	Origins []string
	// AdminTokens open the admin routes. With none, those routes refuse everyone.
	AdminTokens []string
	// Issuer is the iss claim of tokens, and defaults to protocol.DefaultIssuer.
	Issuer string

	// Log receives faults, and Audit one record for each change to a credential. Both default to slog.Default.
	Log, Audit *slog.Logger
	// Throttle, if set, is asked about each request without a valid admin token, protocol.PathLive and protocol.PathKeys
	// excepted. A positive wait refuses it, unless it is for protocol.PathReady.
	Throttle func(*http.Request) (wait time.Duration)
	// ThrottleDevice, if set, keeps strangers from shutting out the devices that share their address. A device's request
	// that Throttle would refuse goes on, and if it proves to come from a credential or a grant, this is asked about
	// that id. The price is that each forged sign-in costs a read of the store, though only a few run at once.
	ThrottleDevice func(id string) (wait time.Duration)
	// Observe, if set, hears of each request. The route is a protocol path or "", and the code is "" on success.
	Observe func(route string, code protocol.Code, took time.Duration)
	// Now defaults to time.Now.
	Now func() time.Time
}

// Server serves the routes of package protocol.
type Server struct {
	*Records
	policies    policySet
	origins     []string
	adminTokens [][sha256.Size]byte
	issuer      string
	observe     func(string, protocol.Code, time.Duration)
	routes      map[string]route

	throttle          func(*http.Request) time.Duration
	throttleDevice    func(string) time.Duration
	slowLane          chan struct{}
	overLimitInFlight atomic.Int64

	lastIssued atomic.Int64
	readiness  readiness
}

// Check reports what New would find wrong with the policies, origins and admin tokens. It needs no store.
func (c Config) Check() error {
	_, err := configure(c)
	return err
}

// New checks the configuration, and that the secrets are those of the store's records.
func New(ctx context.Context, config Config) (*Server, error) {
	s, err := configure(config)
	if err != nil {
		return nil, err
	}
	if s.Records, err = OpenRecords(ctx, config); err != nil {
		return nil, err
	}
	// Only a server registers its secret, so that a tool run with the wrong one does not claim a new database.
	if !s.registered {
		if err := s.registerSecret(ctx); err != nil {
			return nil, err
		}
	}
	s.routes = s.newRoutes()
	return s, nil
}

func configure(config Config) (s *Server, err error) {
	s = &Server{
		issuer: cmp.Or(config.Issuer, protocol.DefaultIssuer), observe: config.Observe,
		throttle: config.Throttle, throttleDevice: config.ThrottleDevice, slowLane: make(chan struct{}, slowLaneWidth),
	}
	if s.policies, err = newPolicySet(config.Policies); err != nil {
		return nil, err
	}
	if s.origins, err = parseOrigins(config.Origins); err != nil {
		return nil, err
	}
	for i, token := range config.AdminTokens {
		if len(token) < minAdminTokenLength {
			return nil, fmt.Errorf("admin token %d is shorter than %d characters", i+1, minAdminTokenLength)
		}
		s.adminTokens = append(s.adminTokens, sha256.Sum256([]byte(token)))
	}
	return s, nil
}

// Records looks after the sealed rows of a store: counting, resealing, expiry, export and import.
// A Server includes it. Maintenance tools, which need no policy or origin, use it alone.
type Records struct {
	store         Store
	keys          keyring
	log, auditLog *slog.Logger
	now           func() time.Time
	// registered says that the store already knew the first secret.
	registered bool
}

// OpenRecords reads Store, Secrets, Log, Audit and Now from config, and checks the secrets against the store.
func OpenRecords(ctx context.Context, config Config) (*Records, error) {
	if config.Store == nil {
		return nil, errors.New("no store is configured")
	}
	keys, err := newKeyring(config.Secrets)
	if err != nil {
		return nil, err
	}
	r := &Records{store: config.Store, keys: keys, now: config.Now}
	r.log, r.auditLog = cmp.Or(config.Log, slog.Default()), cmp.Or(config.Audit, slog.Default())
	if r.now == nil {
		r.now = time.Now
	}
	if r.registered, err = r.checkSecrets(ctx); err != nil {
		return nil, err
	}
	return r, nil
}
