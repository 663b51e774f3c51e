import { FaceveilError } from "./errors.js";
import type { Instance } from "./instance.js";

type Bytes = Uint8Array<ArrayBuffer>;

const ECDH = { name: "ECDH", namedCurve: "P-256" };

/**
 * Encrypts a template with HPKE, to the key that ends a grant or a challenge, for the request that has these bound bytes.
 * WebCrypto does the curve, the hash and the cipher. Go says what goes into each.
 */
export async function encrypt(
  wasm: Instance,
  template: Bytes,
  grantOrChallenge: string,
  bound: Bytes,
): Promise<string> {
  const { subtle } = crypto;
  const recipient = wasm.bytes("templateKey", grantOrChallenge).slice();
  const serverKey = await subtle.importKey("raw", recipient, ECDH, true, []).catch((cause: unknown) => {
    throw new FaceveilError("bad_response", "the server gave no key to encrypt the template to: upgrade it", { cause });
  });
  const pair = await subtle.generateKey(ECDH, false, ["deriveBits"]);
  const sender = new Uint8Array(await subtle.exportKey("raw", pair.publicKey));
  const dh = new Uint8Array(await subtle.deriveBits({ name: "ECDH", public: serverKey }, pair.privateKey, 256));
  const { key, iv } = await schedule(wasm, dh, sender, recipient);
  const ciphertext = await subtle.encrypt({ name: "AES-GCM", iv, additionalData: bound }, key, template);
  return wasm.text("encryptedText", sender, new Uint8Array(ciphertext));
}

/** Answers the module's questions, each an HMAC, until it gives the cipher's key and nonce. */
async function schedule(wasm: Instance, dh: Bytes, ...publicKeys: Bytes[]): Promise<{ key: CryptoKey; iv: Bytes }> {
  const { subtle } = crypto;
  const answers: Bytes[] = [];
  try {
    for (;;) {
      const step = wasm.bytes("schedule", dh, ...publicKeys, ...answers);
      const [done, keySize = 0] = step;
      const [key, rest] = [step.subarray(2, 2 + keySize), step.slice(2 + keySize)];
      if (done) return { key: await subtle.importKey("raw", key, "AES-GCM", false, ["encrypt"]), iv: rest };
      const macKey = await subtle.importKey("raw", key, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
      answers.push(new Uint8Array(await subtle.sign("HMAC", macKey, rest)));
      rest.fill(0);
    }
  } finally {
    for (const secret of [dh, ...answers]) secret.fill(0);
  }
}
