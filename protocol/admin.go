package protocol

// GrantRequest asks for leave to enrol a user whom the application has already signed in.
type GrantRequest struct {
	User string `json:"user"`
	// Origin may be left out if the server allows only one.
	Origin string `json:"origin,omitempty"`
	// Consent names the version of the text that the user agreed to.
	Consent string `json:"consent,omitempty"`
}

// GrantResponse holds a grant that serves one enrolment.
type GrantResponse struct {
	Grant     string `json:"grant"`
	ExpiresAt int64  `json:"expiresAt"`
}

// UserRequest names the user whose credentials are to be listed or erased.
type UserRequest struct {
	User string `json:"user"`
}

// Status says whether a credential can sign in.
type Status string

// The statuses. A revoked credential no longer belongs to a user, so it is never listed.
const (
	StatusActive   Status = "active"
	StatusWaiting  Status = "waiting"
	StatusDisabled Status = "disabled"
	StatusRetired  Status = "retired"
)

// CredentialInfo describes one of a user's devices.
type CredentialInfo struct {
	ID string `json:"id"`
	// Device stays the same when a renewal changes ID. It is a token's dev.
	Device           string `json:"device"`
	Label            string `json:"label"`
	Profile          string `json:"profile"`
	Origin           string `json:"origin"`
	Consent          string `json:"consent"`
	Status           Status `json:"status"`
	Failures         int    `json:"failures"`
	LifetimeFailures int    `json:"lifetimeFailures"`
	// CreatedAt is when the face was first enrolled on the device. It is a token's enrolled_at, in milliseconds.
	CreatedAt  int64 `json:"createdAt"`
	LastUsedAt int64 `json:"lastUsedAt,omitempty"`
	// Passkey is nil if one device holds the keys.
	Passkey *PasskeyInfo `json:"passkey,omitempty"`
}

// PasskeyInfo describes the passkey that holds a credential's keys.
type PasskeyInfo struct {
	// Handle is its user handle, with which a page can tell the platform that it is no longer of use.
	Handle string `json:"handle"`
	// Synced is the device's word, at the enrolment or the last renewal, that the passkey's provider had backed it up.
	Synced bool `json:"synced"`
}

// CredentialList holds a user's credentials, oldest first.
type CredentialList struct {
	Credentials []CredentialInfo `json:"credentials"`
}

// RevokeRequest names a credential together with its user, so that one user cannot revoke another's.
type RevokeRequest struct {
	User       string `json:"user"`
	Credential string `json:"credential"`
}

// Destroyed counts the records that a revocation or an erasure destroyed.
type Destroyed struct {
	Destroyed int `json:"destroyed"`
}

// SecretUse counts the records that one secret seals.
type SecretUse struct {
	ID      string `json:"id"`
	Records int    `json:"records"`
	// Held says that the answering node has this secret, and Writes that it is the node's first.
	Held   bool `json:"held"`
	Writes bool `json:"writes"`
}

// SecretList holds the node's secrets in order, then any others that records name.
type SecretList struct {
	Secrets []SecretUse `json:"secrets"`
}

// BatchRequest asks for one step of a pass over all credentials.
type BatchRequest struct {
	// After is the Next of the step before, and empty at first.
	After string `json:"after,omitempty"`
	// Limit is the most rows to handle. Zero means MaxBatchRows.
	Limit int `json:"limit,omitempty"`
}

// ResealResponse reports one step of moving records to the first secret.
type ResealResponse struct {
	Resealed int `json:"resealed"`
	// Unreadable lists the credentials whose record does not open.
	Unreadable []string `json:"unreadable,omitempty"`
	// Next is empty when the pass is complete.
	Next string `json:"next,omitempty"`
}

// Row is a credential as it is stored, exported and imported. A destroyed one keeps only ID and Grant.
// Its times are Unix microseconds, and its binary fields are in standard base64.
type Row struct {
	ID        string `json:"id"`
	Grant     string `json:"grant"`
	User      string `json:"user,omitempty"`
	Origin    string `json:"origin,omitempty"`
	Label     string `json:"label,omitempty"`
	Consent   string `json:"consent,omitempty"`
	Profile   string `json:"profile,omitempty"`
	PublicKey []byte `json:"publicKey,omitempty"`
	// Secret is the id of the secret that seals Record.
	Secret   string `json:"secret,omitempty"`
	Record   []byte `json:"record,omitempty"`
	Created  int64  `json:"created,omitempty"`
	LastUsed int64  `json:"lastUsed,omitempty"`
	Attempts
}

// Destroyed reports whether the credential was revoked, erased or expired.
func (r *Row) Destroyed() bool { return len(r.Record) == 0 }

// Attempts is the part of a Row that decides whether another attempt is allowed.
type Attempts struct {
	Failures         int `json:"failures,omitempty"`
	LifetimeFailures int `json:"lifetimeFailures,omitempty"`
	// LastChallenge is the place of the newest challenge that was used: as a rule, its issue time.
	LastChallenge int64 `json:"lastChallenge,omitempty"`
	// WaitUntil is when a wait ends. In a run of failures too short for one, it is when the run began.
	WaitUntil int64 `json:"waitUntil,omitempty"`
}

// Left returns how many more failures in a row disable the credential. At zero it is disabled.
func (a Attempts) Left() int {
	return max(0, min(MaxFailuresInARow-a.Failures, MaxLifetimeFailures-a.LifetimeFailures))
}

// ExportResponse holds rows in the order of their ids.
type ExportResponse struct {
	Rows []Row `json:"rows"`
	// Next is empty when the pass is complete.
	Next string `json:"next,omitempty"`
}

// ImportRequest adds rows. A live row can only raise a stored one's counts and times; a destroyed row destroys it.
type ImportRequest struct {
	Rows []Row `json:"rows"`
}

// ImportResponse counts what an import changed.
type ImportResponse struct {
	Added     int `json:"added"`
	Destroyed int `json:"destroyed"`
}
