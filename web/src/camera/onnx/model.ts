import { FaceveilError } from "../../client/errors.js";
import type { Bytes } from "../download.js";
import type { Networks } from "../lazy.js";
import type { PixelFormat } from "../pixels.js";
import { requireRunnable } from "../wasm.js";
import { embed, takesAlignedFaces } from "./arcface.js";
import { open, start } from "./runtime.js";
import { Detector } from "./yunet.js";

export async function openDetector(runtime: Bytes, file: Uint8Array): Promise<Detector> {
  start(runtime);
  try {
    return new Detector(await open(file));
  } catch (error) {
    // Checking all of the runtime is slow, so it is done only to name a cause.
    await requireRunnable(runtime);
    throw error;
  }
}

/** Call it once the detector is open, which starts the runtime. */
export async function openNetwork(file: Uint8Array, format: PixelFormat): Promise<Networks["embed"]> {
  const network = await open(file);
  if (!takesAlignedFaces(network)) {
    const shape = network.inputShape.join(" × ");
    throw new FaceveilError("invalid_argument", `the model must take 1 × 3 × 112 × 112 values, and takes ${shape}`);
  }
  return (frame, face) => embed(network, format, frame, face);
}
