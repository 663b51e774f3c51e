package protocol

import (
	"errors"
	"strings"
)

// PasskeyInput is what a passkey's PRF is evaluated at. A device cannot vary it, since it asks before it knows the passkey.
const PasskeyInput = "faceveil/v1/passkey"

// Sizes of a passkey's values, in bytes.
const (
	HandleSize       = 64 // the most that WebAuthn allows
	HandleRandomSize = HandleSize - len(handleMagic) - 3*digestSize
	SaltSize         = 16
	PasskeyKeySize   = recipeSize + SeedSize

	digestSize = 16
	recipeSize = HandleSize + 1 + SaltSize
)

// handleMagic tells these passkeys from the site's others. In base64url it reads "fvp1".
const handleMagic = "\x7e\xfa\x75"

// Where a handle's digests start.
const (
	siteAt    = len(handleMagic) + HandleRandomSize
	profileAt = siteAt + digestSize
	schemeAt  = profileAt + digestSize
)

const (
	flagRenewed = 1 << iota
	flagSynced
)

// Site is a page's origin, and the URL at which that page reaches the server.
type Site struct{ Origin, Server string }

// Handle is a passkey's user handle, which no server can change. It fixes the site and the profile of the enrolment.
type Handle [HandleSize]byte

// NewHandle takes the text of a resolved profile. The random bytes keep one enrolment's passkey from overwriting another's.
func NewHandle(random [HandleRandomSize]byte, site Site, profile string) (h Handle) {
	copy(h[:], handleMagic+string(random[:])+site.digest()+profileDigest(profile)+schemeDigest(profile))
	return h
}

// ParseHandle reports false for the user handle of a passkey that faceveil did not make.
func ParseHandle(raw []byte) (Handle, bool) {
	if len(raw) != HandleSize || string(raw[:len(handleMagic)]) != handleMagic {
		return Handle{}, false
	}
	return Handle(raw), true
}

// IsFor reports whether the passkey was made for this site.
func (h Handle) IsFor(site Site) bool { return h.holds(siteAt, site.digest()) }

// FirstCredential returns the id of the credential that the passkey enrols. Its row outlasts it, and leads to its renewals.
func (h Handle) FirstCredential() string { return CredentialID(h[:]) }

func (h Handle) holds(at int, digest string) bool { return string(h[at:at+digestSize]) == digest }

func (s Site) digest() string { return digest("faceveil/v1/passkey-site", s.Origin, s.Server) }

func profileDigest(profile string) string { return digest("faceveil/v1/passkey-profile", profile) }

func schemeDigest(profile string) string {
	_, scheme, _ := strings.CutLast(profile, "/")
	return digest("faceveil/v1/passkey-scheme", scheme)
}

func digest(label string, fields ...string) string {
	return string(derive(label, Frame(label, fields...), digestSize))
}

// PasskeyKey is the public key of a credential whose keys a passkey holds. It carries all but the secret that they derive
// from, so the server stores that, the record's seal covers it, and the passkey's other devices can fetch it.
type PasskeyKey struct {
	Handle Handle
	// Renewed is false only for the passkey's first credential.
	Renewed bool
	// Synced is WebAuthn's backup state, as the device saw it when it made the key.
	Synced bool
	// Salt is drawn for each template that is sent to be stored.
	Salt [SaltSize]byte
	// Signing is the Ed25519 key that follows from Seed.
	Signing [SeedSize]byte
}

// ParsePasskeyKey reports false for any other kind of public key.
func ParsePasskeyKey(publicKey []byte) (k PasskeyKey, ok bool) {
	if len(publicKey) != PasskeyKeySize || publicKey[HandleSize] > flagRenewed|flagSynced {
		return k, false
	}
	handle, ok := ParseHandle(publicKey[:HandleSize])
	if !ok {
		return k, false
	}
	flags := publicKey[HandleSize]
	return PasskeyKey{
		Handle: handle, Renewed: flags&flagRenewed != 0, Synced: flags&flagSynced != 0,
		Salt: [SaltSize]byte(publicKey[HandleSize+1:]), Signing: [SeedSize]byte(publicKey[recipeSize:]),
	}, true
}

// Bytes reverses ParsePasskeyKey.
func (k *PasskeyKey) Bytes() []byte {
	raw := make([]byte, PasskeyKeySize)
	copy(raw, k.Handle[:])
	if k.Renewed {
		raw[HandleSize] |= flagRenewed
	}
	if k.Synced {
		raw[HandleSize] |= flagSynced
	}
	copy(raw[HandleSize+1:], k.Salt[:])
	copy(raw[recipeSize:], k.Signing[:])
	return raw
}

// Passkey is what a device has after a prompt.
type Passkey struct {
	Site   Site
	Handle Handle
	// Secret is the PRF's output at PasskeyInput.
	Secret []byte
}

// Seed returns the seed for DeriveKeys, unless the passkey rules the profile out. It ignores k.Signing. If k came from
// the server, the caller must check that the seed gives that key: only a holder of the passkey can then have chosen k
// and the profile. isDefault says that the profile has the default scheme with its presets.
func (p Passkey) Seed(k *PasskeyKey, profile string, isDefault bool) (seed [SeedSize]byte, _ error) {
	const label = "faceveil/v1/passkey-seed"
	switch {
	case len(p.Secret) != SeedSize:
		return seed, errors.New("the passkey's PRF did not give 32 bytes")
	case k.Handle != p.Handle || !p.Handle.IsFor(p.Site):
		return seed, errors.New("the passkey is for another credential or site")
	case !k.Renewed && !p.Handle.holds(profileAt, profileDigest(profile)):
		return seed, errors.New("the passkey was made for another profile")
	case !isDefault && !p.Handle.holds(schemeAt, schemeDigest(profile)):
		return seed, errors.New("a renewal must keep the passkey's scheme, or take the default one")
	}
	input := Frame(label, string(p.Secret), p.Site.Origin, p.Site.Server, profile, string(k.Bytes()[:recipeSize]))
	return [SeedSize]byte(derive(label, input, SeedSize)), nil
}
