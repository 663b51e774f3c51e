// Thousands of tries show the same few pictures. Remembering the work on them changes no result.
import { crc32 } from "node:zlib";
import type { Frame } from "../camera/embedder.js";

const fingerprints = new WeakMap<Uint8ClampedArray, string>();

export function fingerprint({ data }: Frame): string {
  if (!fingerprints.has(data))
    fingerprints.set(data, String(crc32(new Uint8Array(data.buffer, data.byteOffset, data.length))));
  return fingerprints.get(data)!;
}

/** Past `limit` results, it forgets the oldest. */
export function remembered<Arguments extends unknown[], Result>(
  keyOf: (...args: NoInfer<Arguments>) => string,
  work: (...args: Arguments) => Result,
  limit = 5000,
): (...args: Arguments) => Result {
  const results = new Map<string, Result>();
  return (...args) => {
    if (results.size > limit) results.delete(results.keys().next().value!);
    const key = keyOf(...args);
    if (!results.has(key)) results.set(key, work(...args));
    return results.get(key)!;
  };
}
