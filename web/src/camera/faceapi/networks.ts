// The only module that imports face-api. It is reached by import() alone, so that it stays out of an application's main bundle.
import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import * as tf from "@tensorflow/tfjs-core";
import { nets } from "@vladmandic/face-api";
import type { Face, Frame, Point } from "../embedder.js";
import { centroid, distance, faceHeight, fitSimilarity, type Affine, project } from "../geometry.js";
import { cropFace, meanFace, warp } from "../pixels.js";
import { requireRunnable } from "../wasm.js";
import { NETWORKS } from "./pack.js";

const MIN_DETECTOR_SCORE = 0.4;
const LANDMARK_SIZE = 112;
const CROP_SIZE = 150;

/** Starts the wasm backend and fills the networks from the sections of the pack. */
export async function start([wasm, ...files]: ArrayBuffer[]): Promise<void> {
  await requireRunnable(wasm!);
  // Threads would need workers from blob: URLs.
  tf.env().set("WASM_HAS_MULTITHREAD_SUPPORT", false);
  tf.env().platform.fetch = async () => new Response(wasm);
  setWasmPaths("", true);
  await tf.setBackend("wasm");
  (Object.keys(NETWORKS) as (keyof typeof NETWORKS)[]).forEach((name, i) => {
    const [manifest] = JSON.parse(new TextDecoder().decode(files[2 * i])) as tf.io.WeightsManifestConfig;
    nets[name].loadFromWeightMap(tf.io.decodeWeights(files[2 * i + 1]!, manifest!.weights) as never);
  });
}

export async function detect(frame: Frame): Promise<Face[]> {
  const faces = await search(frame, 224, 1);
  // A face that fills the frame is found only from further back.
  return faces.length > 0 ? faces : search(frame, 128, 1.4);
}

/** Runs the detector on a square of `inputSize` pixels that covers `span` times the frame's longer side. */
async function search(frame: Frame, inputSize: number, span: number): Promise<Face[]> {
  const scale = (span * Math.max(frame.width, frame.height)) / inputSize;
  const view: Affine = [
    scale,
    0,
    (frame.width - scale * inputSize) / 2,
    0,
    scale,
    (frame.height - scale * inputSize) / 2,
  ];
  const found = await withTensor(warp(frame, view, inputSize), (input) =>
    nets.tinyFaceDetector.locateFaces(input, { inputSize, scoreThreshold: MIN_DETECTOR_SCORE }),
  );
  const faces: Face[] = [];
  for (const { box } of found) {
    const side = Math.max(box.width, box.height) * scale;
    const [x, y] = project(view, [box.x + box.width / 2, box.y + box.height / 2]);
    const rough = await locate(frame, [side / LANDMARK_SIZE, 0, x - side / 2, 0, side / LANDMARK_SIZE, y - side / 2]);
    // A second look, upright and centred, frees the points from the detector's loose box.
    const face = await locate(frame, fitSimilarity(meanFace(LANDMARK_SIZE), rough));
    // The detector sometimes draws a second, weaker box on the same face.
    if (faces.every((other) => distance(centroid(other), centroid(face)) > faceHeight(other))) faces.push(face);
  }
  return faces;
}

async function locate(frame: Frame, box: Affine): Promise<Face> {
  const result = await withTensor(warp(frame, box, LANDMARK_SIZE), (input) =>
    nets.faceLandmark68Net.detectLandmarks(input),
  );
  const points = [result].flat()[0]!.positions.map(({ x, y }): Point => project(box, [x, y]));
  // The numbering is that of the 68-point iBUG scheme.
  return [centroid(points.slice(36, 42)), centroid(points.slice(42, 48)), points[30]!, points[48]!, points[54]!];
}

/** face-api's own crop leaves the face as it leans. The network was trained on upright ones, and errs far less on them. */
export async function embed(frame: Frame, face: Face): Promise<Float32Array> {
  const crop = cropFace(frame, face, CROP_SIZE);
  return (await withTensor(crop, (input) => nets.faceRecognitionNet.computeFaceDescriptor(input))) as Float32Array;
}

/** face-api declares its own copy of the tensor type, hence `never`. */
async function withTensor<T>({ data, width, height }: Frame, use: (input: never) => Promise<T>): Promise<T> {
  const rgb = new Float32Array(width * height * 3);
  for (let i = 0; i < rgb.length; i++) rgb[i] = data[i + Math.floor(i / 3)]!;
  const tensor = tf.tensor3d(rgb, [height, width, 3]);
  try {
    return await use(tensor as never);
  } finally {
    tensor.dispose();
  }
}
