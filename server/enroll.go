package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/faceveil/faceveil/protocol"
)

var (
	errRevoked   = &protocol.Error{Code: protocol.CodeRevoked, Message: "the credential was revoked or has expired", Reenroll: true}
	errGrantUsed = refuse(protocol.CodeGrantUsed, "the grant has been used: ask the application for a new one")
)

func (s *Server) profiles(context.Context) (protocol.ProfileList, error) {
	return protocol.ProfileList{Profiles: s.policies.open}, nil
}

func (s *Server) enrollOptions(ctx context.Context, request protocol.EnrollOptionsRequest) (reply protocol.EnrollOptions, err error) {
	g, err := s.openGrant(ctx, enrollmentGrant, request.Grant)
	if err != nil {
		return reply, err
	}
	if g.expired(s.now()) {
		return reply, errGrantExpired
	}
	// A device that names no model goes by length. Were the closed profiles left out, it would enrol the old model's
	// embeddings under the new one's threshold, which strangers may pass.
	return protocol.EnrollOptions{User: g.User, Origin: g.Origin, Profiles: slices.Concat(s.policies.open, s.policies.signInOnly)}, nil
}

func (s *Server) enroll(ctx context.Context, request protocol.EnrollRequest) (reply protocol.EnrollResponse, err error) {
	publicKey, err := decodePublicKey(request.PublicKey)
	if err := cmp.Or(err, checkText("label", request.Label, protocol.MaxText)); err != nil {
		return reply, err
	}
	if request.Replaces != "" {
		if err := checkID("replaces", request.Replaces); err != nil {
			return reply, err
		}
	}
	kind := enrollmentGrant
	if strings.HasPrefix(request.Grant, renewalGrant.prefix) {
		kind = renewalGrant
	} else if request.Endorsement != "" {
		return reply, badRequest("only a renewal takes an endorsement")
	}
	g, err := s.openGrant(ctx, kind, request.Grant)
	if err != nil {
		return reply, err
	}
	if err := checkSignature("signature", publicKey, request.SignedBytes(g.Origin), request.Signature); err != nil {
		return reply, err
	}
	row := protocol.Row{
		ID: protocol.CredentialID(publicKey), Grant: g.ID, User: g.User, Origin: g.Origin, Label: request.Label,
		Consent: g.Consent, Profile: request.Profile, PublicKey: publicKey, Created: s.now().UnixMicro(),
	}
	if err := s.sealEnrolled(&row, request); err != nil {
		return reply, err
	}
	if err := s.drawAllowance(ctx, g.ID); err != nil {
		return reply, err
	}
	reply = protocol.EnrollResponse{Credential: row.ID, User: row.User}
	if kind == renewalGrant {
		return reply, s.renew(ctx, g, request, row)
	}
	if err := checkPasskeyKey(publicKey, nil); err != nil {
		return reply, err
	}
	if s.policies.rules[row.Profile].offer.SignInOnly {
		return reply, s.repeat(ctx, row, refuse(protocol.CodeUnknownProfile, "this server keeps the profile for sign-in only"))
	}
	// An expired grant only confirms. Were it to replace, a device could revoke the user's others for ever.
	if g.expired(s.now()) {
		return reply, s.repeat(ctx, row, errGrantExpired)
	}
	// Once the row is stored, hanging up must not spare the credential that it replaces.
	ctx = context.WithoutCancel(ctx)
	if err := s.spend(ctx, g, row); err != nil {
		return reply, err
	}
	if request.Replaces != "" && request.Replaces != row.ID {
		if _, err := s.revoke(ctx, g.User, request.Replaces); err != nil && !errors.Is(err, ErrNotFound) {
			return reply, err
		}
	}
	return reply, nil
}

func (s *Server) sealEnrolled(row *protocol.Row, request protocol.EnrollRequest) error {
	rule, offered := s.policies.rules[row.Profile]
	if !offered {
		return refuse(protocol.CodeUnknownProfile, "this server has no policy for the profile")
	}
	plain, err := s.keys.decrypt(request.Template, request.BoundBytes(row.Origin))
	if err != nil {
		return err
	}
	if _, err := rule.parseTemplate(plain); err != nil {
		return err
	}
	s.keys.seal(row, plain)
	return nil
}

// spend stores the row, which uses up the grant. It also succeeds if this key has spent this grant before.
func (s *Server) spend(ctx context.Context, g grant, row protocol.Row) error {
	added, err := s.store.Enroll(ctx, row, g.LastErasure)
	if err != nil {
		return err
	}
	if added {
		s.audit(ctx, EventEnroll, &row, slog.String("profile", row.Profile), slog.String("consent", row.Consent))
		return nil
	}
	erased, err := s.store.ErasedAt(ctx, g.User)
	switch {
	case err != nil:
		return err
	case erased > g.LastErasure:
		return s.repeat(ctx, row, errGrantExpired)
	}
	return s.repeat(ctx, row, errGrantUsed)
}

// repeat succeeds if the row was enrolled before. For a key that is unknown it returns the refusal.
func (s *Server) repeat(ctx context.Context, row protocol.Row, refusal error) error {
	stored, err := s.store.Get(ctx, row.ID)
	switch {
	case errors.Is(err, ErrNotFound):
		return refusal
	case err != nil:
		return err
	case stored.Destroyed():
		return errRevoked
	// A passkey's first credential has one id under any key.
	case stored.Grant != row.Grant || !bytes.Equal(stored.PublicKey, row.PublicKey):
		return refuse(protocol.CodeKeyUsed, "this key is already enrolled: draw a new seed for each enrolment")
	}
	return nil
}
