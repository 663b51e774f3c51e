import type { Face, Frame } from "../camera/embedder.js";
import { centroid, distance } from "../camera/geometry.js";
import { type Detection, type Detector, SEARCH_SIDE } from "../camera/onnx/yunet.js";
import { quarterTurn } from "../camera/pixels.js";
import { FaceveilError } from "../client/errors.js";
import { decode, loadSharp, type Photo } from "./decode.js";
import { loadModel, type ModelName } from "./models.js";

/** People stand further from a photographer than from a webcam. */
const SEARCH_SIDES = [SEARCH_SIDE, 2 * SEARCH_SIDE];
/** Of some 3,000 turned photos, none scored above 0.91. */
const UPRIGHT_SCORE = 0.92;

export interface PhotoOptions {
  /** The default is `sface`. */
  model?: ModelName;
  /** A photo with several faces is refused, unless this is `middle`: then the face nearest the middle is taken. */
  faces?: "one" | "middle";
}

export interface PhotoEmbedder {
  /** The model's name in the server's policy. */
  readonly model: ModelName;
  /** It throws `unreadable_photo`, `no_face` or `several_faces`. It cannot tell a person from a picture of one. */
  embed(photo: Photo): Promise<Float32Array>;
}

/** Loads the face model that the element runs. The first call downloads its weights, or throws `model_unavailable`. */
export async function photoEmbedder({ model = "sface", faces = "one" }: PhotoOptions = {}): Promise<PhotoEmbedder> {
  if (faces !== "one" && faces !== "middle") throw new FaceveilError("invalid_argument", "faces must be one or middle");
  await loadSharp();
  const networks = await loadModel(model);
  return {
    model,
    async embed(photo) {
      const { frame, detections } = await upright(networks.detector, await decode(photo, networks.maxSide));
      const found =
        networks.detect && detections.length > 0 ? await networks.detect(frame) : detections.map(({ face }) => face);
      if (found.length > 1 && faces === "one")
        throw new FaceveilError("several_faces", `it shows ${found.length} faces`);
      const offCenter = (face: Face) => distance(centroid(face), [frame.width / 2, frame.height / 2]);
      const [nearest] = found.toSorted((a, b) => offCenter(a) - offCenter(b));
      if (!nearest) throw new FaceveilError("no_face", "no face found");
      return networks.embed(frame, nearest);
    },
  };
}

/** YuNet also finds a face that lies on its side, with wrong points, but is surer of it the right way up. */
async function upright(detector: Detector, frame: Frame): Promise<{ frame: Frame; detections: Detection[] }> {
  const score = (detections: Detection[]) => detections[0]?.score ?? 0;
  let best = { frame, detections: await detector.find(frame, SEARCH_SIDES) };
  for (let turns = 1; turns < 4 && score(best.detections) < UPRIGHT_SCORE; turns++) {
    frame = quarterTurn(frame);
    const detections = await detector.find(frame, SEARCH_SIDES);
    if (score(detections) > score(best.detections)) best = { frame, detections };
  }
  return best;
}
