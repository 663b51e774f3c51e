package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/faceveil/faceveil/protocol"
)

// audience says who calls a route, and so which checks come first.
type audience int

const (
	// anyone's routes cost no more than a refusal would, so they are never throttled.
	anyone  audience = 1 << iota
	devices          // browsers among them must be on an allowed origin
	admins
	probes // are never refused for their rate

	public = anyone | devices | probes
)

type route struct {
	audience audience
	method   string
	serve    func(*http.Request) (any, error)
}

func (s *Server) newRoutes() map[string]route {
	return map[string]route{
		protocol.PathProfiles:      get(devices, s.profiles),
		protocol.PathEnrollOptions: post(devices, protocol.MaxBody, s.enrollOptions),
		protocol.PathEnroll:        post(devices, protocol.MaxBody, s.enroll),
		protocol.PathChallenge:     post(devices, protocol.MaxBody, s.challenge),
		protocol.PathSignIn:        post(devices, protocol.MaxBody, s.signIn),
		protocol.PathStanding:      post(devices, protocol.MaxBody, s.standing),
		protocol.PathPasskey:       post(devices, protocol.MaxBody, s.passkey),
		protocol.PathKeys:          get(anyone, s.keySet),
		protocol.PathLive:          get(anyone, healthy(func(context.Context) error { return nil })),
		protocol.PathReady:         get(probes, healthy(s.ready)),
		protocol.PathGrant:         post(admins, protocol.MaxBody, s.Grant),
		protocol.PathCredentials:   post(admins, protocol.MaxBody, s.Credentials),
		protocol.PathRevoke:        post(admins, protocol.MaxBody, s.Revoke),
		protocol.PathErase:         post(admins, protocol.MaxBody, s.Erase),
		protocol.PathSecrets:       get(admins, s.Secrets),
		protocol.PathReseal:        post(admins, protocol.MaxBody, s.Reseal),
		protocol.PathExport:        post(admins, protocol.MaxBody, s.Export),
		protocol.PathImport:        post(admins, protocol.MaxImportBody, s.Import),
	}
}

func get[Reply any](who audience, handle func(context.Context) (Reply, error)) route {
	return route{who, http.MethodGet, func(r *http.Request) (any, error) { return handle(r.Context()) }}
}

// post ignores Content-Type. No route trusts a cookie, so a forged form gains nothing, and browsers may skip the preflight.
func post[Request, Reply any](who audience, limit int64, handle func(context.Context, Request) (Reply, error)) route {
	return route{who, http.MethodPost, func(r *http.Request) (any, error) {
		body, err := readBody(r, limit)
		if err != nil {
			return nil, err
		}
		var request Request
		if err := decodeJSON(body, &request); err != nil {
			return nil, badRequest("%v", err)
		}
		return handle(r.Context(), request)
	}}
}

// maxDrained is how much of an oversized body is read and dropped. A sender who is cut off misses the refusal.
const maxDrained = 16 << 20

func readBody(r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength <= maxDrained {
		source := cmp.Or[io.Reader](r.Body, http.NoBody)
		body, err := io.ReadAll(io.LimitReader(source, limit+1))
		if err != nil {
			return nil, badRequest("the body did not arrive in full")
		}
		if int64(len(body)) <= limit {
			return body, nil
		}
		_, _ = io.CopyN(io.Discard, source, maxDrained) // the refusal stands either way
	}
	return nil, refuse(protocol.CodeTooLarge, fmt.Sprintf("the body is larger than %d bytes", limit))
}

func healthy(check func(context.Context) error) func(context.Context) (protocol.Health, error) {
	return func(ctx context.Context) (protocol.Health, error) { return protocol.Health{Status: "ok"}, check(ctx) }
}

// ServeHTTP serves every route.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.serve(w, r, public|admins)
}

// Public serves all but the admin routes, for a listener that faces the internet.
func (s *Server) Public() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, public) })
}

// RequireAdmin lets only requests with an admin token reach next.
func (s *Server) RequireAdmin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := s.admit(w, r, admins); err != nil {
			s.reply(w, nil, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, served audience) {
	start := time.Now()
	// Stripping a prefix that ends in a slash takes the path's leading one.
	path := "/" + strings.TrimPrefix(r.URL.Path, "/")
	var code protocol.Code
	if route := s.routes[path]; route.audience&served != 0 {
		body, err := s.dispatch(w, r, route)
		code = s.reply(w, body, err)
	} else {
		path = ""
		code = s.reply(w, nil, refuse(protocol.CodeNotFound, "there is no such route"))
	}
	if s.observe != nil {
		s.observe(path, code, time.Since(start))
	}
}

func (s *Server) dispatch(w http.ResponseWriter, r *http.Request, route route) (any, error) {
	who, err := s.admit(w, r, route.audience)
	switch {
	case err != nil:
		return nil, err
	case r.Method == http.MethodOptions && route.audience != admins:
		w.Header().Set("Access-Control-Allow-Methods", route.method)
		w.Header().Set("Access-Control-Allow-Headers", "Content-Type")
		w.Header().Set("Access-Control-Max-Age", "7200")
		return nil, nil
	case r.Method != route.method && (r.Method != http.MethodHead || route.method != http.MethodGet):
		w.Header().Set("Allow", route.method)
		return nil, refuse(protocol.CodeMethodNotAllowed, "this route takes "+route.method)
	}
	if who.overLimit != nil && route.audience == devices {
		defer s.overLimitInFlight.Add(-1)
		if s.overLimitInFlight.Add(1) > maxOverLimitInFlight {
			return nil, who.overLimit
		}
	}
	body, err := route.serve(r.WithContext(context.WithValue(r.Context(), callerKey{}, who)))
	if who.overLimit != nil && provesNothing(err) {
		return nil, who.overLimit
	}
	return body, err
}

// caller is what the headers say of a request's sender.
type caller struct {
	origin string
	// admin is the position of the admin token, counted from 1.
	admin int
	// overLimit is the refusal of an address that has used up its rate.
	overLimit error
}

type callerKey struct{}

func callerOf(ctx context.Context) caller {
	who, _ := ctx.Value(callerKey{}).(caller)
	return who
}

// admit makes the checks that need no body: admin token, rate and origin.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, audience audience) (caller, error) {
	who := caller{origin: r.Header.Get("Origin")}
	allowed := slices.Contains(s.origins, who.origin)
	if audience == admins {
		if who.admin = s.adminPosition(r); who.admin > 0 {
			return who, nil
		}
	} else {
		w.Header().Add("Vary", "Origin")
		if allowed {
			w.Header().Set("Access-Control-Allow-Origin", who.origin)
		}
	}
	if s.throttle != nil && audience != anyone {
		who.overLimit = rateLimited(s.throttle(r), "address")
	}
	switch {
	case who.overLimit != nil && (audience == admins || (audience == devices && s.throttleDevice == nil)):
		return who, who.overLimit
	case audience == admins:
		w.Header().Set("WWW-Authenticate", "Bearer")
		return who, refuse(protocol.CodeUnauthorized, "the admin token is missing or wrong")
	case audience == devices && who.origin != "" && !allowed:
		return who, refuse(protocol.CodeWrongOrigin, "this server does not allow the page's origin")
	}
	return who, nil
}

func (s *Server) adminPosition(r *http.Request) (position int) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return 0
	}
	given := sha256.Sum256([]byte(token))
	for i, known := range s.adminTokens {
		if subtle.ConstantTimeCompare(given[:], known[:]) == 1 {
			position = i + 1
		}
	}
	return position
}

var errUnavailable = &protocol.Error{Code: protocol.CodeUnavailable, Message: "the server cannot use its database", RetryAfter: 1}

// reply writes the body or the refusal. Any other error is the store's: it is logged, and the request fails closed.
func (s *Server) reply(w http.ResponseWriter, body any, err error) protocol.Code {
	status, code := http.StatusOK, protocol.Code("")
	if err != nil {
		refusal, ok := errors.AsType[*protocol.Error](err)
		if !ok {
			s.log.Error("request failed", "error", err)
			refusal = errUnavailable
		}
		if refusal.RetryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(refusal.RetryAfter))
		}
		body, code, status = refusal, refusal.Code, refusal.Code.Status()
	}
	if body == nil {
		w.WriteHeader(http.StatusNoContent)
		return code
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
	return code
}

// seconds rounds up, so that a client who waits that long is not early.
func seconds(d time.Duration) int { return int(max(0, (d+time.Second-1)/time.Second)) }
