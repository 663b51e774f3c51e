import type { Credential, ErrorCode, FaceveilError, SignInResult } from "../client/index.js";
import type { State } from "./states.js";

/** The `detail` of each event. */
export interface FaceLoginDetails {
  enrolled: { credential: Credential };
  /** Send `token` to your backend: the event alone proves nothing. */
  "signed-in": SignInResult & { nonce: string };
  status: { state: State; message: string; progress: number | undefined };
  /** The person wants the application's other sign-in. The camera is off. */
  "other-way": Record<string, never>;
  error: { code: ErrorCode; message: string; hint: string | undefined; error: FaceveilError };
}

export type FaceLoginEventMap = Omit<HTMLElementEventMap, keyof FaceLoginDetails> & {
  [Type in keyof FaceLoginDetails]: CustomEvent<FaceLoginDetails[Type]>;
};

export function emit<Type extends keyof FaceLoginDetails>(
  target: EventTarget,
  type: Type,
  detail: FaceLoginDetails[Type],
): void {
  // An "error" that bubbled would reach window.onerror, and be reported as a crash.
  const bubbles = type !== "error";
  target.dispatchEvent(new CustomEvent(type, { detail, bubbles, composed: bubbles }));
}
