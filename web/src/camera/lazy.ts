import { Downloads } from "./download.js";
import type { Embedder } from "./embedder.js";

export type Networks = Pick<Embedder, "detect" | "embed">;

interface Loading {
  networks: Promise<Networks>;
  onProgress?: (fraction: number) => void;
}

// One copy of a model serves the whole page. A failed load is forgotten, so that the next call tries again.
const models = new Map<string, Loading>();

/** An embedder that fetches nothing before its first use. Those with the same `key` share what `load` returns. */
export function lazyEmbedder(
  description: Pick<Embedder, "model" | "sameFaceCosine">,
  key: string,
  load: (downloads: Downloads) => Promise<Networks>,
): Embedder {
  const loading = (): Loading => {
    let found = models.get(key);
    if (!found) {
      found = { networks: load(new Downloads((fraction) => models.get(key)?.onProgress?.(fraction))) };
      models.set(key, found);
      found.networks.catch(() => models.delete(key));
    }
    return found;
  };
  return {
    ...description,
    async load(onProgress) {
      await Object.assign(loading(), { onProgress }).networks;
    },
    detect: async (frame) => (await loading().networks).detect(frame),
    embed: async (frame, face) => (await loading().networks).embed(frame, face),
  };
}
