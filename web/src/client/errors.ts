/** Failures that the SDK finds itself. */
export type LocalErrorCode =
  | "aborted"
  | "asset_not_found"
  | "bad_response"
  | "enrolled_too_recently"
  | "insecure_context"
  | "invalid_argument"
  | "invalid_embedding"
  | "invalid_token"
  | "model_mismatch"
  | "not_enrolled"
  | "offline"
  | "passkey_cancelled"
  | "passkey_needs_click"
  | "passkey_no_prf"
  | "passkey_unsupported"
  | "storage_unavailable"
  | "timeout"
  | "unsupported_browser"
  | "user_required"
  | "version_mismatch"
  | "wasm_blocked"
  | "wrong_passkey";

/** Refusals by the server. */
export type ServerErrorCode =
  | "bad_challenge"
  | "bad_grant"
  | "bad_record"
  | "bad_request"
  | "bad_signature"
  | "bad_template"
  | "challenge_expired"
  | "challenge_used"
  | "disabled"
  | "grant_expired"
  | "grant_used"
  | "key_used"
  | "method_not_allowed"
  | "no_match"
  | "not_found"
  | "profile_retired"
  | "rate_limited"
  | "revoked"
  | "too_large"
  | "unauthorized"
  | "unavailable"
  | "unknown_credential"
  | "unknown_profile"
  | "wait"
  | "wrong_origin";

/** The codes stay the same between releases, but a newer server may send one that is not listed. */
export type ErrorCode = LocalErrorCode | ServerErrorCode | (string & {});

export interface ErrorDetails extends ErrorOptions {
  /** Seconds until another attempt will be looked at. */
  retryAfter?: number;
  /** With `no_match`: how many more failures in a row disable the credential. */
  attemptsLeft?: number;
  /** The credential is finished, or soon will be: offer to enrol again. */
  reenroll?: boolean;
  /** With `timeout` and `liveness_failed` from a capture: what was in the way, such as `too_dark`. */
  hint?: string;
  /** With `challenge_used`: the challenge to try next, as the SDK does once by itself. */
  challenge?: string;
}

/** The one error that the package throws. Branch on `code`; `message` is for developers. */
export class FaceveilError extends Error {
  override readonly name = "FaceveilError";
  readonly code: ErrorCode;
  readonly retryAfter: number | undefined;
  readonly attemptsLeft: number | undefined;
  readonly reenroll: boolean;
  readonly hint: string | undefined;
  readonly challenge: string | undefined;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, details);
    this.code = code;
    this.retryAfter = details.retryAfter;
    this.attemptsLeft = details.attemptsLeft;
    this.reenroll = details.reenroll ?? false;
    this.hint = details.hint;
    this.challenge = details.challenge;
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is FaceveilError {
  return error instanceof FaceveilError && codes.includes(error.code);
}

/** Guards against callers without types, and against values that a backend left out. */
export function requireText(name: string, value: unknown): asserts value is string {
  if (typeof value !== "string" || value === "") {
    throw new FaceveilError("invalid_argument", `${name} must be a string that is not empty`);
  }
}

export function optionalText(name: string, value: unknown): void {
  // Half a surrogate pair, as slicing an emoji leaves, has no UTF-8 form to sign.
  if (value !== undefined && (typeof value !== "string" || /\p{Surrogate}/u.test(value))) {
    throw new FaceveilError("invalid_argument", `${name} must be a well-formed string`);
  }
}
