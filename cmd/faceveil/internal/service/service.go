// Package service runs a server as a process: its listeners, secrets, rate limit, metrics, audit log,
// expiry and shutdown.
package service

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/faceveil/faceveil/server"
)

const (
	shutdownGrace  = 20 * time.Second
	expiryInterval = 6 * time.Hour
)

// Options are the flags and the environment of `faceveil serve`.
type Options struct {
	Addr string
	// AdminAddr, if set, takes the admin routes and the metrics away from Addr.
	AdminAddr       string
	TLSCert, TLSKey string
	DB              string
	// Secrets is the value of FACEVEIL_SECRET.
	Secrets     string
	AdminTokens []string
	Policies    []server.Policy
	// Origins defaults to the server's own.
	Origins []string
	Issuer  string
	// RateLimit is in requests a second for each client address. Zero turns it off, and the limit on connections.
	RateLimit      float64
	TrustedProxies []string
	// AuditLog is a file to append to. Without one, audit records go to Stdout.
	AuditLog string
	// ExpireAfter is how long a credential may go unused. Zero keeps it for ever.
	ExpireAfter    time.Duration
	Stdout, Stderr io.Writer
}

// Service is a server whose listeners are open.
type Service struct {
	// URL is where this machine reaches Handler.
	URL string
	// Handler serves Options.Addr, and may be wrapped before Run.
	Handler http.Handler

	server        *server.Server
	adminHandler  http.Handler
	public, admin net.Listener
	connState     func(net.Conn, http.ConnState)
	expireAfter   time.Duration
	log           *slog.Logger
	closers       []io.Closer
}

// Open checks the options, binds the addresses and opens the database. Close what it returns.
func Open(ctx context.Context, options Options) (*Service, error) {
	s := &Service{expireAfter: options.ExpireAfter, log: slog.New(&impatient{Handler: slog.NewTextHandler(options.Stderr, nil)})}
	if err := s.open(ctx, options); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Service) open(ctx context.Context, options Options) (err error) {
	metrics := newMetrics()
	config := server.Config{
		Policies: options.Policies, Origins: options.Origins, AdminTokens: options.AdminTokens, Issuer: options.Issuer,
		Log: s.log, Observe: metrics.observe, ThrottleDevice: newDeviceThrottle(),
	}
	if config.Throttle, err = newThrottle(options.RateLimit, options.TrustedProxies); err != nil {
		return err
	}
	if options.RateLimit > 0 {
		if s.connState, err = newConnectionLimit(options.TrustedProxies); err != nil {
			return err
		}
	}
	if s.public, s.URL, err = s.listen(options.Addr, options); err != nil {
		return err
	}
	if options.AdminAddr != "" {
		var url string
		if s.admin, url, err = s.listen(options.AdminAddr, options); err != nil {
			return err
		}
		s.log.Info("admin routes and metrics have their own listener", "url", url)
	}
	if len(config.Origins) == 0 {
		config.Origins = []string{s.URL}
	}
	// Nothing is created on disk until the configuration is known to be sound.
	if err := config.Check(); err != nil {
		return err
	}
	if config.Secrets, err = givenSecrets(options.Secrets, options.DB); err != nil {
		return err
	}
	if config.Secrets == nil {
		if err := checkSecretFolder(options.DB); err != nil {
			return err
		}
	}
	audit, err := openAuditLog(options.AuditLog, options.Stdout, options.Stderr)
	if err != nil {
		return err
	}
	s.closers, config.Audit = append(s.closers, audit), slog.New(audit)
	store, err := openOrCreate(ctx, options.DB, s.log)
	if err != nil {
		return err
	}
	s.closers, config.Store = append(s.closers, store), auditedStore{store, audit}
	if config.Secrets, err = settleSecrets(ctx, store, options.DB, config.Secrets, s.log); err != nil {
		return err
	}
	if s.server, err = server.New(ctx, config); err != nil {
		return err
	}
	if s.admin == nil {
		s.Handler = withMetrics(s.server, s.server.RequireAdmin(metrics.handler))
	} else {
		s.Handler, s.adminHandler = s.server.Public(), withMetrics(s.server, metrics.handler)
	}
	return nil
}

func (s *Service) listen(addr string, options Options) (listener net.Listener, url string, err error) {
	if listener, err = net.Listen("tcp", addr); err != nil {
		return nil, "", err
	}
	s.closers = append(s.closers, listener)
	host, _, _ := net.SplitHostPort(addr) // Listen has parsed it
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	if options.TLSCert+options.TLSKey == "" {
		return listener, "http://" + net.JoinHostPort(host, port), nil
	}
	certificate, err := tls.LoadX509KeyPair(options.TLSCert, options.TLSKey)
	if err != nil {
		return nil, "", fmt.Errorf("loading the TLS certificate and key: %w", err)
	}
	secure := &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}
	return tls.NewListener(listener, secure), "https://" + net.JoinHostPort(host, port), nil
}

// Run serves until ctx ends, then lets the requests in progress finish.
func (s *Service) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.serve(ctx, s.public, s.Handler, s.connState) })
	if s.admin != nil {
		group.Go(func() error { return s.serve(ctx, s.admin, s.adminHandler, nil) })
	}
	if s.expireAfter > 0 {
		group.Go(func() error { s.expireRegularly(ctx); return nil })
	}
	return group.Wait()
}

func (s *Service) serve(ctx context.Context, listener net.Listener, handler http.Handler, connState func(net.Conn, http.ConnState)) error {
	web := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       15 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ConnState:         connState,
		ErrorLog:          connectionLog(s.log),
		// With the default of 250, the limit on an address's connections would hardly bound its requests.
		HTTP2: &http.HTTP2Config{MaxConcurrentStreams: 4},
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	return web.Shutdown(grace)
}

func (s *Service) expireRegularly(ctx context.Context) {
	for {
		if _, err := s.server.Expire(ctx, s.expireAfter); err != nil && ctx.Err() == nil {
			s.log.Error("expiring unused credentials", "error", err)
		}
		select {
		case <-time.After(expiryInterval):
		case <-ctx.Done():
			return
		}
	}
}

// Close releases the database, the audit log and the addresses.
func (s *Service) Close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		if closeErr := closer.Close(); !errors.Is(closeErr, net.ErrClosed) {
			err = errors.Join(err, closeErr)
		}
	}
	return err
}
