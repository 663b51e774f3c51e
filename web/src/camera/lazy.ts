import { type Challenges, challenges } from "./challenge/challenges.js";
import { Downloads } from "./download.js";
import type { Embedder } from "./embedder.js";

export interface Networks extends Pick<Embedder, "detect" | "embed"> {
  /** Present if the challenge can run where the networks do. */
  challenges?: Challenges;
  /** Present if `detect` works sooner than `embed`, which must wait for this. */
  ready?: Promise<unknown>;
}

interface Loading {
  networks: Promise<Networks>;
  onProgress?: (fraction: number) => void;
}

// One copy of a model serves the whole page. A failed load is forgotten, so that the next call tries again.
const models = new Map<string, Loading>();
// Not a member, which a wrapper would copy, although its own `embed` may give other vectors.
const networksOf = new WeakMap<Embedder, () => Promise<Networks>>();

/** Beside the model if that is a built-in one, and else on this thread. */
export async function challengesFor(embedder: Embedder): Promise<Challenges> {
  return (await networksOf.get(embedder)?.())?.challenges ?? challenges(embedder);
}

/** A built-in model can detect before it has loaded in full. This says when, and is absent for any other. */
export function detectorReady(embedder: Embedder): Promise<unknown> | undefined {
  return networksOf.get(embedder)?.();
}

async function inFull({ networks }: Loading): Promise<Networks> {
  await (
    await networks
  ).ready;
  return networks;
}

/** An embedder that fetches nothing before its first use. Those with the same `key` share what `load` returns. */
export function lazyEmbedder(
  description: Pick<Embedder, "model" | "sameFaceCosine">,
  key: string,
  load: (downloads: Downloads, forget: () => void) => Promise<Networks>,
): Embedder {
  const loading = (): Loading => {
    let found = models.get(key);
    if (!found) {
      const forget = () => void (models.get(key) === found && models.delete(key));
      found = { networks: load(new Downloads((fraction) => models.get(key)?.onProgress?.(fraction)), forget) };
      models.set(key, found);
      inFull(found).catch(forget);
    }
    return found;
  };
  const embedder: Embedder = {
    ...description,
    async load(onProgress) {
      await inFull(Object.assign(loading(), { onProgress }));
    },
    detect: async (frame) => (await loading().networks).detect(frame),
    embed: async (frame, face) => (await inFull(loading())).embed(frame, face),
  };
  networksOf.set(embedder, () => loading().networks);
  return embedder;
}
