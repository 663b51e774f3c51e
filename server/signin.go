package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/protocol"
)

var (
	errUnknownCredential = refuse(protocol.CodeUnknownCredential, "there is no such credential")
	errChallengeUsed     = refuse(protocol.CodeChallengeUsed, "the challenge was used, overtaken by a newer one or issued during a wait: fetch a new one")
	errDisabled          = &protocol.Error{Code: protocol.CodeDisabled, Message: "too many attempts have failed: enrol again", Reenroll: true}
	errProfileRetired    = &protocol.Error{Code: protocol.CodeProfileRetired, Message: "the server no longer accepts this credential's profile: enrol again", Reenroll: true}
	errBadRecord         = &protocol.Error{Code: protocol.CodeBadRecord, Message: "the stored record does not open: enrol again", Reenroll: true}
)

// signIn compares first and counts afterwards, in one conditional write. Until that write has succeeded,
// nothing that a caller can see depends on the comparison.
func (s *Server) signIn(ctx context.Context, request protocol.SignInRequest) (reply protocol.SignInResponse, err error) {
	if err := cmp.Or(checkID("credential", request.Credential), checkText("nonce", request.Nonce, protocol.MaxNonce)); err != nil {
		return reply, err
	}
	issued, err := s.openChallenge(request.Credential, request.Challenge)
	if err != nil {
		return reply, err
	}
	row, err := s.liveRow(ctx, request.Credential)
	if err != nil {
		return reply, err
	}
	if err := s.checkOrigin(row.Origin, callerOf(ctx).origin); err != nil {
		return reply, err
	}
	if err := checkSignature("signature", row.PublicKey, request.SignedBytes(row.Origin), request.Signature); err != nil {
		return reply, err
	}
	if err := s.finishRenewal(ctx, &row); err != nil {
		return reply, err
	}
	// The write would refuse these too. Refusing here keeps a flood of them away from the writer.
	if err := s.barred(row.Attempts, issued); err != nil {
		return reply, err
	}
	matched, err := s.compare(&row, request)
	if err != nil {
		return reply, err
	}

	attempt := Attempt{Credential: row.ID, Challenge: issued, Time: max(issued, s.now().UnixMicro()), Failed: !matched}
	after, counted, err := s.store.Count(ctx, attempt)
	switch {
	case err != nil:
		return reply, err
	case !counted:
		return reply, s.whyNotCounted(ctx, row.ID, issued)
	case !matched:
		return reply, s.failed(ctx, &row, after)
	}
	reply.Reenroll = wornOut(after)
	if reply.Renewal, err = s.offerRenewal(&row, reply.Reenroll); err != nil {
		return reply, err
	}
	reply.Token, err = s.issueToken(ctx, &row, request.Nonce)
	return reply, err
}

func (s *Server) liveRow(ctx context.Context, id string) (protocol.Row, error) {
	row, err := s.store.Get(ctx, id)
	switch {
	case errors.Is(err, ErrNotFound):
		return row, errUnknownCredential
	case err == nil && row.Destroyed():
		return row, errRevoked
	}
	return row, err
}

// barred says why Store.Count would refuse a challenge. Whether it refuses depends on no node's clock, so a
// request that was refused here stays refused.
func (s *Server) barred(state protocol.Attempts, issued int64) error {
	switch wait := s.waitLeft(state); {
	case state.Left() == 0:
		return errDisabled
	case issued < state.WaitUntil && wait > 0:
		return &protocol.Error{Code: protocol.CodeWait, Message: "several attempts have failed: wait before the next", RetryAfter: wait}
	case issued < state.WaitUntil || issued <= state.LastChallenge:
		return errChallengeUsed
	}
	return nil
}

func (s *Server) waitLeft(state protocol.Attempts) int {
	if state.WaitUntil == 0 {
		return 0
	}
	return seconds(time.UnixMicro(state.WaitUntil).Sub(s.now()))
}

func (s *Server) whyNotCounted(ctx context.Context, id string, issued int64) error {
	row, err := s.liveRow(ctx, id)
	if err != nil {
		return err
	}
	return cmp.Or[error](s.barred(row.Attempts, issued), errChallengeUsed)
}

func (s *Server) compare(row *protocol.Row, request protocol.SignInRequest) (bool, error) {
	rule, served := s.policies.rules[row.Profile]
	if !served {
		return false, errProfileRetired
	}
	sent, err := s.keys.decrypt(request.Template, request.BoundBytes(row.Origin))
	if err != nil {
		return false, err
	}
	probe, err := rule.parseTemplate(sent)
	if err != nil {
		return false, err
	}
	plain, err := s.keys.open(row)
	if errors.Is(err, errRecordDamaged) {
		s.log.Error("a record does not open", "credential", row.ID)
		return false, errBadRecord
	} else if err != nil {
		return false, err
	}
	var enrolled core.Template
	if err := enrolled.UnmarshalBinary(plain); err != nil {
		return false, err
	}
	score, err := core.Match(enrolled, probe)
	return score >= rule.minScore, err
}

// failed reports a counted failure.
func (s *Server) failed(ctx context.Context, row *protocol.Row, after protocol.Attempts) error {
	s.audit(ctx, EventNoMatch, row, slog.Int("failures", after.Failures), slog.Int("lifetimeFailures", after.LifetimeFailures))
	if after.Left() == 0 {
		s.audit(ctx, EventDisable, row)
		return errDisabled
	}
	return &protocol.Error{
		Code: protocol.CodeNoMatch, Message: "the sample does not match",
		RetryAfter: s.waitLeft(after), AttemptsLeft: after.Left(), Reenroll: wornOut(after),
	}
}

func wornOut(state protocol.Attempts) bool {
	return state.LifetimeFailures >= protocol.ReenrollAtFailures
}
