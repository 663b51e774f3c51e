import { type Credential, type ErrorCode, FaceveilError, type SignInResult } from "../client/index.js";
import { reasonOf } from "./callback.js";
import type { State } from "./states.js";

/** The `detail` of each event. */
export interface FaceLoginDetails {
  enrolled: { credential: Credential };
  /** It follows `onToken`. Without one, send `token` to your backend: the event alone proves nothing. */
  "signed-in": SignInResult & { nonce: string };
  /** The same for `mode="confirm"`, with the text that the person saw. */
  confirmed: SignInResult & { nonce: string; action: string | undefined };
  status: { state: State; message: string; progress: number | undefined };
  /** The person wants the application's other sign-in. The camera is off. */
  "other-way": Record<string, never>;
  error: ErrorDetail;
}

export interface ErrorDetail {
  code: ErrorCode;
  /** For developers. */
  message: string;
  hint: string | undefined;
  /** The application's own, if a callback gave one. */
  reason: string | undefined;
  error: FaceveilError;
}

export function errorDetail(cause: unknown): ErrorDetail {
  const error = cause instanceof FaceveilError ? cause : new FaceveilError("failed", String(cause), { cause });
  return { code: error.code, message: error.message, hint: error.hint, reason: reasonOf(error), error };
}

/** An event's type and its detail. */
export type Announcement = { [Type in keyof FaceLoginDetails]: [Type, FaceLoginDetails[Type]] }[keyof FaceLoginDetails];

export type EventMap<Details> = Omit<HTMLElementEventMap, keyof Details> & {
  [Type in keyof Details]: CustomEvent<Details[Type]>;
};

export type FaceLoginEventMap = EventMap<FaceLoginDetails>;

export function emit(target: EventTarget, ...[type, detail]: Announcement): void {
  // An "error" that bubbled would reach window.onerror, and be reported as a crash.
  const bubbles = type !== "error";
  target.dispatchEvent(new CustomEvent(type, { detail, bubbles, composed: bubbles }));
}
