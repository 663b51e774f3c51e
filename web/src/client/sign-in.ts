import type { Ceremony } from "./ceremony.js";
import { chooseCredentials } from "./choose.js";
import { FaceveilError, hasCode } from "./errors.js";
import { outcomeUnknown, withRetries } from "./http.js";
import type { SignInReply } from "./messages.js";
import { signed } from "./signing.js";
import type { StoredCredential } from "./store.js";
import type { SignInOptions } from "./types.js";

/** By this age an enrolment's grant has expired, so one that the server lacks will never arrive. */
const PENDING_MS = 10 * 60_000;

/**
 * Tries the user's newest credential. There are older ones only after an enrolment whose reply was lost, and the
 * next is tried only if the server does not have this one, so the face is compared at most once.
 */
export function signIn(
  ceremony: Ceremony,
  user: string,
  { model, nonce }: SignInOptions,
): Promise<SignInReply & { stored: StoredCredential }> {
  const { store, wasm, samples, signal } = ceremony;
  return store.exclusively(user, signal, async (own) => {
    const confirm = (stored: StoredCredential): Promise<StoredCredential> =>
      store.confirm(stored, own.slice(own.indexOf(stored) + 1));
    for (const stored of chooseCredentials(own, { model })) {
      try {
        wasm.bytes("open", stored.transformKey, stored.profile);
        const reply = await attempt(ceremony, stored, wasm.text("enroll", ...samples), nonce);
        return { ...reply, stored: stored.pendingGrant ? await confirm(stored) : stored };
      } catch (error) {
        if (stored.pendingGrant && hasCode(error, "unknown_credential")) {
          if (Date.now() - stored.createdAt > PENDING_MS) await store.change({ remove: [stored] });
          continue;
        }
        // A revoked key never works again. Without it, the next visit gets not_enrolled before the camera opens.
        if (hasCode(error, "revoked")) await store.change({ remove: [stored] });
        if (stored.pendingGrant && hasCode(error, "no_match", "wait", "disabled")) await confirm(stored);
        throw error;
      }
    }
    throw new FaceveilError("not_enrolled", "the user's enrolment never reached the server");
  });
}

/** Asks with an attempt that has no template, which the server refuses without counting it. */
export async function isOnServer(ceremony: Ceremony, stored: StoredCredential): Promise<boolean> {
  const refusal = await attempt(ceremony, stored, "").catch((error: unknown) => error);
  if (outcomeUnknown(refusal) || hasCode(refusal, "rate_limited")) throw refusal;
  return !hasCode(refusal, "unknown_credential", "revoked");
}

async function attempt(
  { api, wasm, signal }: Ceremony,
  stored: StoredCredential,
  template: string,
  nonce = "",
): Promise<SignInReply> {
  const credential = stored.id;
  const send = async (): Promise<SignInReply> => {
    const { challenge } = await withRetries(
      () => api.post<{ challenge: string }>("v1/challenge", { credential }, "challenge", signal),
      signal,
    );
    const request = await signed(wasm, stored, "signInBytes", { credential, challenge, nonce, template });
    return api.post<SignInReply>("v1/sign-in", request, "token", signal);
  };
  // Only these refusals are sure not to have counted. Repeating a lost attempt could cost the user two.
  return send().catch((error: unknown) => {
    if (hasCode(error, "challenge_used", "challenge_expired")) return send();
    throw error;
  });
}
