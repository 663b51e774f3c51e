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
	errDisabled          = &protocol.Error{Code: protocol.CodeDisabled, Message: "too many attempts have failed: enrol again", Reenroll: true}
	errProfileRetired    = &protocol.Error{Code: protocol.CodeProfileRetired, Message: "the server no longer accepts this credential's profile: enrol again", Reenroll: true}
	errBadRecord         = &protocol.Error{Code: protocol.CodeBadRecord, Message: "the stored record does not open: enrol again", Reenroll: true}
)

// signIn compares first and counts afterwards, in one conditional write. Until that write has succeeded,
// nothing that a caller can see depends on the comparison.
func (s *Server) signIn(ctx context.Context, request protocol.SignInRequest) (reply protocol.SignInResponse, err error) {
	row, challenge, err := s.admitAttempt(ctx, request)
	if err != nil {
		return reply, err
	}
	matched, err := s.compare(&row, request)
	if err != nil {
		return reply, err
	}
	// Only what is about to use up its challenge draws on the allowance, or a replay could drain it.
	if err := s.drawAllowance(ctx, row.ID); err != nil {
		return reply, err
	}

	attempt := Attempt{Credential: row.ID, Challenge: challenge.place, Time: max(challenge.issued, s.now().UnixMicro()), Failed: !matched}
	after, counted, err := s.store.Count(ctx, attempt)
	switch {
	case err != nil:
		s.auditIfDisabled(ctx, &row)
		return reply, err
	case !counted:
		return reply, s.whyNotCounted(ctx, row.ID)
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

// standing gives a device the refusal that any sample would get, so that it need not take one. It counts nothing.
func (s *Server) standing(ctx context.Context, request protocol.SignInRequest) (reply protocol.Standing, err error) {
	if request.Template != "" {
		return reply, badRequest("this route takes an empty template")
	}
	row, _, err := s.admitAttempt(ctx, request)
	if err != nil {
		return reply, err
	}
	if _, served := s.policies.rules[row.Profile]; !served {
		return reply, errProfileRetired
	}
	return protocol.Standing{Credential: row.ID, User: row.User, Label: row.Label, CreatedAt: time.UnixMicro(row.Created).UnixMilli()}, nil
}

// admitAttempt makes the checks that do not look at the template.
func (s *Server) admitAttempt(ctx context.Context, request protocol.SignInRequest) (row protocol.Row, challenge stamp, err error) {
	if err := cmp.Or(checkID("credential", request.Credential), checkText("nonce", request.Nonce, protocol.MaxNonce)); err != nil {
		return row, challenge, err
	}
	if challenge, err = s.openChallenge(request.Credential, request.Challenge); err != nil {
		return row, challenge, err
	}
	if row, err = s.signer(ctx, request); err != nil {
		return row, challenge, err
	}
	if err := s.finishRenewal(ctx, &row); err != nil {
		return row, challenge, err
	}
	// The write would refuse these too. Refusing here keeps a flood of them away from the writer.
	return row, challenge, s.barred(&row, challenge.place)
}

// signer returns the credential that signed the request. It is all the work that a stranger can cause.
func (s *Server) signer(ctx context.Context, request protocol.SignInRequest) (protocol.Row, error) {
	leave, err := s.enterSlowLane(ctx)
	if err != nil {
		return protocol.Row{}, err
	}
	defer leave()
	row, err := s.liveRow(ctx, request.Credential)
	if err != nil {
		return row, err
	}
	if err := s.checkOrigin(row.Origin, callerOf(ctx).origin); err != nil {
		return row, err
	}
	return row, checkSignature("signature", row.PublicKey, request.SignedBytes(row.Origin), request.Signature)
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
func (s *Server) barred(row *protocol.Row, place int64) error {
	if row.Left() > 0 && place >= nextPlace(row.Attempts) {
		return nil
	}
	return s.refusal(row)
}

func nextPlace(state protocol.Attempts) int64 { return max(state.LastChallenge+1, state.WaitUntil) }

// refusal offers the next place only when no wait is left. Any counted attempt takes that place, so a device cannot
// save such challenges up for a later wait.
func (s *Server) refusal(row *protocol.Row) error {
	switch wait := s.waitLeft(row.Attempts); {
	case row.Left() == 0:
		return errDisabled
	case wait > 0:
		return &protocol.Error{Code: protocol.CodeWait, Message: "several attempts have failed: wait before the next", RetryAfter: wait}
	}
	return &protocol.Error{
		Code: protocol.CodeChallengeUsed, Challenge: s.newChallenge(row.ID, nextPlace(row.Attempts)),
		Message: "the challenge was used, overtaken by a newer one or issued during a wait: try the one in this reply",
	}
}

// waitLeft takes a wait for over if it ends later than the failures could make it: a clock that ran fast has set it.
func (s *Server) waitLeft(state protocol.Attempts) int {
	if state.Failures < protocol.FailuresBeforeWait {
		return 0
	}
	left := time.UnixMicro(state.WaitUntil).Sub(s.now())
	if earned := protocol.FirstWaitSeconds * time.Second << (state.Failures - protocol.FailuresBeforeWait); left > earned+maxClockSkew {
		return 0
	}
	return seconds(left)
}

// auditIfDisabled covers a last attempt that was counted although the store's answer was lost. A restore needs the event.
func (s *Server) auditIfDisabled(ctx context.Context, before *protocol.Row) {
	if before.Left() > 1 {
		return
	}
	if row, err := s.liveRow(ctx, before.ID); err == nil && row.Left() == 0 {
		s.audit(ctx, EventDisable, &row)
	}
}

func (s *Server) whyNotCounted(ctx context.Context, id string) error {
	row, err := s.liveRow(ctx, id)
	if err != nil {
		return err
	}
	return s.refusal(&row)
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
