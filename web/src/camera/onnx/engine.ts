import { type Challenges, challenges } from "../challenge/challenges.js";
import { type Bytes, unpack } from "../download.js";
import type { Embedder } from "../embedder.js";
import type { PixelFormat } from "../pixels.js";
import { openDetector, openNetwork } from "./model.js";
import type { Detector } from "./yunet.js";

/** All the heavy work of a capture. Only plain data goes in and out, so it can run in a worker. */
export interface Engine extends Challenges, Pick<Embedder, "detect" | "embed"> {
  unpack: typeof unpack;
  openDetector(runtime: Bytes, file: Bytes): Promise<void>;
  openNetwork(file: Bytes, format: PixelFormat): Promise<void>;
}

export function createEngine(): Engine {
  let detector: Detector;
  let embed: Embedder["embed"];
  const networks: Pick<Embedder, "detect" | "embed"> = {
    detect: async (frame) => (await detector.find(frame)).map(({ face }) => face),
    embed: (frame, face) => embed(frame, face),
  };
  return {
    ...networks,
    ...challenges(networks),
    unpack,
    async openDetector(runtime, file) {
      detector = await openDetector(runtime, file);
    },
    async openNetwork(file, format) {
      embed = await openNetwork(file, format);
    },
  };
}
