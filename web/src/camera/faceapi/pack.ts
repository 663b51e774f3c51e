import type { Asset, Bytes } from "../download.js";

/** A row of sections, each after its length in four bytes: TensorFlow.js's wasm, then the manifest and the weights of each network. */
export const PACK: Asset = { name: "face-api-1.7.15-tfjs-4.22.0.bin", bytes: 4_640_000 };

export const NETWORKS = {
  tinyFaceDetector: "tiny_face_detector_model",
  faceLandmark68Net: "face_landmark_68_model",
  faceRecognitionNet: "face_recognition_model",
} as const;

export function sections({ buffer: pack }: Bytes): ArrayBuffer[] {
  const view = new DataView(pack);
  const found = [];
  for (let at = 0; at < pack.byteLength;) {
    const start = at + 4;
    at = start + view.getUint32(at);
    found.push(pack.slice(start, at));
  }
  return found;
}
