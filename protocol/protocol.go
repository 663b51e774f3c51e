// Package protocol defines what a device, an application and a faceveil server say to each other: routes,
// messages, error codes, limits and the bytes that get signed. openapi.yaml describes the same API.
//
// The browser module links this package, so it stays clear of fmt, encoding/json and crypto/ed25519.
// Binary values travel as unpadded base64url, and times as Unix milliseconds unless a field says otherwise.
package protocol

// Routes that need no admin token, relative to the server's base URL.
const (
	PathProfiles      = "/v1/profiles"
	PathEnrollOptions = "/v1/enroll/options"
	PathEnroll        = "/v1/enroll"
	PathChallenge     = "/v1/challenge"
	PathSignIn        = "/v1/sign-in"
	PathStanding      = "/v1/standing"
	PathPasskey       = "/v1/passkey"
	PathKeys          = "/.well-known/jwks.json"
	PathLive          = "/healthz"
	PathReady         = "/readyz"
)

// Routes for the application's backend and the operator. User names travel in bodies, out of access logs.
const (
	PathGrant       = "/v1/admin/grant"
	PathCredentials = "/v1/admin/credentials"
	PathRevoke      = "/v1/admin/revoke"
	PathErase       = "/v1/admin/erase"
	PathSecrets     = "/v1/admin/secrets"
	PathReseal      = "/v1/admin/reseal"
	PathExport      = "/v1/admin/export"
	PathImport      = "/v1/admin/import"
)

// DefaultIssuer is the iss claim of tokens unless the server is given another.
const DefaultIssuer = "faceveil"

// Limits on size, in bytes unless named otherwise.
const (
	MaxBody       = 128 << 10 // holds the largest template
	MaxImportBody = 8 << 20
	MaxText       = 256 // a user, label, consent version or origin
	MaxNonce      = 512
	MaxBatchRows  = 1000 // of one reseal, export or import call
)

// Lifetimes, in seconds.
const (
	GrantSeconds     = 300
	ChallengeSeconds = 60
	TokenSeconds     = 60
)

// Caps on failed sign-ins of one credential.
const (
	FailuresBeforeWait  = 5 // in a row; each further one doubles the wait
	FirstWaitSeconds    = 30
	MaxFailuresInARow   = 10
	MaxLifetimeFailures = 100
	ReenrollAtFailures  = 80 // from this many in its life, replies advise enrolling again and a match offers a renewal
	// A run of failures too short for a wait leaves the lifetime count if a match comes this soon after its first.
	ForgivenSeconds = 180
)
