// A key that is derived must be imported, and Safari cannot find the public half of an imported P-256 key.
import { FaceveilError } from "../errors.js";

/** Makes PKCS #8 of a seed (RFC 8410), which is the one form in which WebCrypto takes it without its public key. */
const PREFIX = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];
const SEED_SIZE = 32;

/** Wipes the seed. The public key is in base64url. */
export async function importSeed(seed: Uint8Array): Promise<{ signingKey: CryptoKey; publicKey: string }> {
  const pkcs8 = new Uint8Array(PREFIX.length + SEED_SIZE);
  pkcs8.set(PREFIX);
  pkcs8.set(seed, PREFIX.length);
  seed.fill(0);
  const importKey = (extractable: boolean) => crypto.subtle.importKey("pkcs8", pkcs8, "Ed25519", extractable, ["sign"]);
  try {
    // An export is the one way to the public key that every browser has.
    const { x = "" } = await crypto.subtle.exportKey("jwk", await importKey(true));
    return { signingKey: await importKey(false), publicKey: x };
  } catch (cause) {
    throw new FaceveilError("passkey_unsupported", "this browser's WebCrypto cannot import an Ed25519 key", { cause });
  } finally {
    pkcs8.fill(0);
  }
}

/** Takes the steps that a passkey's keys will need, so that a browser which cannot is told before any prompt. */
export const trialKey = () => importSeed(crypto.getRandomValues(new Uint8Array(SEED_SIZE)));
