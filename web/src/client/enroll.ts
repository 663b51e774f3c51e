import type { Ceremony, Session } from "./ceremony.js";
import { chooseProfile } from "./choose.js";
import { FaceveilError } from "./errors.js";
import { withRetries } from "./http.js";
import type { EnrollOptionsReply } from "./messages.js";
import { newPending, standing, submit } from "./pending.js";
import { enrollRequest } from "./request.js";
import type { StoredCredential } from "./store.js";
import type { EnrollOptions } from "./types.js";

export async function enroll(
  ceremony: Ceremony,
  { grant, label = "", model }: EnrollOptions,
): Promise<StoredCredential> {
  const { store, wasm, samples, signal } = ceremony;
  const { user, profiles } = await enrollOptions(ceremony, grant);
  const offer = chooseProfile(profiles, model, samples[0].length);
  wasm.checkOnePerson(samples, offer.linkCosine);

  return store.exclusively(user, signal, async (own) => {
    // A grant that may have been spent works again only with the keys that spent it.
    const resumed = own.find((stored) => stored.pendingGrant === grant);
    const pending = resumed ?? (await newPending(ceremony, own, offer, { user, label, pendingGrant: grant }));
    const earlier = own.filter((stored) => stored !== resumed);
    const replaces = await liveCredential(ceremony, earlier);
    const request = await enrollRequest(ceremony, pending, { label: pending.label, replaces });
    await submit(ceremony, pending, request, resumed !== undefined);
    return store.confirm(pending, earlier);
  });
}

/** Asks what a grant allows, without spending it. */
export async function enrollOptions({ api, signal }: Session, grant: string): Promise<EnrollOptionsReply> {
  const ask = () => api.post<EnrollOptionsReply>("v1/enroll/options", { grant }, "profiles", signal);
  const reply = await withRetries(ask, signal);
  if (reply.origin !== location.origin) {
    throw new FaceveilError("wrong_origin", `the grant is for ${reply.origin}, but this page is at ${location.origin}`);
  }
  return reply;
}

/** The id of the credential that this enrolment replaces, which may be one whose own reply was lost. */
export async function liveCredential(ceremony: Ceremony, earlier: StoredCredential[]): Promise<string | undefined> {
  for (const stored of earlier) {
    if (!stored.pendingGrant || (await standing(ceremony, stored)) === "live") return stored.id;
  }
  return undefined;
}
