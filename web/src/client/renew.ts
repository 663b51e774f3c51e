import { within } from "./abort.js";
import type { Ceremony } from "./ceremony.js";
import { copySamples, type Samples, wipe } from "./embedding.js";
import type { SignedIn } from "./keeper.js";
import type { OfferedProfile, Renewal, SignInReply } from "./messages.js";
import { newPending, submit } from "./pending.js";
import { enrollRequest } from "./request.js";
import type { StoredCredential } from "./store.js";
import type { SampleSource } from "./types.js";

// The token waits for both, and lives for 60 s.
const SAMPLES_MS = 25_000;
const REQUEST_MS = 10_000;

/** Spends a renewal's grant on new keys, and returns their credential. */
export type Replace = (
  ceremony: Ceremony,
  old: StoredCredential,
  offer: OfferedProfile,
  grant: string,
) => Promise<StoredCredential | undefined>;

/** Ends a sign-in that has matched, with the renewal that its reply offers. */
export async function conclude(
  ceremony: Ceremony,
  old: StoredCredential,
  { token, reenroll = false, renewal }: SignInReply,
  source: SampleSource | false | undefined,
  replace: Replace,
): Promise<SignedIn> {
  const successor = renewal && source !== false ? await renew(ceremony, old, renewal, source, replace) : undefined;
  const renewed = successor !== undefined;
  return { token, credential: successor ?? old, renewed, reenroll: reenroll && !renewed };
}

/** Replaces a credential that has just signed in, and returns its successor. It never throws: the token must not be lost. */
async function renew(
  ceremony: Ceremony,
  old: StoredCredential,
  { grant, profiles }: Renewal,
  source: SampleSource | undefined,
  replace: Replace,
): Promise<StoredCredential | undefined> {
  const samplesOf = new Map<string, Samples | undefined>([[old.model, ceremony.samples]]);
  const deadline = performance.now() + SAMPLES_MS;

  async function samplesFor({ profile, model, dim, linkCosine }: OfferedProfile): Promise<Samples | undefined> {
    ceremony.wasm.bytes("checkRenewal", old.profile, profile, model);
    const left = deadline - performance.now();
    if (source && !samplesOf.has(model) && left > 0 && !ceremony.signal?.aborted) {
      samplesOf.set(model, undefined);
      const embeddings = await within(left, ceremony.signal, async (signal) => source(model, signal));
      samplesOf.set(model, embeddings && copySamples(embeddings));
    }
    const samples = samplesOf.get(model);
    if (samples?.[0].length !== dim) return undefined;
    ceremony.wasm.checkOnePerson(samples, linkCosine);
    return samples;
  }

  try {
    for (const offer of profiles) {
      const samples = await samplesFor(offer).catch(() => undefined);
      if (!samples) continue;
      return await within(REQUEST_MS, ceremony.signal, (signal) =>
        replace({ ...ceremony, samples, signal }, old, offer, grant),
      );
    }
  } catch {
    // The next sign-in settles what is pending, and gets a new offer.
  } finally {
    for (const samples of samplesOf.values()) if (samples) wipe(samples);
  }
  return undefined;
}

export function replaceStored(
  ceremony: Ceremony,
  old: StoredCredential,
  offer: OfferedProfile,
  grant: string,
): Promise<StoredCredential | undefined> {
  const { store, signal } = ceremony;
  const { id, user, label } = old;
  return store.exclusively(user, signal, async (own) => {
    // The lock was free while samples were taken, so another tab may have replaced or forgotten the credential.
    if (!own.some((stored) => stored.id === id)) return own.find((stored) => !stored.pendingGrant);
    // An enrolment that is still on its way would revoke the successor, which by then had deleted its keys.
    if (own.some((stored) => stored.pendingGrant && !stored.renews)) return undefined;

    const pending = await newPending(ceremony, own, offer, { user, label, pendingGrant: grant, renews: id });
    await submit(ceremony, pending, await enrollRequest(ceremony, pending, { old }));
    return store.confirm(pending, own);
  });
}
