//go:build !js

package protocol_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/protocol"
)

// passkeyVectors reads the manual's blocks of "name = value". An indented line continues the one before it.
func passkeyVectors(t *testing.T) (blocks []map[string]string) {
	_, section, _ := strings.Cut(manual.Read(t, "http-api.md"), "### Passkey test vectors")
	_, section, _ = strings.Cut(section, "```\n")
	section, _, _ = strings.Cut(section, "\n```")
	for block := range strings.SplitSeq(regexp.MustCompile(`\n +`).ReplaceAllString(section, ""), "\n\n") {
		values := map[string]string{}
		for line := range strings.Lines(block) {
			name, value, _ := strings.Cut(line, "=")
			values[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
		blocks = append(blocks, values)
	}
	require.Len(t, blocks, 3)
	return blocks
}

func seedOf(t *testing.T, passkey protocol.Passkey, key protocol.PasskeyKey, text string) ([protocol.SeedSize]byte, error) {
	profile, err := core.ParseProfile(text)
	require.NoError(t, err)
	return passkey.Seed(&key, profile.String(), profile.HasDefaultScheme())
}

// Every passkey that has been made depends on these values.
func TestPasskeyVectorsOfTheManual(t *testing.T) {
	blocks := passkeyVectors(t)
	unhex := func(text string) []byte {
		raw, err := hex.DecodeString(text)
		require.NoError(t, err)
		return raw
	}
	site := protocol.Site{Origin: blocks[0]["origin"], Server: blocks[0]["server"]}
	handle := protocol.NewHandle([protocol.HandleRandomSize]byte(unhex(blocks[0]["random"])), site, blocks[1]["profile"])
	assert.Equal(t, blocks[0]["handle"], hex.EncodeToString(handle[:]))
	assert.Equal(t, "fvp1", protocol.Encode(handle[:])[:4])
	assert.Equal(t, blocks[1]["credential id"], handle.FirstCredential())
	manual.Says(t, "http-api.md", "`%s`", protocol.PasskeyInput)

	for _, vector := range blocks[1:] {
		raw := bytes.Join([][]byte{handle[:], unhex(vector["flags"]), unhex(vector["salt"]), unhex(vector["Ed25519 key"])}, nil)
		key, ok := protocol.ParsePasskeyKey(raw)
		require.True(t, ok)
		seed, err := seedOf(t, protocol.Passkey{Site: site, Handle: handle, Secret: unhex(blocks[0]["secret"])}, key, vector["profile"])
		require.NoError(t, err)
		transformKey, signingSeed := protocol.DeriveKeys(seed)
		assert.Equal(t, vector["seed"], hex.EncodeToString(seed[:]))
		assert.Equal(t, vector["transform key"], hex.EncodeToString(transformKey))
		assert.EqualValues(t, key.Signing[:], ed25519.NewKeyFromSeed(signingSeed).Public())
		assert.Equal(t, vector["credential id"], protocol.CredentialID(raw))
	}
}

const enrolledProfile = "old/128/sign:k=16384,proj=hadamard"

func newPasskey(site protocol.Site, random byte) (protocol.Passkey, protocol.PasskeyKey) {
	handle := protocol.NewHandle([protocol.HandleRandomSize]byte{random}, site, enrolledProfile)
	return protocol.Passkey{Site: site, Handle: handle, Secret: make([]byte, 32)}, protocol.PasskeyKey{Handle: handle}
}

func TestPasskeyFixesItsProfileAndSite(t *testing.T) {
	site := protocol.Site{Origin: "https://a.example", Server: "https://a.example/face/"}
	passkey, first := newPasskey(site, 0)
	renewed := first
	renewed.Renewed = true
	for profile, allowed := range map[string][2]bool{
		enrolledProfile:        {true, true},
		"new/512/sign:k=16384": {false, true},
		"old/128/sign":         {false, true},
		"new/512/sign":         {false, true},
		"old/128/sign:k=65536": {false, false},
		"old/128/urp":          {false, false},
	} {
		for i, key := range []protocol.PasskeyKey{first, renewed} {
			_, err := seedOf(t, passkey, key, profile)
			assert.Equal(t, allowed[i], err == nil, "%s, renewed: %v", profile, key.Renewed)
		}
	}
	for name, change := range map[string]func(*protocol.Passkey){
		"origin": func(p *protocol.Passkey) { p.Site.Origin += ":8443" },
		"server": func(p *protocol.Passkey) { p.Site.Server += "other/" },
		"handle": func(p *protocol.Passkey) { *p, _ = newPasskey(site, 1) },
		"secret": func(p *protocol.Passkey) { p.Secret = nil },
	} {
		changed := passkey
		change(&changed)
		_, err := seedOf(t, changed, first, enrolledProfile)
		assert.Error(t, err, name)
	}
}

func TestEachInputGivesAnotherSeed(t *testing.T) {
	site := protocol.Site{Origin: "https://a.example", Server: "https://a.example/"}
	seeds := map[[protocol.SeedSize]byte]bool{}
	add := func(passkey protocol.Passkey, key protocol.PasskeyKey, profile string) {
		seed, err := seedOf(t, passkey, key, profile)
		require.NoError(t, err)
		assert.False(t, seeds[seed])
		seeds[seed] = true
	}
	for _, other := range []protocol.Site{site, {Origin: "https://b.example", Server: site.Server}, {Origin: site.Origin, Server: "https://b.example/"}} {
		for random := range byte(2) {
			passkey, key := newPasskey(other, random)
			add(passkey, key, enrolledProfile)
			for _, input := range []*byte{&passkey.Secret[31], &key.Salt[15]} {
				*input++
				add(passkey, key, enrolledProfile)
			}
			for _, flag := range []*bool{&key.Synced, &key.Renewed} {
				*flag = true
				add(passkey, key, enrolledProfile)
			}
			add(passkey, key, "old/128/sign")
		}
	}
}

func FuzzPasskeyKey(f *testing.F) {
	_, key := newPasskey(protocol.Site{}, 0)
	f.Add(key.Bytes())
	f.Add(key.Handle[:])
	f.Add(make([]byte, protocol.PasskeyKeySize))
	f.Fuzz(func(t *testing.T, raw []byte) {
		require.Len(t, protocol.CredentialID(raw), protocol.CredentialIDLength)
		if key, ok := protocol.ParsePasskeyKey(raw); ok {
			require.Equal(t, raw, key.Bytes())
			require.Equal(t, !key.Renewed, protocol.CredentialID(raw) == key.Handle.FirstCredential())
		}
	})
}
