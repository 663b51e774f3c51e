import type { Ceremony } from "../ceremony.js";
import { liveCredential } from "../enroll.js";
import { hasCode } from "../errors.js";
import { outcomeUnknown, withRetries } from "../http.js";
import type { OfferedProfile } from "../messages.js";
import { enrollRequest } from "../request.js";
import { Store, type StoredCredential } from "../store.js";
import type { Draft, Held } from "./held.js";
import { drawKeys, findKeys, withKeys } from "./keys.js";

/**
 * Spends a grant on a new passkey, and lends the keys that the server then has.
 * Nothing is saved first: if the reply is lost, the passkey itself finds the credential.
 */
export async function enroll<T>(
  ceremony: Ceremony,
  passkey: Held,
  offer: OfferedProfile,
  { grant, label = "" }: { grant: string; label?: string },
  use: (keys: StoredCredential) => Promise<T>,
): Promise<T> {
  const draft = passkey.draft!;
  // A key that this browser stored for the user would stay open to whoever copies the profile.
  const stored = new Store(ceremony.api.url.href);
  const earlier = await stored.ofUser(draft.user).catch(() => []);
  const replaces = await liveCredential(ceremony, earlier);
  const finish = async (keys: StoredCredential) => {
    passkey.draft = undefined;
    if (earlier.length > 0) await stored.change({ remove: earlier }).catch(() => {});
    return use({ ...keys, pendingGrant: undefined });
  };

  const details = { user: draft.user, label, createdAt: Date.now(), pendingGrant: grant };
  return withKeys(await drawKeys(ceremony, passkey, offer, details), async (keys) => {
    try {
      await send(ceremony, passkey, draft, await enrollRequest(ceremony, keys, { label, replaces }));
    } catch (error) {
      if (!draft.mayBeStored || !hasCode(error, "key_used", "revoked")) throw error;
      // An earlier request arrived after all. Its credential stands, unless it has been renewed or ended since.
      return withKeys(await findKeys(ceremony, passkey), finish);
    }
    return finish(keys);
  });
}

async function send({ api, signal }: Ceremony, passkey: Held, draft: Draft, request: object): Promise<void> {
  await withRetries(async () => {
    const before = draft.mayBeStored;
    // One that was released unsent has been removed from the platform, and could never open its credential.
    if (!before) passkey.requireLive();
    draft.mayBeStored = true;
    await api.post<{ credential: string }>("v1/enroll", request, "credential", signal).catch((error: unknown) => {
      draft.mayBeStored = before || outcomeUnknown(error);
      throw error;
    });
  }, signal);
}
