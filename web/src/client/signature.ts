// Apart from signing.ts, so that reading the store does not bring in the module's loader.

/** Credentials from a passkey or the first release have Ed25519 keys, which ignore the hash. */
export function signWith(key: CryptoKey, message: BufferSource): Promise<ArrayBuffer> {
  return crypto.subtle.sign({ name: key.algorithm.name, hash: "SHA-256" }, key, message);
}
