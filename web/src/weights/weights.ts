import { join } from "node:path";
import { constants, gzipSync } from "node:zlib";
import { DETECTOR, NETWORK } from "../camera/onnx/files.js";
import { withoutShapes, withoutWeightInputs, withWeights } from "../camera/onnx/graph.js";
import { obtain, replace } from "./obtain.js";
import { SFACE, YUNET } from "./published.js";

/** YuNet, as both the browser and Node run it. The file declares one size of picture, which OpenCV ignores and onnxruntime enforces. */
export async function detectorWeights(): Promise<Uint8Array> {
  return withoutShapes(await obtain(YUNET));
}

/** SFace, likewise. Its last layer is most of the download. */
export async function networkWeights(): Promise<Uint8Array> {
  return withWeights(withoutWeightInputs(await obtain(SFACE)), "pre_fc1_weight_quantized", toSixteenLevels);
}

/** Signed bytes move to the nearest of -128, -111, …, 127, which gzip then stores in about four bits. */
function toSixteenLevels(weights: Uint8Array): Uint8Array {
  const nearest = Uint8Array.from({ length: 256 }, (_, byte) => 17 * Math.round((byte ^ 128) / 17) - 128);
  return weights.map((byte) => nearest[byte]!);
}

/** Puts them in a folder of assets, for a page to load. */
export async function installWeights(folder: string): Promise<void> {
  const [detector, network] = [await detectorWeights(), await networkWeights()];
  await replace(join(folder, DETECTOR.name), gzipSync(detector));
  // Weights repeat only by chance, and such short matches cost more than they save.
  await replace(join(folder, NETWORK.name), gzipSync(network, { strategy: constants.Z_FILTERED }));
}
