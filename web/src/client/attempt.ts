import type { Session } from "./ceremony.js";
import { hasCode } from "./errors.js";
import { withRetries } from "./http.js";
import type { SignInReply } from "./messages.js";
import { signInRequest } from "./request.js";
import type { StoredCredential } from "./store.js";

/** Sends one template, or none, under a new challenge. */
export function attempt(
  session: Session,
  stored: StoredCredential,
  plain?: Uint8Array<ArrayBuffer>,
  nonce = "",
): Promise<SignInReply> {
  const { api, signal } = session;
  const credential = stored.id;
  const fetchChallenge = () => api.post<{ challenge: string }>("v1/challenge", { credential }, "challenge", signal);
  const send = async (offered?: string): Promise<SignInReply> => {
    const challenge = offered ?? (await withRetries(fetchChallenge, signal)).challenge;
    const request = await signInRequest(session, stored, { plain, challenge, nonce });
    return api.post<SignInReply>("v1/sign-in", request, "token", signal);
  };
  // Only these refusals are sure not to have counted. Repeating a lost attempt could cost the user two.
  return send().catch((error: unknown) => {
    if (hasCode(error, "challenge_used", "challenge_expired")) return send(error.challenge);
    throw error;
  });
}
