import { attempt } from "../attempt.js";
import type { Ceremony } from "../ceremony.js";
import { chooseCredentials } from "../choose.js";
import { withRetries } from "../http.js";
import type { SignedIn } from "../keeper.js";
import { conclude, type Replace } from "../renew.js";
import { enrollRequest, withTemplate } from "../request.js";
import type { StoredCredential } from "../store.js";
import type { SignInOptions } from "../types.js";
import type { Held } from "./held.js";
import { drawKeys, withKeys } from "./keys.js";

/** Signs in under keys that a prompt has just given. `keep` gets those that stand afterwards, and must not throw. */
export async function signInPrompted(
  ceremony: Ceremony,
  passkey: Held,
  keys: StoredCredential,
  options: SignInOptions,
  keep: (keys: StoredCredential) => Promise<void>,
): Promise<SignedIn> {
  // The server stores the new salt, and each of the passkey's devices fetches it. So a lost reply loses nothing.
  const result = await signIn(ceremony, keys, options, async (renewal, old, offer, grant) => {
    const { api, signal } = renewal;
    const details = { user: old.user, label: old.label, createdAt: old.createdAt, pendingGrant: grant };
    return withKeys(await drawKeys(renewal, passkey, offer, details), async (next) => {
      const request = await enrollRequest(renewal, next, { old });
      await withRetries(() => api.post<{ credential: string }>("v1/enroll", request, "credential", signal), signal);
      await keep({ ...next, pendingGrant: undefined });
      return next;
    });
  });
  if (!result.renewed) await keep(keys);
  return result;
}

/**
 * Remembered keys cannot make their successors, or a copy of them would outlive a renewal.
 * So where one is due they are dropped, and the next sign-in asks the passkey.
 */
export async function signInRemembered(
  ceremony: Ceremony,
  keys: StoredCredential,
  options: SignInOptions,
): Promise<SignedIn> {
  let postponed = false;
  const result = await signIn(ceremony, keys, options, async () => {
    await ceremony.store.change({ remove: [keys] });
    postponed = true;
    return undefined;
  });
  return { ...result, reenroll: result.reenroll && !postponed };
}

async function signIn(
  ceremony: Ceremony,
  keys: StoredCredential,
  { model, nonce, renew: source }: SignInOptions,
  replace: Replace,
): Promise<SignedIn> {
  chooseCredentials([keys], { model });
  const reply = await withTemplate(ceremony.wasm, keys, ceremony.samples, (plain) =>
    attempt(ceremony, keys, plain, nonce),
  );
  return conclude(ceremony, keys, reply, source, replace);
}
