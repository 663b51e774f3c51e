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
	stampSize    = 16
)

// stamp is what a challenge says, in Unix microseconds.
type stamp struct {
	// issued decides whether the challenge is fresh.
	issued int64
	// place must rise with each attempt of a credential. It is the issue time, unless a clock that ran fast has left
	// the credential's last place in the future. Setting that back would let the requests of that time be replayed.
	place int64
}

// challenge reads no row and writes none, so it tells a stranger nothing and costs the database nothing.
func (s *Server) challenge(_ context.Context, request protocol.ChallengeRequest) (reply protocol.ChallengeResponse, err error) {
	if err := checkID("credential", request.Credential); err != nil {
		return reply, err
	}
	return protocol.ChallengeResponse{Challenge: s.newChallenge(request.Credential, 0)}, nil
}

func (s *Server) newChallenge(credential string, leastPlace int64) string {
	issued := s.nextIssueTime()
	raw := binary.BigEndian.AppendUint64(make([]byte, 0, stampSize), uint64(issued))
	raw = binary.BigEndian.AppendUint64(raw, uint64(max(issued, leastPlace)))
	key := s.keys.writer().templateKey()
	tag := s.keys.writer().mac(forChallenge, credential, string(raw), key)
	return protocol.Encode(append(raw, tag...)) + "." + key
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

// openChallenge returns the stamp of a challenge that is fresh and for this credential.
func (s *Server) openChallenge(credential, text string) (stamp, error) {
	text, key, _ := strings.Cut(text, ".")
	raw, err := protocol.Decode(text)
	if err != nil || len(raw) < stampSize || !s.keys.authentic(raw[stampSize:], forChallenge, credential, string(raw[:stampSize]), key) {
		return stamp{}, refuse(protocol.CodeBadChallenge, "the challenge is missing, damaged or for another credential")
	}
	issued := int64(binary.BigEndian.Uint64(raw))
	switch age := s.now().Sub(time.UnixMicro(issued)); {
	case age > protocol.ChallengeSeconds*time.Second:
		return stamp{}, refuse(protocol.CodeChallengeExpired, "the challenge has expired: fetch a new one")
	case age < -maxClockSkew:
		return stamp{}, refuse(protocol.CodeBadChallenge, "the challenge is from the future: the server's clocks disagree")
	}
	return stamp{issued, int64(binary.BigEndian.Uint64(raw[stampSize/2:]))}, nil
}
