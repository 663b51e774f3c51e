package server

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/faceveil/faceveil/protocol"
)

// anyTime is later than every stored time, and still exact in D1's floating-point parameters.
const anyTime = 1 << 53

// Credentials lists a user's devices.
func (s *Server) Credentials(ctx context.Context, request protocol.UserRequest) (reply protocol.CredentialList, err error) {
	if err := checkUser(request.User); err != nil {
		return reply, err
	}
	rows, err := s.store.OfUser(ctx, request.User)
	if err != nil {
		return reply, err
	}
	reply.Credentials = make([]protocol.CredentialInfo, len(rows))
	for i, row := range rows {
		reply.Credentials[i] = protocol.CredentialInfo{
			ID: row.ID, Device: lineOf(row), Label: row.Label, Profile: row.Profile, Origin: row.Origin, Consent: row.Consent,
			Status: s.status(&row), Failures: row.Failures, LifetimeFailures: row.LifetimeFailures,
			CreatedAt: time.UnixMicro(row.Created).UnixMilli(), LastUsedAt: time.UnixMicro(row.LastUsed).UnixMilli(),
			Passkey: passkeyInfo(row.PublicKey),
		}
	}
	return reply, nil
}

func (s *Server) status(row *protocol.Row) protocol.Status {
	switch _, served := s.policies.rules[row.Profile]; {
	case row.Left() == 0:
		return protocol.StatusDisabled
	case !served:
		return protocol.StatusRetired
	case s.waitLeft(row.Attempts) > 0:
		return protocol.StatusWaiting
	}
	return protocol.StatusActive
}

// Revoke destroys one credential of a user, or the one that it has been renewed to.
// Repeating it succeeds, and destroys nothing more.
func (s *Server) Revoke(ctx context.Context, request protocol.RevokeRequest) (reply protocol.Destroyed, err error) {
	if err := cmp.Or(checkUser(request.User), checkID("credential", request.Credential)); err != nil {
		return reply, err
	}
	reply.Destroyed, err = s.revoke(ctx, request.User, request.Credential)
	if errors.Is(err, ErrNotFound) {
		return reply, refuse(protocol.CodeUnknownCredential, "the user has no such credential")
	}
	return reply, err
}

func (s *Server) revoke(ctx context.Context, user, id string) (int, error) {
	row, err := s.store.Get(ctx, id)
	switch {
	case err != nil:
		return 0, err
	case !row.Destroyed() && row.User != user:
		return 0, ErrNotFound
	}
	return s.endLines(ctx, EventRevoke, user, row)
}

// Erase cancels a user's unspent grants and destroys all their credentials, which leaves the user's name nowhere
// in the store.
func (s *Server) Erase(ctx context.Context, request protocol.UserRequest) (reply protocol.Destroyed, err error) {
	if err := checkUser(request.User); err != nil {
		return reply, err
	}
	last, err := s.store.LastErasure(ctx)
	if err != nil {
		return reply, err
	}
	// The mark comes first: an enrolment that the listing would miss is then refused.
	now := s.now()
	if err := s.store.MarkErased(ctx, request.User, max(now.UnixMicro(), last+1), now.Add(-2*grantLife).UnixMicro()); err != nil {
		return reply, err
	}
	rows, err := s.store.OfUser(ctx, request.User)
	if err != nil {
		return reply, err
	}
	reply.Destroyed, err = s.endLines(ctx, EventErase, request.User, rows...)
	return reply, err
}

// destroy logs the order before carrying it out. Were a crash to fall between the two, the opposite order would
// leave a destruction that no restore replays. The record does not name the user, who may be asking to be forgotten.
func (r *Records) destroy(ctx context.Context, event Event, rows []protocol.Row) (int, error) {
	for _, row := range rows {
		r.audit(ctx, event, &protocol.Row{ID: row.ID, Grant: row.Grant})
	}
	destroyed, err := r.store.Destroy(ctx, idsOf(rows), anyTime)
	return len(destroyed), err
}

func idsOf(rows []protocol.Row) []string {
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	return ids
}

// Expire destroys the credentials that have not signed in, or been enrolled, within the period, and returns how
// many. Call it daily, from any or all nodes. If it is cut short, the next call carries on.
func (r *Records) Expire(ctx context.Context, unusedFor time.Duration) (int, error) {
	if unusedFor <= 0 {
		return 0, errors.New("the period of disuse must be positive")
	}
	const batch = 250
	total, filter := 0, Filter{ActiveBefore: max(1, r.now().Add(-unusedFor).UnixMicro())}
	for after := ""; ; {
		rows, err := r.store.Page(ctx, filter, after, batch)
		if err != nil {
			return total, err
		}
		// The store checks the time again, which spares anyone who signed in a moment ago.
		destroyed, err := r.store.Destroy(ctx, idsOf(rows), filter.ActiveBefore)
		if err != nil {
			return total, err
		}
		for _, row := range destroyed {
			r.audit(ctx, EventExpire, &row)
		}
		total += len(destroyed)
		if err := r.closePasskeyLines(ctx, rows, destroyed); err != nil {
			return total, err
		}
		if after = nextAfter(rows, batch); after == "" {
			return total, nil
		}
	}
}
