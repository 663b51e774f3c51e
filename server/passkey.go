package server

import (
	"context"
	"errors"
	"slices"

	"github.com/faceveil/faceveil/protocol"
)

// passkey finds the credential that now stands for a passkey. Anyone who knows the handle may ask, so the reply
// names nobody: the device learns the user from standing, once it can sign.
func (s *Server) passkey(ctx context.Context, request protocol.PasskeyRequest) (reply protocol.PasskeyResponse, err error) {
	raw, err := protocol.Decode(request.Handle)
	handle, ok := protocol.ParseHandle(raw)
	if err != nil || !ok {
		return reply, badRequest("handle must be the user handle of a faceveil passkey, in unpadded base64url")
	}
	leave, err := s.enterSlowLane(ctx)
	if err != nil {
		return reply, err
	}
	defer leave()
	row, err := s.latestInLine(ctx, handle.FirstCredential())
	if err != nil {
		return reply, err
	}
	if err := s.checkOrigin(row.Origin, callerOf(ctx).origin); err != nil {
		return reply, err
	}
	return protocol.PasskeyResponse{Credential: row.ID, Profile: row.Profile, PublicKey: protocol.Encode(row.PublicKey)}, nil
}

// latestInLine answers revoked only if a tombstone proves that the line has ended, since a device then has the passkey
// deleted. Without one, the live row may be in a part of an import that has not arrived.
func (s *Server) latestInLine(ctx context.Context, id string) (protocol.Row, error) {
	member, err := s.store.Get(ctx, id)
	if errors.Is(err, ErrNotFound) {
		return member, errUnknownCredential
	} else if err != nil {
		return member, err
	}
	line, err := s.lineFrom(ctx, member)
	if err != nil {
		return member, err
	}
	refusal := errUnknownCredential
	if slices.ContainsFunc(line, isTombstone) {
		refusal = errRevoked
	}
	live := slices.DeleteFunc(line, func(row protocol.Row) bool { return len(row.PublicKey) == 0 })
	for _, row := range live {
		if !slices.ContainsFunc(live, func(other protocol.Row) bool { return other.Grant == successorGrant(row) }) {
			return row, nil
		}
	}
	return member, refusal
}

// closePasskeyLines puts a tombstone after each of the destroyed rows that was a passkey's when it was listed.
func (r *Records) closePasskeyLines(ctx context.Context, listed, destroyed []protocol.Row) error {
	var ended []protocol.Row
	for _, row := range listed {
		if passkeyInfo(row.PublicKey) != nil && slices.ContainsFunc(destroyed, func(gone protocol.Row) bool { return gone.ID == row.ID }) {
			ended = append(ended, row)
		}
	}
	if len(ended) == 0 {
		return nil
	}
	_, err := r.store.Insert(ctx, tombstonesAfter(ended)...)
	return err
}

// checkPasskeyKey keeps a line with its passkey, and the id that leads to the line for its first credential.
// old is the key that is renewed, if any.
func checkPasskeyKey(publicKey, old []byte) error {
	next, isPasskey := protocol.ParsePasskeyKey(publicKey)
	before, wasPasskey := protocol.ParsePasskeyKey(old)
	switch renewal := old != nil; {
	case isPasskey && next.Renewed != renewal:
		return badRequest("publicKey must be marked as renewed in a renewal, and only there")
	case renewal && (isPasskey != wasPasskey || next.Handle != before.Handle):
		return badRequest("a renewal must keep the credential's passkey, and cannot add one")
	}
	return nil
}

func passkeyInfo(publicKey []byte) *protocol.PasskeyInfo {
	key, ok := protocol.ParsePasskeyKey(publicKey)
	if !ok {
		return nil
	}
	return &protocol.PasskeyInfo{Handle: protocol.Encode(key.Handle[:]), Synced: key.Synced}
}
