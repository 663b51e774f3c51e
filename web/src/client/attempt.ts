import type { Session } from "./ceremony.js";
import { hasCode } from "./errors.js";
import { withRetries } from "./http.js";
import type { SignInReply, Standing } from "./messages.js";
import { signInRequest } from "./request.js";
import type { Keys } from "./signing.js";
import type { StoredCredential } from "./store.js";

/** Sends one template under a new challenge. */
export function attempt(
  session: Session,
  stored: StoredCredential,
  plain: Uint8Array<ArrayBuffer>,
  nonce = "",
): Promise<SignInReply> {
  return withChallenge(session, stored, async (challenge) => {
    const request = await signInRequest(session, stored, { plain, challenge, nonce });
    return session.api.post<SignInReply>("v1/sign-in", request, "token", session.signal);
  });
}

/** Throws the refusal that any face would get. The server counts no attempt for it. */
export function probe(session: Session, stored: Keys): Promise<Standing> {
  return withChallenge(session, stored, async (challenge) => {
    const request = await signInRequest(session, stored, { plain: undefined, challenge, nonce: "" });
    return session.api.post<Standing>("v1/standing", request, "credential", session.signal);
  });
}

async function withChallenge<T>(
  { api, signal }: Session,
  { id: credential }: Keys,
  send: (challenge: string) => Promise<T>,
): Promise<T> {
  const ask = () => api.post<{ challenge: string }>("v1/challenge", { credential }, "challenge", signal);
  const fresh = async () => (await withRetries(ask, signal)).challenge;
  // Only these refusals are sure not to have counted. Repeating a lost attempt could cost the user two.
  return send(await fresh()).catch(async (error: unknown) => {
    if (hasCode(error, "challenge_used", "challenge_expired")) return send(error.challenge ?? (await fresh()));
    throw error;
  });
}
