import type { Face, Frame } from "../embedder.js";
import { fitSimilarity, invert } from "../geometry.js";
import { planes, type PixelFormat, warp } from "../pixels.js";
import type { Session } from "./runtime.js";

const SIZE = 112;

/** Where ArcFace and OpenCV's `alignCrop` put the five points. They count from the middle of the first pixel. */
const TEMPLATE = [
  [38.2946, 51.6963],
  [73.5318, 51.5014],
  [56.0252, 71.7366],
  [41.5493, 92.3655],
  [70.7299, 92.2041],
].map(([x, y]) => [x! + 0.5, y! + 0.5] as const);

const SHAPE = [1, 3, SIZE, SIZE];

export function takesAlignedFaces({ inputShape }: Session): boolean {
  return inputShape.length === SHAPE.length && inputShape.every((n, i) => typeof n === "string" || n === SHAPE[i]);
}

export async function embed(network: Session, format: PixelFormat, frame: Frame, face: Face): Promise<Float32Array> {
  const crop = warp(frame, invert(fitSimilarity(face, TEMPLATE)), SIZE);
  const [embedding] = (await network.run(planes(crop, format), SHAPE)).values();
  return embedding!;
}
