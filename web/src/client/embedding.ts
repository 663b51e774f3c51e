import { FaceveilError } from "./errors.js";
import type { Embedding } from "./types.js";

// As in package core, which would refuse more too, but only after they had all been copied.
const MAX_SAMPLES = 1000;

/** Checks an embedding's form. Its length and values are left to the wasm module. */
export function numbersOf(embedding: Embedding, name = "the embedding"): ArrayLike<number> {
  if (embedding instanceof Float32Array) return embedding;
  if (typeof embedding !== "object" || embedding === null) {
    throw new FaceveilError("invalid_embedding", `${name} must be an array of numbers`);
  }
  // Unsigned bytes are all positive, and so alike for everyone that strangers would match.
  if (/^Uint8/.test((embedding as { [Symbol.toStringTag]?: string })[Symbol.toStringTag] ?? "")) {
    throw new FaceveilError("invalid_embedding", `${name} is raw bytes: decode it, as into a Float32Array`);
  }
  const values = embedding as Record<number, unknown> & { length?: unknown };
  const length = typeof values.length === "number" ? values.length : Object.keys(values).length;
  if (length === 0) throw new FaceveilError("invalid_embedding", `${name} has no values`);
  // A Float32Array would read null, which is what JSON makes of NaN, as zero.
  for (let i = 0; i < length; i++) {
    if (typeof values[i] !== "number") {
      throw new FaceveilError("invalid_embedding", `${name} has no number at index ${i}`);
    }
  }
  return values.length === length
    ? (embedding as ArrayLike<number>)
    : Object.values(embedding as Record<number, number>);
}

export type Samples = [Float32Array, ...Float32Array[]];

export function wipe(samples: readonly Float32Array[]): void {
  for (const sample of samples) sample.fill(0);
}

/** Copies samples of one person, so that the caller may reuse its arrays while a request is under way. */
export function copySamples(embeddings: readonly Embedding[]): Samples {
  if (!Array.isArray(embeddings) || embeddings.length === 0 || typeof embeddings[0] === "number") {
    throw new FaceveilError("invalid_embedding", "embeddings must be a list of one or more embeddings");
  }
  if (embeddings.length > MAX_SAMPLES) {
    throw new FaceveilError(
      "invalid_embedding",
      `there are ${embeddings.length} embeddings; give from 1 to ${MAX_SAMPLES}`,
    );
  }
  const name = (i: number): string | undefined =>
    embeddings.length > 1 ? `embedding ${i + 1} of ${embeddings.length}` : undefined;
  const copies = Array.from(embeddings, (embedding: Embedding, i) => new Float32Array(numbersOf(embedding, name(i))));
  return copies as Samples;
}
