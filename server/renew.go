package server

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/faceveil/faceveil/protocol"
)

// offerRenewal returns what a credential that has just signed in may become, or nil. It does not use the store.
func (s *Server) offerRenewal(row *protocol.Row, wornOut bool) (*protocol.Renewal, error) {
	rule := s.policies.rules[row.Profile]
	offers := rule.better
	if wornOut {
		offers = append(slices.Clip(offers), rule.offer)
	}
	if len(offers) == 0 {
		return nil, nil
	}
	g := grant{ID: successorGrant(*row), User: row.User, Origin: row.Origin, Expires: s.grantExpiry(), Renews: row.ID}
	for _, offer := range offers {
		g.Profiles = append(g.Profiles, offer.Profile)
	}
	text, err := s.signGrant(renewalGrant, g)
	return &protocol.Renewal{Grant: text, Profiles: offers}, err
}

// renew stores the row in place of the grant's credential. A repeat succeeds, and finishes what a crash left undone.
func (s *Server) renew(ctx context.Context, g grant, request protocol.EnrollRequest, row protocol.Row) error {
	if request.Label != "" || request.Replaces != "" {
		return badRequest("a renewal takes neither label nor replaces")
	}
	if !slices.Contains(g.Profiles, row.Profile) {
		return refuse(protocol.CodeUnknownProfile, "the renewal was not offered for this profile")
	}
	old, err := s.store.Get(ctx, g.Renews)
	switch {
	case err != nil && !errors.Is(err, ErrNotFound):
		return err
	case old.Destroyed():
		return s.repeat(ctx, row, errRevoked)
	}
	// The grant came in a reply, which may have been logged or passed on. Without the old key it is worth nothing.
	if err := checkSignature("endorsement", old.PublicKey, request.SignedBytes(g.Origin), request.Endorsement); err != nil {
		return err
	}
	if err := checkPasskeyKey(row.PublicKey, old.PublicKey); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	row.Label, row.Consent, row.Created, row.LastUsed = old.Label, old.Consent, old.Created, s.now().UnixMicro()
	switch {
	case old.Left() == 0:
		err = s.repeat(ctx, row, errDisabled)
	case g.expired(s.now()):
		err = s.repeat(ctx, row, errGrantExpired)
	default:
		err = s.insert(ctx, row)
	}
	if err != nil {
		return err
	}
	return s.supersede(ctx, old, &row)
}

// insert stores the row, or checks that it was stored before.
func (s *Server) insert(ctx context.Context, row protocol.Row) error {
	if added, err := s.store.Insert(ctx, row); err != nil || added > 0 {
		return err
	}
	return s.repeat(ctx, row, errGrantUsed)
}

// supersede logs a revocation too, since that is what a restore replays.
func (s *Server) supersede(ctx context.Context, old protocol.Row, successor *protocol.Row) error {
	s.audit(ctx, EventRenew, successor, slog.String("replaces", old.ID), slog.String("profile", successor.Profile))
	_, err := s.destroy(ctx, EventRevoke, []protocol.Row{old})
	return err
}

// finishRenewal destroys a predecessor that a crash has spared. It asks the store only until the first counted
// attempt of a renewed row: no other has a time of use without a challenge.
func (s *Server) finishRenewal(ctx context.Context, row *protocol.Row) error {
	if row.LastUsed == 0 || row.LastChallenge != 0 {
		return nil
	}
	live, err := s.store.OfUser(ctx, row.User)
	at := slices.IndexFunc(live, func(other protocol.Row) bool { return successorGrant(other) == row.Grant })
	if err != nil || at < 0 {
		return err
	}
	return s.supersede(ctx, live[at], row)
}
