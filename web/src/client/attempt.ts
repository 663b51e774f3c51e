import type { Session } from "./ceremony.js";
import { hasCode } from "./errors.js";
import { withRetries } from "./http.js";
import type { SignInReply } from "./messages.js";
import { sign } from "./signing.js";
import type { StoredCredential } from "./store.js";

/** Sends one template under a new challenge. */
export function attempt(
  { api, wasm, signal }: Session,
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
    const fields = { credential, challenge, nonce, template };
    const signature = await sign(wasm, stored, "signInBytes", fields);
    return api.post<SignInReply>("v1/sign-in", { ...fields, signature }, "token", signal);
  };
  // Only these refusals are sure not to have counted. Repeating a lost attempt could cost the user two.
  return send().catch((error: unknown) => {
    if (hasCode(error, "challenge_used", "challenge_expired")) return send();
    throw error;
  });
}
