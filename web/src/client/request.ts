// Makes the two requests that carry a template.

import type { Ceremony, Session } from "./ceremony.js";
import type { Samples } from "./embedding.js";
import { encrypt } from "./encryption.js";
import type { Instance } from "./instance.js";
import { type Keys, sign, signedBytes } from "./signing.js";
import type { StoredCredential } from "./store.js";

type Bytes = Uint8Array<ArrayBuffer>;

/** With `old`, it is a renewal, which that credential endorses. */
export async function enrollRequest(
  { wasm, samples }: Ceremony,
  pending: StoredCredential,
  { old, ...details }: { label?: string; replaces?: string; old?: StoredCredential },
): Promise<object> {
  const { pendingGrant: grant = "", profile, publicKey } = pending;
  const fields = { grant, profile, publicKey, ...details };
  const template = await withTemplate(wasm, pending, samples, (plain) =>
    encrypt(wasm, plain, grant, signedBytes(wasm, "enrollBytes", fields)),
  );
  const message = signedBytes(wasm, "enrollBytes", { ...fields, template });
  const signature = await sign(wasm, pending, message);
  return { ...fields, template, signature, endorsement: old && (await sign(wasm, old, message)) };
}

/** Without a template, it only asks whether the server has the credential. */
export async function signInRequest(
  { wasm }: Session,
  stored: Keys,
  { plain, challenge, nonce }: { plain: Bytes | undefined; challenge: string; nonce: string },
): Promise<object> {
  const fields = { credential: stored.id, challenge, nonce };
  const template = plain ? await encrypt(wasm, plain, challenge, signedBytes(wasm, "signInBytes", fields)) : "";
  const signature = await sign(wasm, stored, signedBytes(wasm, "signInBytes", { ...fields, template }));
  return { ...fields, template, signature };
}

/** Lends the binary template of the samples' mean, and wipes it afterwards. */
export async function withTemplate<T>(
  wasm: Instance,
  { transformKey, profile }: StoredCredential,
  samples: Samples,
  use: (plain: Bytes) => Promise<T>,
): Promise<T> {
  wasm.bytes("open", transformKey, profile);
  const plain = wasm.bytes("enrollBinary", ...samples).slice();
  try {
    return await use(plain);
  } finally {
    plain.fill(0);
  }
}
