import type { Ceremony } from "./ceremony.js";
import { chooseProfile } from "./choose.js";
import { FaceveilError } from "./errors.js";
import { outcomeUnknown, withRetries } from "./http.js";
import type { EnrollOptionsReply } from "./messages.js";
import { isOnServer } from "./sign-in.js";
import { generateKeys, signed } from "./signing.js";
import type { StoredCredential } from "./store.js";
import type { EnrollOptions } from "./types.js";

export async function enroll(
  ceremony: Ceremony,
  { grant, label = "", model }: EnrollOptions,
): Promise<StoredCredential> {
  const { api, store, wasm, samples, signal } = ceremony;
  const { user, origin, profiles } = await withRetries(
    () => api.post<EnrollOptionsReply>("v1/enroll/options", { grant }, "profiles", signal),
    signal,
  );
  if (origin !== location.origin) {
    throw new FaceveilError("wrong_origin", `the grant is for ${origin}, but this page is at ${location.origin}`);
  }
  const offer = chooseProfile(profiles, model, samples[0].length);

  return store.exclusively(user, signal, async (own) => {
    // A grant that may have been spent works again only with the keys that spent it.
    const resumed = own.find((stored) => stored.pendingGrant === grant);
    const pending: StoredCredential = resumed ?? {
      format: 1,
      ...(await generateKeys(wasm)),
      server: api.url.href,
      user,
      label,
      model: offer.model,
      profile: offer.profile,
      createdAt: Math.max(Date.now(), (own[0]?.createdAt ?? 0) + 1),
      pendingGrant: grant,
    };
    const earlier = own.filter((stored) => stored !== resumed);
    const request = await enrollRequest(ceremony, pending, grant, await liveCredential(ceremony, earlier));

    // Keys come first: a credential that the server has and this browser lacks could never be used.
    await store.change({ save: pending });
    let mayHaveArrived = resumed !== undefined;
    const send = (): Promise<unknown> =>
      api.post<{ credential: string }>("v1/enroll", request, "credential", signal).catch((error: unknown) => {
        mayHaveArrived ||= outcomeUnknown(error);
        throw error;
      });
    try {
      await withRetries(send, signal);
    } catch (error) {
      if (!mayHaveArrived) await store.change({ remove: [pending] });
      throw error;
    }
    return store.confirm(pending, earlier);
  });
}

/** The id of the credential that this enrolment replaces, which may be one whose own reply was lost. */
async function liveCredential(ceremony: Ceremony, earlier: StoredCredential[]): Promise<string | undefined> {
  for (const stored of earlier) {
    if (!stored.pendingGrant || (await isOnServer(ceremony, stored))) return stored.id;
  }
  return undefined;
}

async function enrollRequest(
  { wasm, samples }: Ceremony,
  stored: StoredCredential,
  grant: string,
  replaces: string | undefined,
): Promise<object> {
  const { profile, label, publicKey } = stored;
  wasm.bytes("open", stored.transformKey, profile);
  const template = wasm.text("enroll", ...samples);
  return signed(wasm, stored, "enrollBytes", { grant, profile, label, replaces, publicKey, template });
}
