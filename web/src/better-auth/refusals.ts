import type { AuthContext } from "better-auth";
import { APIError } from "better-auth/api";
import type { FaceveilError } from "../client/errors.js";
import { formatWhen } from "./when.js";

/** Each message is for the user, and reaches the element as it is. */
const REFUSALS = {
  FACE_SIGNED_OUT: ["UNAUTHORIZED", "Your session has ended. Sign in again."],
  FACE_SESSION_NOT_FRESH: ["FORBIDDEN", "To set up face sign-in, first sign in again without your face."],
  FACE_IMPERSONATED: ["FORBIDDEN", "Only the account’s owner can set up face sign-in."],
  FACE_ANONYMOUS: ["FORBIDDEN", "To set up face sign-in, first create an account."],
  FACE_PROOF_REFUSED: ["FORBIDDEN", "That try is no longer valid. Try again."],
  FACE_DEVICE_REMOVED: ["FORBIDDEN", "This device was removed. Sign in another way."],
  FACE_DEVICE_UNKNOWN: ["NOT_FOUND", "That device is not on your account."],
  FACE_TOO_RECENT: ["FORBIDDEN", "A face that was just set up can’t confirm anything yet."],
  FACE_TWO_FACTOR: ["FORBIDDEN", "This account uses two-step verification. Sign in another way."],
  FACE_EMAIL_NOT_VERIFIED: ["FORBIDDEN", "Verify your email address first."],
  FACE_NOT_ALLOWED: ["FORBIDDEN", "This account can’t sign in right now."],
  FACE_UNAVAILABLE: ["SERVICE_UNAVAILABLE", "The face service isn’t available right now. Try again later."],
} as const;

export type Code = keyof typeof REFUSALS;

/** In Better Auth's form. */
export const ERROR_CODES = Object.fromEntries(
  Object.entries(REFUSALS).map(([code, [, message]]) => [code, { code, message }]),
) as { [Key in Code]: { code: Key; message: string } };

export function refusal(code: Code): APIError {
  const [status, message] = REFUSALS[code];
  return new APIError(status, { code, message });
}

export function tooRecent(seconds: number): APIError {
  const when = formatWhen(seconds, "en");
  const { code, message } = ERROR_CODES.FACE_TOO_RECENT;
  return new APIError("FORBIDDEN", { code, message: `${message} Try again ${when}.`, retryAfter: Math.ceil(seconds) });
}

/** Awaits a call to faceveil. A failure becomes a refusal for the user, and an outage's cause goes to the log. */
export async function orRefusal<T>({ logger }: Pick<AuthContext, "logger">, call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    // Not instanceof: a ready Admin may come from another bundle.
    const { code, retryAfter = 0 } = error as FaceveilError;
    if (code === "invalid_token") throw refusal("FACE_PROOF_REFUSED");
    if (code === "enrolled_too_recently") throw tooRecent(retryAfter);
    if (code === "unknown_credential") throw refusal("FACE_DEVICE_UNKNOWN");
    logger.error(`faceveil: ${code}: ${String(error)}`);
    throw refusal("FACE_UNAVAILABLE");
  }
}
