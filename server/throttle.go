package server

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/faceveil/faceveil/protocol"
)

// slowLaneWidth is how many sign-ins from addresses over their limit are looked up at once. The rest of the store's
// connections stay free for other addresses.
const slowLaneWidth = 4

// maxOverLimitInFlight bounds the memory of their bodies. Under `serve`, one address can hold half of these places.
const maxOverLimitInFlight = 4096

// enterSlowLane makes a request from an address over its limit wait for its turn at the store.
func (s *Server) enterSlowLane(ctx context.Context) (leave func(), _ error) {
	if callerOf(ctx).overLimit == nil {
		return func() {}, nil
	}
	select {
	case s.slowLane <- struct{}{}:
		return func() { <-s.slowLane }, nil
	case <-ctx.Done():
		return nil, callerOf(ctx).overLimit
	}
}

// rateLimited is nil unless the wait is positive.
func rateLimited(wait time.Duration, sender string) error {
	if wait <= 0 {
		return nil
	}
	return &protocol.Error{Code: protocol.CodeRateLimited, Message: "too many requests from this " + sender, RetryAfter: seconds(wait)}
}

// drawAllowance charges a credential or a grant for a request that has proved to be its own, if the address cannot pay.
func (s *Server) drawAllowance(ctx context.Context, id string) error {
	if callerOf(ctx).overLimit == nil {
		return nil
	}
	return rateLimited(s.throttleDevice(id), "device")
}

// provesNothing reports whether the error refuses a request that anyone could have sent.
func provesNothing(err error) bool {
	refusal, refused := errors.AsType[*protocol.Error](err)
	if !refused {
		return false
	}
	switch refusal.Code {
	case protocol.CodeBadRequest, protocol.CodeBadGrant, protocol.CodeBadChallenge, protocol.CodeBadSignature, protocol.CodeUnknownCredential:
		return true
	default:
		return false
	}
}

// readiness is what the store last said, and in which second it was last asked.
type readiness struct {
	asked   atomic.Int64
	failing atomic.Bool
}

// ready never refuses for the rate, which would take the node out of service. Addresses over their limit share one
// question to the store each second.
func (s *Server) ready(ctx context.Context) error {
	if now := s.now().Unix(); s.readiness.asked.Swap(now) == now && callerOf(ctx).overLimit != nil {
		if s.readiness.failing.Load() {
			return errUnavailable
		}
		return nil
	}
	err := s.store.Ping(context.WithoutCancel(ctx)) // a caller who hangs up must not decide what others hear
	s.readiness.failing.Store(err != nil)
	return err
}
