import type { Embedder } from "./embedder.js";
import type { Sample, View } from "./liveness.js";

/** Over the length of `a`. */
export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i]! * b[i]!;
  return sum;
}

export function cosine(a: ArrayLike<number>, b: ArrayLike<number>): number {
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

export function isSamePerson(
  { sameFaceCosine }: { sameFaceCosine: number },
  a: Float32Array,
  b: Float32Array,
): boolean {
  return cosine(a, b) >= sameFaceCosine;
}

/** Without this, a photo could supply the samples and someone else the moves. */
export async function showsSampled(
  model: Pick<Embedder, "embed" | "sameFaceCosine">,
  samples: readonly Sample[],
  { frame, face }: View,
): Promise<boolean> {
  const embedding = await model.embed(frame, face);
  return samples.every((sample) => isSamePerson(model, sample.embedding, embedding));
}
