package protocol

// ProfileList holds the profiles that are open to enrolment, in the server's order of preference.
type ProfileList struct {
	Profiles []OfferedProfile `json:"profiles"`
}

// EnrollOptionsRequest asks what a grant allows, without spending it.
type EnrollOptionsRequest struct {
	Grant string `json:"grant"`
}

// EnrollOptions tells a device whom it is about to enrol, and how it may protect the embeddings.
type EnrollOptions struct {
	User   string `json:"user"`
	Origin string `json:"origin"`
	// Profiles are in the server's order of preference, and those for sign-in only come last.
	Profiles []OfferedProfile `json:"profiles"`
}

// OfferedProfile is a profile in its text form, with the parts by which a device picks one.
type OfferedProfile struct {
	Profile string `json:"profile"`
	Model   string `json:"model"`
	Dim     int    `json:"dim"`
	// SignInOnly marks a profile that takes no new enrolment. A device that picks by length must still count it,
	// since its embeddings may be of this model.
	SignInOnly bool `json:"signInOnly,omitempty"`
	// LinkCosine is for core.CheckOnePerson, which the samples must pass before they are enrolled.
	LinkCosine float64 `json:"linkCosine,omitempty"`
}

// EnrollRequest spends a grant on a new credential. Sending it again succeeds and changes nothing.
type EnrollRequest struct {
	Grant   string `json:"grant"`
	Profile string `json:"profile"`
	Label   string `json:"label,omitempty"`
	// Replaces names the user's earlier credential on this device, which the server then revokes.
	Replaces string `json:"replaces,omitempty"`
	// PublicKey is an Ed25519 key, an uncompressed P-256 point, or a PasskeyKey.
	PublicKey string `json:"publicKey"`
	// Template is encrypted to the grant's TemplateKey.
	Template  string `json:"template"`
	Signature string `json:"signature"`
	// Endorsement, in a renewal only, is the old credential's signature of the same bytes.
	Endorsement string `json:"endorsement,omitempty"`
}

// EnrollResponse confirms that the credential is stored.
type EnrollResponse struct {
	Credential string `json:"credential"`
	User       string `json:"user"`
}

// ChallengeRequest starts a sign-in.
type ChallengeRequest struct {
	Credential string `json:"credential"`
}

// ChallengeResponse holds a challenge that serves one attempt.
type ChallengeResponse struct {
	Challenge string `json:"challenge"`
}

// SignInRequest is one attempt.
type SignInRequest struct {
	Credential string `json:"credential"`
	Challenge  string `json:"challenge"`
	// Nonce is the application's, and comes back in the token.
	Nonce string `json:"nonce,omitempty"`
	// Template is encrypted to the challenge's TemplateKey.
	Template  string `json:"template"`
	Signature string `json:"signature"`
}

// Standing answers a SignInRequest without a template: the credential may make an attempt.
type Standing struct {
	Credential string `json:"credential"`
	// The rest is for a device that has only a passkey, and so has stored none of it.
	User      string `json:"user"`
	Label     string `json:"label"`
	CreatedAt int64  `json:"createdAt"`
}

// PasskeyRequest asks which credential now stands for the passkey with this user handle.
type PasskeyRequest struct {
	Handle string `json:"handle"`
}

// PasskeyResponse holds what Passkey.Seed needs.
type PasskeyResponse struct {
	Credential string `json:"credential"`
	Profile    string `json:"profile"`
	PublicKey  string `json:"publicKey"`
}

// SignInResponse holds an EdDSA JWT with the claims iss, sub, aud, nonce, jti, cred, dev, enrolled_at, iat and exp.
type SignInResponse struct {
	Token string `json:"token"`
	// Reenroll says that the credential has used up most of its lifetime failures.
	Reenroll bool `json:"reenroll,omitempty"`
	// Renewal is set if the credential is worn out, or the server prefers another profile.
	Renewal *Renewal `json:"renewal,omitempty"`
}

// Renewal lets the device that has just signed in replace its credential, with an EnrollRequest under new keys.
type Renewal struct {
	Grant string `json:"grant"`
	// Profiles are in the server's order of preference.
	Profiles []OfferedProfile `json:"profiles"`
}

// KeySet is the JSON Web Key Set that tokens are checked against.
type KeySet struct {
	Keys []TokenKey `json:"keys"`
}

// TokenKey is an Ed25519 public key in the form of RFC 8037.
type TokenKey struct {
	Type      string `json:"kty"`
	Curve     string `json:"crv"`
	Algorithm string `json:"alg"`
	Use       string `json:"use"`
	ID        string `json:"kid"`
	X         string `json:"x"`
}

// Health is the reply of a server that is well.
type Health struct {
	Status string `json:"status"`
}
