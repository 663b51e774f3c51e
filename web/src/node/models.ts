import { openAsBlob } from "node:fs";
import { type Asset, type Bytes, gunzip } from "../camera/download.js";
import { type Embedder, type Face, type Frame, MAX_FRAME_SIDE } from "../camera/embedder.js";
import { PACK, sections } from "../camera/faceapi/pack.js";
import { NETWORK_PIXELS, RUNTIME } from "../camera/onnx/files.js";
import { openDetector, openNetwork } from "../camera/onnx/model.js";
import { type Detector, SEARCH_SIDE } from "../camera/onnx/yunet.js";
import { FaceveilError } from "../client/errors.js";
import { detectorWeights, networkWeights } from "../weights/weights.js";

/** The networks that the browser runs, as they are used on photos. */
export interface PhotoModel extends Pick<Embedder, "embed"> {
  /** Larger photos are scaled down to this, in pixels. */
  maxSide: number;
  /** It finds which way up a photo is, for every model: face-api's own detector cannot tell. */
  detector: Detector;
  /** For a network that needs the points of another detector. */
  detect?(upright: Frame): Promise<Face[]>;
}

const LOADERS = {
  async sface(detector: Detector): Promise<PhotoModel> {
    return { maxSide: 4 * SEARCH_SIDE, detector, embed: await openNetwork(await networkWeights(), NETWORK_PIXELS) };
  },
  async "face-api"(detector: Detector): Promise<PhotoModel> {
    const { start, detect, embed } = await import("../camera/faceapi/networks.js");
    await start(sections(await asset(PACK)));
    return { maxSide: MAX_FRAME_SIDE, detector, detect, embed };
  },
};

export type ModelName = keyof typeof LOADERS;

const loaded = new Map<ModelName, Promise<PhotoModel>>();

/** Loads a model once for the process. After a failure, the next call tries again. */
export async function loadModel(name: ModelName): Promise<PhotoModel> {
  if (!Object.hasOwn(LOADERS, name)) {
    throw new FaceveilError("invalid_argument", `the model must be ${Object.keys(LOADERS).join(" or ")}`);
  }
  if (!loaded.has(name)) {
    const detector = Promise.all([asset(RUNTIME), detectorWeights()]).then((files) => openDetector(...files));
    loaded.set(name, detector.then(LOADERS[name]));
    loaded.get(name)!.catch(() => loaded.delete(name));
  }
  return loaded.get(name)!;
}

async function asset({ name }: Asset): Promise<Bytes> {
  return gunzip(await openAsBlob(new URL(`../assets/${name}`, import.meta.url)));
}
