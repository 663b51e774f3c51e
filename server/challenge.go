package server

import (
	"context"
	"encoding/binary"
	"strings"
	"time"

	"github.com/faceveil/faceveil/protocol"
)

const (
	// maxClockSkew is how far ahead another node's clock may be. A challenge from further in the future would,
	// once used, make every honest one look old.
	maxClockSkew = 10 * time.Second
	stampSize    = 8
)

// challenge reads no row and writes none, so it tells a stranger nothing and costs the database nothing.
func (s *Server) challenge(_ context.Context, request protocol.ChallengeRequest) (reply protocol.ChallengeResponse, err error) {
	if err := checkID("credential", request.Credential); err != nil {
		return reply, err
	}
	stamp := binary.BigEndian.AppendUint64(nil, uint64(s.nextIssueTime()))
	key := s.keys.writer().templateKey()
	tag := s.keys.writer().mac(forChallenge, request.Credential, string(stamp), key)
	return protocol.ChallengeResponse{Challenge: protocol.Encode(append(stamp, tag...)) + "." + key}, nil
}

// nextIssueTime keeps challenges apart on a coarse clock, but follows one that has been set back.
func (s *Server) nextIssueTime() int64 {
	for {
		last, issued := s.lastIssued.Load(), s.now().UnixMicro()
		if issued <= last && last-issued < time.Second.Microseconds() {
			issued = last + 1
		}
		if s.lastIssued.CompareAndSwap(last, issued) {
			return issued
		}
	}
}

// openChallenge returns the issue time of a challenge that is fresh and for this credential.
func (s *Server) openChallenge(credential, text string) (int64, error) {
	text, key, _ := strings.Cut(text, ".")
	raw, err := protocol.Decode(text)
	if err != nil || len(raw) < stampSize || !s.keys.authentic(raw[stampSize:], forChallenge, credential, string(raw[:stampSize]), key) {
		return 0, refuse(protocol.CodeBadChallenge, "the challenge is missing, damaged or for another credential")
	}
	issued := int64(binary.BigEndian.Uint64(raw))
	switch age := s.now().Sub(time.UnixMicro(issued)); {
	case age > protocol.ChallengeSeconds*time.Second:
		return 0, refuse(protocol.CodeChallengeExpired, "the challenge has expired: fetch a new one")
	case age < -maxClockSkew:
		return 0, refuse(protocol.CodeBadChallenge, "the challenge is from the future: the server's clocks disagree")
	}
	return issued, nil
}
