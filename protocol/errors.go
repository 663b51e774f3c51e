package protocol

// Code names why a request was refused. Codes are stable; messages are for developers and may change.
type Code string

// The codes. Only CodeNoMatch, and the CodeDisabled that ends a run of them, count as a failed attempt.
const (
	CodeBadRequest        Code = "bad_request"
	CodeBadTemplate       Code = "bad_template"
	CodeUnauthorized      Code = "unauthorized"
	CodeWrongOrigin       Code = "wrong_origin"
	CodeBadSignature      Code = "bad_signature"
	CodeBadGrant          Code = "bad_grant"
	CodeGrantExpired      Code = "grant_expired"
	CodeGrantUsed         Code = "grant_used"
	CodeKeyUsed           Code = "key_used"
	CodeUnknownProfile    Code = "unknown_profile"
	CodeBadChallenge      Code = "bad_challenge"
	CodeChallengeExpired  Code = "challenge_expired"
	CodeChallengeUsed     Code = "challenge_used"
	CodeNoMatch           Code = "no_match"
	CodeDisabled          Code = "disabled"
	CodeRevoked           Code = "revoked"
	CodeProfileRetired    Code = "profile_retired"
	CodeBadRecord         Code = "bad_record"
	CodeUnknownCredential Code = "unknown_credential"
	CodeNotFound          Code = "not_found"
	CodeMethodNotAllowed  Code = "method_not_allowed"
	CodeTooLarge          Code = "too_large"
	CodeWait              Code = "wait"
	CodeRateLimited       Code = "rate_limited"
	CodeUnavailable       Code = "unavailable"
)

// Status returns the HTTP status that goes with the code.
func (c Code) Status() int {
	switch c {
	case CodeBadRequest, CodeBadTemplate, CodeUnknownProfile:
		return 400
	case CodeUnauthorized:
		return 401
	case CodeUnknownCredential, CodeNotFound:
		return 404
	case CodeMethodNotAllowed:
		return 405
	case CodeTooLarge:
		return 413
	case CodeWait, CodeRateLimited:
		return 429
	case CodeUnavailable:
		return 503
	default:
		return 403
	}
}

// Error is the body of every reply whose status is not 200.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// RetryAfter is the number of seconds before another try can succeed.
	RetryAfter int `json:"retryAfter,omitempty"`
	// AttemptsLeft, with CodeNoMatch, is how many more failures in a row disable the credential.
	AttemptsLeft int `json:"attemptsLeft,omitempty"`
	// Reenroll says that the credential is finished, or soon will be.
	Reenroll bool `json:"reenroll,omitempty"`
	// Challenge, with CodeChallengeUsed, is the one to try next. It works even where a clock that ran fast has made
	// those of PathChallenge look old.
	Challenge string `json:"challenge,omitempty"`
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }
