// From a passkey to a credential's keys. Go derives them, and WebCrypto does the curve.
import { probe } from "../attempt.js";
import type { Session } from "../ceremony.js";
import { FaceveilError, hasCode } from "../errors.js";
import { withRetries } from "../http.js";
import type { OfferedProfile, PasskeyReply } from "../messages.js";
import type { Keys } from "../signing.js";
import type { StoredCredential } from "../store.js";
import { importSeed } from "./ed25519.js";
import type { Held } from "./held.js";

const KEY_SIZE = 32;

/** What Go takes for a protocol.Site. */
export const siteOf = ({ api }: Session) => [location.origin, api.url.href];

/** More than Go takes for a handle or a salt. */
export const randomBytes = () => crypto.getRandomValues(new Uint8Array(32));

/** New keys, under a salt of their own. */
export async function drawKeys(
  session: Session,
  passkey: Held,
  { model, profile }: OfferedProfile,
  details: Pick<StoredCredential, "user" | "label" | "createdAt" | "pendingGrant">,
): Promise<StoredCredential> {
  const { handle, synced } = passkey.answer;
  const flags = Uint8Array.of(Number(!passkey.draft), Number(synced));
  const draft = session.wasm.text("draftKey", handle, randomBytes(), flags);
  return { ...(await derive(session, passkey, profile, draft)), model, profile, ...details };
}

/** Throws `revoked` or `unknown_credential` if no credential stands for the handle. */
export function lookUp({ api, signal }: Session, handle: string): Promise<PasskeyReply> {
  return withRetries(() => api.post<PasskeyReply>("v1/passkey", { handle }, "publicKey", signal), signal);
}

/** The keys of the passkey's current credential, if the server would compare a face with it now. */
export async function findKeys(session: Session, passkey: Held): Promise<StoredCredential> {
  const { wasm } = session;
  const { handle, secret } = passkey.answer;
  try {
    wasm.bytes("checkHandle", ...siteOf(session), handle);
  } catch (cause) {
    throw new FaceveilError("wrong_passkey", (cause as Error).message);
  }
  if (!secret) throw noPrf();
  const { credential, profile, publicKey } = await lookUp(session, wasm.text("encode", handle)).catch(
    (error: unknown) => {
      // Only here does revoked mean that no renewal is left.
      // And unknown_credential is not enough: a server on the wrong database would wipe out its users' passkeys.
      if (hasCode(error, "revoked")) passkey.discard();
      throw error;
    },
  );
  const keys = await derive(session, passkey, String(profile), String(publicKey)).catch((cause: unknown) => {
    throw hasCode(cause, "invalid_argument") ? misfit(cause.message) : cause;
  });
  try {
    // Only a holder of the passkey can have made this key, so the server did not choose the profile or the salt.
    if (keys.publicKey !== publicKey || keys.id !== credential) throw misfit("it gives other keys");
    const { user, label, createdAt } = await probe(session, keys);
    const account = { id: keys.id, user, label, model: wasm.text("modelOf", profile), profile, createdAt };
    passkey.account = account;
    return { ...keys, ...account };
  } catch (error) {
    keys.transformKey.fill(0);
    if (hasCode(error, "disabled")) passkey.discard();
    throw error;
  }
}

export function noPrf(): FaceveilError {
  return new FaceveilError("passkey_no_prf", "the passkey's authenticator has no PRF, so it cannot hold keys");
}

function misfit(why: string): FaceveilError {
  return new FaceveilError("wrong_passkey", `the passkey does not fit the credential that the server names: ${why}`);
}

async function derive(
  session: Session,
  passkey: Held,
  profile: string,
  keyOrDraft: string,
): Promise<Keys & Pick<StoredCredential, "format" | "server" | "handle">> {
  const { api, wasm } = session;
  const { handle, secret } = passkey.answer;
  if (!secret) throw noPrf();
  const derived = wasm.bytes("passkeyKeys", ...siteOf(session), handle, secret, profile, keyOrDraft);
  const transformKey = derived.slice(0, KEY_SIZE);
  try {
    const { signingKey, publicKey: signing } = await importSeed(derived.slice(KEY_SIZE));
    const publicKey = wasm.bytes("completeKey", keyOrDraft, signing).slice();
    return {
      format: 1,
      server: api.url.href,
      handle: wasm.text("encode", handle),
      id: wasm.text("credentialId", publicKey),
      publicKey: wasm.text("encode", publicKey),
      transformKey,
      signingKey,
    };
  } catch (error) {
    transformKey.fill(0);
    throw error;
  }
}

/** Lends keys, and wipes them afterwards. */
export async function withKeys<T>(keys: StoredCredential, use: (keys: StoredCredential) => Promise<T>): Promise<T> {
  try {
    return await use(keys);
  } finally {
    keys.transformKey.fill(0);
  }
}
