import { FaceveilError } from "./errors.js";
import type { Instance } from "./instance.js";
import { generateKey } from "./protector.js";
import { signWith } from "./signature.js";
import type { StoredCredential } from "./store.js";

export type Keys = Pick<StoredCredential, "id" | "transformKey" | "publicKey" | "signingKey">;

/** The signing key is made inside WebCrypto, so no script ever holds its bytes. Many browsers lack Ed25519. */
export function generateSigningKey(): Promise<CryptoKeyPair> {
  const algorithm = { name: "ECDSA", namedCurve: "P-256" };
  return crypto.subtle.generateKey(algorithm, false, ["sign", "verify"]).catch((cause: unknown) => {
    throw new FaceveilError("unsupported_browser", "this browser's WebCrypto has no P-256", { cause });
  });
}

export async function generateKeys(wasm: Instance): Promise<Keys> {
  const pair = await generateSigningKey();
  const publicKey = new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey));
  return {
    id: wasm.text("credentialId", publicKey),
    transformKey: generateKey(),
    publicKey: wasm.text("encode", publicKey),
    signingKey: pair.privateKey,
  };
}

/** The request's fields and the page's origin, which Go puts in order. Without a template, they are the bound bytes. */
export function signedBytes(
  wasm: Instance,
  command: "enrollBytes" | "signInBytes",
  request: Record<string, string | undefined>,
): Uint8Array<ArrayBuffer> {
  const fields = Object.entries(request).flatMap(([name, value]) => [name, value ?? ""]);
  return wasm.bytes(command, location.origin, ...fields).slice();
}

export async function sign(wasm: Instance, keys: Keys, message: BufferSource): Promise<string> {
  return wasm.text("encode", new Uint8Array(await signWith(keys.signingKey, message)));
}
