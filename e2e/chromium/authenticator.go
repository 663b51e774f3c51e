package chromium

import (
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/cdproto/webauthn"
)

// Authenticator is a virtual one. It serves one tab, and answers its prompts at once.
type Authenticator struct {
	page *Page
	id   webauthn.AuthenticatorID
}

// AuthenticatorKind changes the options of AddAuthenticator.
type AuthenticatorKind func(*webauthn.VirtualAuthenticatorOptions)

// SecurityKey is not synced, and gives the PRF's output only when it is asked for an assertion.
func SecurityKey(o *webauthn.VirtualAuthenticatorOptions) {
	o.Transport, o.HasPrf, o.HasHmacSecret = webauthn.AuthenticatorTransportUsb, false, true
	o.DefaultBackupEligibility, o.DefaultBackupState = false, false
}

// WithoutPRF makes passkeys that can only sign.
func WithoutPRF(o *webauthn.VirtualAuthenticatorOptions) { o.HasPrf = false }

// AddAuthenticator gives the tab a platform's provider of synced passkeys, with the PRF, or else another kind.
func (p *Page) AddAuthenticator(kinds ...AuthenticatorKind) Authenticator {
	p.tb.Helper()
	options := webauthn.VirtualAuthenticatorOptions{
		Protocol: webauthn.AuthenticatorProtocolCtap2, Ctap2version: webauthn.Ctap2versionCtap21, Transport: webauthn.AuthenticatorTransportInternal,
		HasResidentKey: true, HasUserVerification: true, IsUserVerified: true, AutomaticPresenceSimulation: true,
		HasPrf: true, DefaultBackupEligibility: true, DefaultBackupState: true,
	}
	for _, kind := range kinds {
		kind(&options)
	}
	Command(p, webauthn.Enable, webauthn.EnableParams{})
	return Authenticator{p, Command(p, webauthn.AddVirtualAuthenticator, webauthn.AddVirtualAuthenticatorParams{Options: &options}).AuthenticatorID}
}

// Passkeys returns those that it holds.
func (a Authenticator) Passkeys() []*webauthn.Credential {
	return Command(a.page, webauthn.GetCredentials, webauthn.GetCredentialsParams{AuthenticatorID: a.id}).Credentials
}

// Unlocks sets whether the person passes its own check. While they do not, its answers say so.
func (a Authenticator) Unlocks(unlocks bool) {
	// SetUserVerified would use up its tries, and lock it for good.
	Command(a.page, webauthn.SetResponseOverrideBits, webauthn.SetResponseOverrideBitsParams{AuthenticatorID: a.id, IsBadUV: new(!unlocks)})
}

// Answers sets whether anyone attends to it. While nobody does, a prompt stays open.
func (a Authenticator) Answers(answers bool) {
	Command(a.page, webauthn.SetAutomaticPresenceSimulation, webauthn.SetAutomaticPresenceSimulationParams{AuthenticatorID: a.id, Enabled: answers})
}

// Remove takes it away, with its passkeys.
func (a Authenticator) Remove() {
	Command(a.page, webauthn.RemoveVirtualAuthenticator, webauthn.RemoveVirtualAuthenticatorParams{AuthenticatorID: a.id})
}

// Wipe deletes all that an origin has stored in the browser. Passkeys stay.
func (p *Page) Wipe(origin string) {
	Command(p, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: origin, StorageTypes: "all"})
}
