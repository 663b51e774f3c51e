package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"log/slog"
	"strings"
	"time"

	"github.com/faceveil/faceveil/internal/weborigin"
	"github.com/faceveil/faceveil/protocol"
)

const grantLife = protocol.GrantSeconds * time.Second

// grantKind keeps the two kinds apart: each has a MAC key of its own.
type grantKind struct {
	prefix string
	use    purpose
}

var (
	enrollmentGrant = grantKind{"fvg1.", forGrant}
	renewalGrant    = grantKind{"fvr1.", forRenewal}
)

// grant travels as its kind's prefix, its JSON, a MAC and the key for templates, joined by dots.
// Nothing is stored until it is spent.
type grant struct {
	ID      string `json:"id"`
	User    string `json:"user"`
	Origin  string `json:"origin"`
	Consent string `json:"consent,omitempty"`
	Expires int64  `json:"expires"`
	// LastErasure is the store's when the grant was issued. A higher mark cancels it, whatever the clocks said.
	LastErasure int64 `json:"lastErasure,omitempty"`
	// A renewal grant names the credential that it replaces, and the profiles that the new one may have.
	Renews   string   `json:"renews,omitempty"`
	Profiles []string `json:"profiles,omitempty"`
}

var errGrantExpired = refuse(protocol.CodeGrantExpired, "the grant has expired: ask the application for a new one")

// Grant allows one enrolment of a user whom the application has signed in by other means.
func (s *Server) Grant(ctx context.Context, request protocol.GrantRequest) (reply protocol.GrantResponse, err error) {
	if err := cmp.Or(checkUser(request.User), checkText("consent", request.Consent, protocol.MaxText)); err != nil {
		return reply, err
	}
	origin, err := s.grantOrigin(request.Origin)
	if err != nil {
		return reply, err
	}
	id := make([]byte, protocol.CredentialIDLength/2)
	_, _ = rand.Read(id) // documented never to fail
	g := grant{
		ID: hex.EncodeToString(id), User: request.User, Origin: origin, Consent: request.Consent,
		Expires: s.grantExpiry(),
	}
	if g.LastErasure, err = s.store.LastErasure(ctx); err != nil {
		return reply, err
	}
	text, err := s.signGrant(enrollmentGrant, g)
	if err != nil {
		return reply, err
	}
	s.audit(ctx, EventGrant, &protocol.Row{Grant: g.ID, User: g.User}, slog.String("origin", origin))
	return protocol.GrantResponse{Grant: text, ExpiresAt: g.Expires}, nil
}

func (s *Server) grantExpiry() int64 { return s.now().Add(grantLife).UnixMilli() }

func (s *Server) signGrant(kind grantKind, g grant) (string, error) {
	payload, err := json.Marshal(g)
	key := s.keys.writer().templateKey()
	tag := s.keys.writer().mac(kind.use, string(payload), key)
	return kind.prefix + protocol.Encode(payload) + "." + protocol.Encode(tag) + "." + key, err
}

func (s *Server) grantOrigin(requested string) (string, error) {
	if requested == "" {
		if len(s.origins) > 1 {
			return "", badRequest("origin is missing, and this server has several: %s", strings.Join(s.origins, ", "))
		}
		return s.origins[0], nil
	}
	origin, err := weborigin.Parse(requested)
	if err != nil {
		return "", badRequest("%v", err)
	}
	return origin, s.checkOrigin(origin, "")
}

// openGrant checks all but the expiry, which does not apply to the retry of an enrolment that succeeded.
func (s *Server) openGrant(ctx context.Context, kind grantKind, text string) (g grant, err error) {
	rest, prefixed := strings.CutPrefix(text, kind.prefix)
	payloadText, rest, _ := strings.Cut(rest, ".")
	tagText, key, _ := strings.Cut(rest, ".")
	payload, payloadErr := protocol.Decode(payloadText)
	tag, tagErr := protocol.Decode(tagText)
	if !prefixed || payloadErr != nil || tagErr != nil || !s.keys.authentic(tag, kind.use, string(payload), key) {
		return g, refuse(protocol.CodeBadGrant, "the grant is missing, damaged or from another server")
	}
	if err := json.Unmarshal(payload, &g); err != nil {
		return g, err
	}
	return g, s.checkOrigin(g.Origin, callerOf(ctx).origin)
}

// expired also holds for a grant from a clock that ran fast, which would live for the length of the jump.
func (g grant) expired(now time.Time) bool {
	return now.UnixMilli() > g.Expires || now.Add(2*grantLife).UnixMilli() < g.Expires
}
