import { FaceveilError } from "./errors.js";
import type { Instance } from "./instance.js";
import { generateKey } from "./protector.js";
import type { StoredCredential } from "./store.js";

export type Keys = Pick<StoredCredential, "id" | "transformKey" | "publicKey" | "signingKey">;

/** The signing key is made inside WebCrypto, so no script ever holds its bytes. */
export function generateSigningKey(): Promise<CryptoKeyPair> {
  return crypto.subtle.generateKey("Ed25519", false, ["sign", "verify"]).catch((cause: unknown) => {
    throw new FaceveilError("unsupported_browser", "this browser's WebCrypto has no Ed25519", { cause });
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

/** Signs the request and the page's origin. Go puts the fields in order. */
export async function sign(
  wasm: Instance,
  keys: Keys,
  command: "enrollBytes" | "signInBytes",
  request: Record<string, string | undefined>,
): Promise<string> {
  const fields = Object.entries(request).flatMap(([name, value]) => [name, value ?? ""]);
  const message = wasm.bytes(command, location.origin, ...fields);
  const signature = await crypto.subtle.sign("Ed25519", keys.signingKey, message);
  return wasm.text("encode", new Uint8Array(signature));
}
