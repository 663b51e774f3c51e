//go:build js && wasm

package main

import (
	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/protocol"
)

// takeSite takes the origin and the server's URL, with which these commands start.
func takeSite() (protocol.Site, [][]byte) {
	args := takeArguments()
	return protocol.Site{Origin: string(args[0]), Server: string(args[1])}, args[2:]
}

// NewHandle takes the site, a profile and enough random bytes, and returns a new passkey's user handle.
//
//go:wasmexport newHandle
func NewHandle() int32 {
	site, args := takeSite()
	profile, err := core.ParseProfile(string(args[0]))
	if err != nil {
		return refuse(err)
	}
	if profile.Scheme.Baseline() {
		return ^reply(baselineRefusal)
	}
	handle := protocol.NewHandle([protocol.HandleRandomSize]byte(args[1]), site, profile.String())
	return reply(handle[:])
}

// CheckHandle takes the site and a passkey's user handle, and refuses one that was not made for that site.
//
//go:wasmexport checkHandle
func CheckHandle() int32 {
	site, args := takeSite()
	if handle, ok := protocol.ParseHandle(args[0]); !ok || !handle.IsFor(site) {
		return ^reply("the passkey is not one for face sign-in at this origin and server")
	}
	return 0
}

// DraftKey takes a handle, enough random bytes, and a byte each for renewed and synced.
// It returns the text of a public key that still lacks its signing key.
//
//go:wasmexport draftKey
func DraftKey() int32 {
	args := takeArguments()
	key := protocol.PasskeyKey{
		Handle: protocol.Handle(args[0]), Salt: [protocol.SaltSize]byte(args[1]), Renewed: args[2][0] != 0, Synced: args[2][1] != 0,
	}
	return reply(protocol.Encode(key.Bytes()))
}

// PasskeyKeys takes the site, a passkey's handle and secret, a profile, and the text of a public key or a draft.
// It returns the transform key, followed by the signing key's seed.
//
//go:wasmexport passkeyKeys
func PasskeyKeys() int32 {
	site, args := takeSite()
	profile, err := core.ParseProfile(string(args[2]))
	if err != nil {
		return refuse(err)
	}
	key, ok := parsePasskeyKey(args[3])
	if !ok {
		return ^reply("the public key is not a passkey's")
	}
	passkey := protocol.Passkey{Site: site, Handle: protocol.Handle(args[0]), Secret: args[1]}
	seed, err := passkey.Seed(&key, profile.String(), profile.HasDefaultScheme())
	if err != nil {
		return refuse(err)
	}
	transformKey, signingSeed := protocol.DeriveKeys(seed)
	return reply(string(transformKey) + string(signingSeed))
}

// CompleteKey takes the text of a key that PasskeyKeys has accepted, and of its Ed25519 key. It returns them as one.
//
//go:wasmexport completeKey
func CompleteKey() int32 {
	args := takeArguments()
	key, _ := parsePasskeyKey(args[0])
	signing, _ := protocol.Decode(string(args[1])) // from WebCrypto
	copy(key.Signing[:], signing)
	return reply(key.Bytes())
}

// ModelOf takes a profile.
//
//go:wasmexport modelOf
func ModelOf() int32 {
	profile, err := core.ParseProfile(string(takeArguments()[0]))
	if err != nil {
		return refuse(err)
	}
	return reply(profile.Model)
}

func parsePasskeyKey(text []byte) (protocol.PasskeyKey, bool) {
	raw, err := protocol.Decode(string(text))
	key, ok := protocol.ParsePasskeyKey(raw)
	return key, ok && err == nil
}
